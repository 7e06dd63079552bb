package apitools_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"earshot/api/mcp/upstream"
	"earshot/internal/domain"
)

func answering(t *testing.T, status int, contentType, body string) upstream.Target {
	t.Helper()
	return targetOf(t, "", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

func TestABodyIsSentInTheMediaTypeThatFitsIt(t *testing.T) {
	const object, array = "{schema: {type: object}}", "{schema: {type: array}}"
	const patch, merge, plain = "application/json-patch+json", "application/merge-patch+json", "application/json"
	target := targetOf(t, "", echo)
	for content, want := range map[string][2]string{
		patch + ": " + array + ", " + merge + ": " + object:                      {merge, patch},
		patch + ": " + array + ", " + plain + ": " + object:                      {plain, patch},
		patch + ": {}, application/vnd.acme+json: {}":                            {"application/vnd.acme+json", patch},
		patch + ": " + object + ", " + merge + ": " + object + ", text/yaml: {}": {merge, patch},
		patch + ": " + object + ", " + plain + ": " + object:                     {plain, plain},
		plain + ": " + object + ", application/vnd.batch+json: " + array:         {plain, "application/vnd.batch+json"},
		"'text/plain; charset=ISO-8859-1': {}":                                   {"text/plain; charset=utf-8", "text/plain; charset=utf-8"},
	} {
		tool := only(t, "{/p: {patch: {requestBody: {content: {"+content+"}}}}}")
		for i, body := range []string{`{"a":1}`, `[{"op":"remove","path":"/a"}]`} {
			got := send(t, tool, target, `{"body": `+body+`}`, nil)
			assert.Equal(t, []string{want[i], body}, []string{got.Header.Get("Content-Type"), got.Body}, content)
		}
		if want[0] != want[1] {
			steps := []any{map[string]any{"op": "remove", "path": "/a"}}
			assert.NoError(t, resolved(t, tool).Validate(map[string]any{"body": steps}), content)
		}
	}
}

func TestParametersThatDifferByASignCanBeToldApart(t *testing.T) {
	tool := only(t, `{/p: {get: {parameters: [
  {name: "Sent<", in: query, description: A date.}, {name: Sent, in: query, description: A date.},
  {name: "Sent>=", in: query, description: A date.}, {name: "Sent~", in: query, description: A date.}]}}}`)
	assert.JSONEq(t, strings.ReplaceAll(`{"type": "object", "properties": {
		"Sent": {"description": "A date."},
		"Sent_lt": {"description": "The query parameter 'Sent<'. A date."},
		"Sent_gte": {"description": "The query parameter 'Sent>='. A date."},
		"query_Sent": {"description": "The query parameter 'Sent~'. A date."}}}`, "'", "`"), inputOf(tool))
	assert.Equal(t, "/p?Sent%3C=a&Sent=b&Sent%3E%3D=c",
		send(t, tool, targetOf(t, "", echo), `{"Sent_lt": "a", "Sent": "b", "Sent>=": "c"}`, nil).URI)
}

func TestAnArgumentsNameFromTheFirstVersionStillWorks(t *testing.T) {
	tool := only(t, `{/p: {get: {parameters: [{name: Sent, in: query}, {name: "Sent<", in: query}, {name: "Sent>", in: query}]}}}`)
	assert.Equal(t, "/p?Sent=a&Sent%3C=b&Sent%3E=c",
		send(t, tool, targetOf(t, "", echo), `{"Sent": "a", "query_Sent": "b", "Sent_8ef82a00b5": "c"}`, nil).URI)
}

func TestAWholeNumberIsSentAsAnIntegerWhereOneIsWanted(t *testing.T) {
	tool := only(t, `{"/p/{id}": {post: {
  parameters: [{name: id, in: path, schema: {type: integer}}, {name: q, in: query, schema: {type: array, items: {allOf: [{type: integer}]}}}],
  requestBody: {content: {application/json: {schema: {additionalProperties: {type: integer}, properties: {price: {type: number}}}}}}}}}`)
	got := send(t, tool, targetOf(t, "", echo),
		`{"id": 21000000.0, "q": [2.1e7, 1.5, 1e999], "body": {"n": 9007199254740993.00, "price": 2.0}}`, nil)
	assert.Equal(t, "/p/21000000?q=21000000&q=1.5&q=1e999", got.URI)
	assert.Equal(t, `{"n":9007199254740993,"price":2.0}`, got.Body)
}

func TestAReplyInAnotherEncodingIsReadAsText(t *testing.T) {
	tool := only(t, `{/p: {get: {responses: {200: {content: {application/json: {schema: {enum: [café]}}}}}}}}`)
	for _, c := range [][2]string{
		{"application/json; charset=ISO-8859-1", "\"caf\xe9\""},
		{"application/json; charset=ISO-8859-1", `"café"`},
		{"application/json", "\"caf\xe9\""},
		{"application/json", "\ufeff\"café\""},
		{"application/json", "\xff\xfe\"\x00c\x00a\x00f\x00\xe9\x00\"\x00"},
		{`text/plain; Charset="UTF-16BE"`, "\x00\"\x00c\x00a\x00f\x00\xe9\x00\""},
	} {
		reply := tool.Call(t.Context(), answering(t, 200, c[0], c[1]), nil, nil)
		assert.Equal(t, `"café"`, textOf(reply), c[0])
		assert.Equal(t, domain.OutcomeOK, reply.Record.Outcome, c[0])
	}
	const declaration = `<?xml version="1.0" encoding="Shift_JIS"?>`
	failed := tool.Call(t.Context(), answering(t, 400, "application/xml", declaration+"\x93\xfa\x96\x7b"), nil, nil)
	assert.Contains(t, textOf(failed), declaration+"日本")
}
