package apitools_test

import (
	"encoding/json"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"earshot/api/mcp/apitools"
	"earshot/api/mcp/mcptest"
	"earshot/api/mcp/upstream"
	"earshot/internal/apispec/openapi"
	"earshot/internal/domain"
)

// describe loads a description that has these paths, and may go on with other top-level keys.
func describe(t *testing.T, version, paths string) *openapi3.T {
	t.Helper()
	doc, err := openapi.Load("/api.yaml", func(string) ([]byte, error) {
		return []byte("openapi: " + version + "\ninfo: {title: T, version: '1'}\npaths: " + paths), nil
	})
	require.NoError(t, err)
	return doc
}

func only(t *testing.T, paths string) *apitools.Tool {
	t.Helper()
	catalog := apitools.Build(describe(t, "3.0.3", paths), apitools.Options{})
	require.Len(t, catalog.Tools, 1, catalog.Notes)
	return catalog.Tools[0]
}

func targetOf(t *testing.T, base string, handler http.HandlerFunc) upstream.Target {
	t.Helper()
	address, err := url.Parse(mcptest.Serve(t, handler).URL + base)
	require.NoError(t, err)
	return upstream.Target{URL: address, Client: upstream.NewClient(), Timeout: time.Minute}
}

// received is a request as the upstream saw it.
type received struct {
	Method, URI, Body string
	Header            http.Header
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	_ = json.NewEncoder(w).Encode(received{r.Method, r.RequestURI, string(body), r.Header})
}

func textOf(reply apitools.Reply) string { return reply.Result.Content[0].(*sdk.TextContent).Text }

func send(t *testing.T, tool *apitools.Tool, target upstream.Target, arguments string, caller http.Header) (got received) {
	t.Helper()
	reply := tool.Call(t.Context(), target, json.RawMessage(arguments), caller)
	require.True(t, reply.Sent, textOf(reply))
	require.NoError(t, json.Unmarshal([]byte(textOf(reply)), &got))
	return got
}

func TestEveryStyleIsWrittenAsOpenAPISays(t *testing.T) {
	target := targetOf(t, "/", echo)
	values := []string{`"a b"`, `["x", 2]`, `{"k": true, "n": 1.50}`}
	for style, want := range map[string][3]string{
		"in: path":                                   {"/p/a%20b", "/p/x,2", "/p/k,true,n,1.50"},
		"in: path, explode: true":                    {"/p/a%20b", "/p/x,2", "/p/k=true,n=1.50"},
		"in: path, style: label":                     {"/p/.a%20b", "/p/.x,2", "/p/.k,true,n,1.50"},
		"in: path, style: label, explode: true":      {"/p/.a%20b", "/p/.x.2", "/p/.k=true.n=1.50"},
		"in: path, style: matrix":                    {"/p/;c=a%20b", "/p/;c=x,2", "/p/;c=k,true,n,1.50"},
		"in: path, style: matrix, explode: true":     {"/p/;c=a%20b", "/p/;c=x;c=2", "/p/;k=true;n=1.50"},
		"in: query":                                  {"/p?c=a%20b", "/p?c=x&c=2", "/p?k=true&n=1.50"},
		"in: query, explode: false":                  {"/p?c=a%20b", "/p?c=x,2", "/p?c=k,true,n,1.50"},
		"in: query, style: spaceDelimited":           {"/p?c=a%20b", "/p?c=x%202", "/p?c=k%20true%20n%201.50"},
		"in: query, style: pipeDelimited":            {"/p?c=a%20b", "/p?c=x%7C2", "/p?c=k%7Ctrue%7Cn%7C1.50"},
		"in: query, style: deepObject":               {"/p?c=a%20b", "/p?c%5B0%5D=x&c%5B1%5D=2", "/p?c%5Bk%5D=true&c%5Bn%5D=1.50"},
		"in: query, content: {application/json: {}}": {"/p?c=%22a%20b%22", "/p?c=%5B%22x%22%2C2%5D", "/p?c=%7B%22k%22%3Atrue%2C%22n%22%3A1.50%7D"},
	} {
		template := "/p"
		if strings.HasPrefix(style, "in: path") {
			template = "/p/{c}"
		}
		tool := only(t, `{"`+template+`": {get: {parameters: [{name: c, `+style+`}]}}}`)
		for i, value := range values {
			assert.Equal(t, want[i], send(t, tool, target, `{"c": `+value+`}`, nil).URI, style)
		}
	}
}

func TestParametersOfOneNameAndCredentialsFindTheirPlaces(t *testing.T) {
	tool := only(t, `{"/p/{id}/{undeclared}": {
  parameters: [{name: id, in: path}, {name: id, in: query, explode: true}],
  get: {parameters: [{name: id, in: query, explode: false, schema: {type: array}}, {name: "filter[x]", in: query}, {name: v, in: query},
    {name: X-Tags, in: header}, {name: Host, in: header}, {name: Authorization, in: header, required: true}, {name: theme, in: cookie}]}}}
components: {securitySchemes: {a: {type: apiKey, in: query, name: api_key}, b: {type: apiKey, in: header, name: X-Key}}}`)
	target := targetOf(t, "/v1/?v=2", echo)
	got := send(t, tool, target, `{"id": 9007199254740993, "undeclared": "é/?#%", "query_id": "[1, 2]", "filter[x]": "a&b=c", "v": "3",
		"X-Tags": ["a", "b"], "theme": "x; admin=1"}`,
		http.Header{"Authorization": {"Bearer own"}, "Api_key": {"k1"}, "X-Key": {"k2"}, "X-Other": {"private"}})
	assert.Equal(t, "/v1/p/9007199254740993/%C3%A9%2F%3F%23%25?v=2&id=1,2&filter%5Bx%5D=a%26b%3Dc&api_key=k1", got.URI)
	for name, want := range map[string]string{"Authorization": "Bearer own", "X-Key": "k2", "X-Other": "", "X-Tags": "a,b", "Cookie": "theme=x%3B%20admin%3D1"} {
		assert.Equal(t, want, got.Header.Get(name), name)
	}
	for arguments, want := range map[string]string{
		`{"undeclared": null, "Host": "x"}`:                                        "id is required; undeclared is required; the tool takes no argument named Host (it takes [id, ",
		`{"id": 1, "undeclared": 1, "X-Tags": "a\r\nHost: b"}`:                     "X-Tags goes in a header",
		`{"id": 1, "undeclared": 1, "theme": "` + strings.Repeat("x", 9000) + `"}`: "Cookie comes to more than 8 KiB",
		`[1]`: "must be an object",
	} {
		reply := tool.Call(t.Context(), target, json.RawMessage(arguments), nil)
		assert.False(t, reply.Sent)
		assert.Contains(t, textOf(reply), want)
	}
}

func TestAKeyThatIsAlsoDeclaredAsAParameterIsNoArgument(t *testing.T) {
	tool := only(t, `{/p: {get: {parameters: [{name: x-key, in: header, required: true}, {name: api_key, in: query, required: true}]}}}
components: {securitySchemes: {a: {type: apiKey, in: query, name: api_key}, b: {type: apiKey, in: header, name: X-Key}}}`)
	got := send(t, tool, targetOf(t, "", echo), `{}`, http.Header{"Api_key": {"k1"}, "X-Key": {"k2"}})
	assert.Equal(t, "/p?api_key=k1", got.URI)
	assert.Equal(t, "k2", got.Header.Get("X-Key"))
}

func TestTheDeploymentsKeyIsNotShownWhenTheAPIRepeatsItsURL(t *testing.T) {
	tool := only(t, `{/p: {get: {}}}`)
	for _, status := range []int{http.StatusOK, http.StatusNotFound} {
		reply := tool.Call(t.Context(), targetOf(t, "?key=the%2Fsecret&v=2", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Link", "</p?page=2&"+r.URL.RawQuery+"5>; rel=next")
			w.WriteHeader(status)
			if status != http.StatusOK {
				_, _ = io.WriteString(w, "Cannot GET /p?key="+r.URL.Query().Get("key"))
			}
		}), nil, nil)
		assert.Contains(t, textOf(reply), "</p?page=2&key=hidden&v=hidden>; rel=next")
		assert.NotContains(t, textOf(reply), "secret")
	}
}

func TestASuccessfulReplyLosesTheDeploymentsKeyAndNothingElse(t *testing.T) {
	const others = `"video": "/watch?v=2abc", "sorted": "/p?key=name", "note": "the/secret"}`
	for spelling, key := range map[string]string{
		"the%2Fsecret": "the%2Fsecret", "the%2fsecret": "the%2Fsecret", "the/secret": "the%2Fsecret", `the\/secret`: "the%2Fsecret",
		"ab+cd/efgh==": "ab+cd/efgh==", "ab+cd%2Fefgh%3D%3D": "ab+cd/efgh==",
	} {
		reply := only(t, `{/p: {get: {}}}`).Call(t.Context(), targetOf(t, "?key="+key+"&v=2", func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `{"next": "/p?key=`+spelling+`\u0026page=2", `+others)
		}), nil, nil)
		assert.JSONEq(t, `{"next": "/p?key=hidden&page=2", `+others, textOf(reply))
	}
}

func TestBodiesAreWrittenInTheirMediaType(t *testing.T) {
	target := targetOf(t, "", echo)
	takes := func(content string) *apitools.Tool {
		return only(t, `{/p: {post: {requestBody: {content: {`+content+`}}}}}`)
	}
	const schema = `schema: {properties: {n: {}, s: {}, body: {}}}`
	asJSON := takes(`text/xml: {}, application/merge-patch+json: {` + schema + `}`)
	for _, arguments := range []string{`{"body": {"s": "<", "n": 1.0}}`, `{"body": "{\"s\": \"<\", \"n\": 1.0}"}`, `{"s": "<", "n": 1.0}`} {
		got := send(t, asJSON, target, arguments, nil)
		assert.Equal(t, []string{`{"n":1.0,"s":"<"}`, "application/merge-patch+json"}, []string{got.Body, got.Header.Get("Content-Type")})
	}
	assert.JSONEq(t, `{"body": "text", "s": null}`, send(t, asJSON, target, `{"body": "text", "s": null}`, nil).Body)
	assert.Empty(t, send(t, asJSON, target, `null`, nil).Body)
	assert.Equal(t, "<a/>", send(t, takes(`application/xml: {`+schema+`}`), target, `{"body": "<a/>"}`, nil).Body)

	const fields = `{"body": {"a": [1, 2], "deep": {"x": {"y": "&"}}, "none": null, "o": {"k": 1}}}`
	form := send(t, takes(`application/x-www-form-urlencoded: {encoding: {deep: {style: deepObject}}}`), target, fields, nil)
	values, err := url.ParseQuery(form.Body)
	require.NoError(t, err)
	assert.Equal(t, url.Values{"a": {"1", "2"}, "deep[x][y]": {"&"}, "o": {`{"k":1}`}}, values)

	parts := send(t, takes(`multipart/form-data: {}`), target, fields, nil)
	_, params, err := mime.ParseMediaType(parts.Header.Get("Content-Type"))
	require.NoError(t, err)
	read, err := multipart.NewReader(strings.NewReader(parts.Body), params["boundary"]).ReadForm(1 << 20)
	require.NoError(t, err)
	assert.Equal(t, map[string][]string{"a": {"1", "2"}, "deep": {`{"x":{"y":"&"}}`}, "o": {`{"k":1}`}}, read.Value)

	bomb := `{"body": {"deep": {"` + strings.Repeat("k", 100_000) + `": [` + strings.Repeat("0,", 100_000) + `0]}}}`
	reply := takes(`application/x-www-form-urlencoded: {encoding: {deep: {style: deepObject}}}`).Call(t.Context(), target, json.RawMessage(bomb), nil)
	assert.Contains(t, textOf(reply), "too large")
}

func TestNoArgumentLeavesTheOperationsPath(t *testing.T) {
	tool, target := only(t, `{"/files/{a}{b}/meta": {delete: {}}}`), targetOf(t, "/v1", echo)
	piece := rapid.SampledFrom([]string{".", "..", "/", `\`, "%2e", "%2E", "%2f", "%25", "2e", ";", "?", "#", "@", "//host.example", "x", " "})
	sent := 0
	rapid.Check(t, func(rt *rapid.T) {
		a, b := strings.Join(rapid.SliceOfN(piece, 0, 4).Draw(rt, "a"), ""), strings.Join(rapid.SliceOfN(piece, 0, 4).Draw(rt, "b"), "")
		arguments, err := json.Marshal(map[string]string{"a": a, "b": b})
		require.NoError(rt, err)
		reply := tool.Call(t.Context(), target, arguments, nil)
		if !reply.Sent {
			return
		}
		sent++
		var got received
		require.NoError(rt, json.Unmarshal([]byte(textOf(reply)), &got))
		segments := strings.Split(got.URI, "/")
		require.Len(rt, segments, 5)
		value, err := url.PathUnescape(segments[3])
		require.NoError(rt, err)
		require.Equal(rt, a+b, value)
		for err == nil && value != "" {
			lax := strings.ReplaceAll(value, `\`, "/")
			require.NotContains(rt, strings.Split(lax, "/"), "..")
			require.True(rt, strings.HasPrefix(path.Clean("/v1/files/"+lax+"/meta"), "/v1/files/"))
			if value, err = url.PathUnescape(value); value == lax || !strings.Contains(lax, "%") {
				break
			}
		}
	})
	assert.Positive(t, sent)
	one := only(t, `{"/files/{a}": {delete: {}}}`)
	for _, a := range []string{"", "/", ".", "..", "../admin", "a/../..", `..\admin`, "%2e%2e", "%252e%252e%252f", "..;/x"} {
		arguments, err := json.Marshal(map[string]string{"a": a})
		require.NoError(t, err)
		assert.False(t, one.Call(t.Context(), target, arguments, nil).Sent, a)
	}
	assert.Equal(t, "/v1/files/main...dev", send(t, one, target, `{"a": "main...dev"}`, nil).URI)
}

func TestRedirectsStayOnTheUpstream(t *testing.T) {
	elsewhere := mcptest.Serve(t, http.HandlerFunc(echo))
	target := targetOf(t, "", func(w http.ResponseWriter, r *http.Request) {
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
			return
		}
		echo(w, r)
	})
	get, post := only(t, `{/p: {get: {parameters: [{name: to, in: query}]}}}`), only(t, `{/p: {post: {parameters: [{name: to, in: query}]}}}`)
	assert.Equal(t, "/moved", send(t, get, target, `{"to": "/moved"}`, nil).URI)
	assert.True(t, post.Call(t.Context(), target, json.RawMessage(`{"to": "/moved"}`), nil).Result.IsError, "a write is not replayed as a read")
	reply := get.Call(t.Context(), target, json.RawMessage(`{"to": "`+elsewhere.URL+`"}`), nil)
	assert.Equal(t, http.StatusFound, reply.Record.Status())
	assert.Contains(t, textOf(reply), "Location: "+elsewhere.URL)
	assert.Empty(t, elsewhere.Requests())
}

func TestRepliesAreDeliveredWhateverTheirShape(t *testing.T) {
	const paths = `{/p: {get: {responses: {"200": {description: x, content: {image/png: {}, application/json: {schema: {$ref: "#/components/schemas/N"}}}}}}}}
components: {schemas: {N: {type: object, required: [n], properties: {n: {type: [integer, "null"]}, any: {readOnly: true}, text: {type: string}, next: {$ref: "#/components/schemas/N"}}}}}`
	tool := apitools.Build(describe(t, "3.1.0", paths), apitools.Options{}).Tools[0]
	for _, c := range []struct {
		status            int
		contentType, body string
		outcome           domain.Outcome
		want              sdk.Content
	}{
		{200, "application/json; charset=utf-8", `{"n": null, "next": {"n": 1}}`, domain.OutcomeOK, nil},
		{200, "application/json", `{"n": 1, "any": null}`, domain.OutcomeOK, nil},
		{200, "application/json", `{"n": 1, "text": null}`, domain.OutcomeWrongShape, nil},
		{200, "text/plain", `{"n": 1}`, domain.OutcomeOK, nil},
		{200, "application/json", `{"n": 1, "next": {"n": "1"}}`, domain.OutcomeWrongShape, nil},
		{200, "text/html", `<h1>Sign in</h1>`, domain.OutcomeWrongShape, nil},
		{200, "application/json", ``, domain.OutcomeWrongShape, &sdk.TextContent{Text: "HTTP 200 OK"}},
		{204, "", ``, domain.OutcomeOK, &sdk.TextContent{Text: "HTTP 204 No Content"}},
		{200, "image/png", "\x89PNG", domain.OutcomeOK, &sdk.ImageContent{MIMEType: "image/png", Data: []byte("\x89PNG")}},
	} {
		reply := tool.Call(t.Context(), targetOf(t, "", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", c.contentType)
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}), nil, nil)
		if c.want == nil {
			c.want = &sdk.TextContent{Text: c.body}
		}
		assert.Equal(t, &sdk.CallToolResult{Content: []sdk.Content{c.want}}, reply.Result)
		assert.Equal(t, c.outcome, reply.Record.Outcome, c.body)
	}
}
