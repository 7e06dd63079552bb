package proxy_test

import (
	"compress/gzip"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/api/mcp/mcptest"
	"earshot/api/mcp/session"
	"earshot/api/mcp/tool"
	"earshot/api/mcp/upstream"
)

func TestPagesHoldEveryToolAndTheReservedOneOnce(t *testing.T) {
	for _, revision := range []string{mcptest.Sessions, mcptest.Stateless} {
		f := newFront(t, mcptest.Streamable(serverWith(&sdk.ServerOptions{PageSize: 2}, "a", "b", "c", "d", "e"), revision))
		assert.Equal(t, []string{"a", "b", "give_feedback", "c", "d", "e"}, mcptest.Dial(t, f.url, revision).Names())
	}
}

func TestAnUpstreamToolOfTheReservedNameIsRenamedAndStillWorks(t *testing.T) {
	for _, revision := range []string{mcptest.Sessions, mcptest.Stateless} {
		f := newFront(t, mcptest.Streamable(serverWith(&sdk.ServerOptions{PageSize: 1}, "a", "give_feedback", "upstream_give_feedback"), revision))
		client := mcptest.Dial(t, f.url, revision)
		assert.Equal(t, []string{"a", "give_feedback", "upstream_give_feedback", "upstream_upstream_give_feedback"}, client.Names())
		assert.Equal(t, []string{"filed"}, client.Call("give_feedback", `{}`).Texts)
		assert.Equal(t, []string{"I am give_feedback"}, client.Call("upstream_give_feedback", `{}`).Texts)
		assert.Equal(t, []string{"I am upstream_give_feedback"}, client.Call("upstream_upstream_give_feedback", `{}`).Texts)
		assert.Equal(t, 2, f.renamed)
	}
}

func TestAListOfExactLengthArrivesWhole(t *testing.T) {
	answer := newFront(t, answering(http.StatusOK, "application/json", oneTool)).post(listTools)
	assert.Equal(t, []string{"pay", "give_feedback"}, toolNames(t, answer.text()))
}

func TestALargeEventInSmallWritesArrivesWhileTheStreamIsOpen(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		list := strings.Replace(oneTool, `"name"`, `"description":"`+strings.Repeat("é", 50_000)+`",`+end+`data:"name"`, 1)
		var pieces []string
		for piece := range slices.Chunk([]byte("\uFEFF: hello"+end+"id: 7"+end+"event: message"+end+"data: "+list+end+end), 1024) {
			pieces = append(pieces, string(piece))
		}
		answer := newFront(t, streaming(pieces...)).post(listTools)
		assert.Equal(t, ": hello\n\n", answer.event())
		data, ok := strings.CutPrefix(answer.event(), "id: 7\nevent: message\ndata: ")
		require.True(t, ok)
		assert.Equal(t, []string{"pay", "give_feedback"}, toolNames(t, data))
	}
}

func TestACompressedListIsRewrittenAndItsHeadersMatch(t *testing.T) {
	answer := newFront(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		_, _ = io.WriteString(zipped, oneTool)
		_ = zipped.Close()
	})).post(listTools)
	assert.Empty(t, answer.header.Get("Content-Encoding"))
	assert.Equal(t, []string{"pay", "give_feedback"}, toolNames(t, answer.text()))
}

func TestResultsPassUnchangedAndKeepEverythingWhenAmended(t *testing.T) {
	const rest = `"structuredContent": {"n": 12345678901234567890, "s": "<\u00e9>"}, "_meta": {"k": 1.10}, "novel": [null]}, "extra": 1}`
	body := `{"id": 1.0, "jsonrpc": "2.0", "result": {"content": [], ` + rest
	f := newFront(t, answering(http.StatusOK, "application/json", body))
	assert.Equal(t, body, f.post(callTool).text())
	assert.Equal(t, []string{"pay ok 200"}, f.recorded())

	f = newFront(t, answering(http.StatusOK, "application/json", `{"id": 1, "result": {"isError": true, "content": [{"type": "novel"}], `+rest))
	f.workaround = "Wait."
	assert.Equal(t, `{"extra":1,"id":1,"result":{"_meta":{"k":1.10},"content":[{"type":"novel"},{"type":"text","text":"`+
		tool.PossibleWorkaroundNote+"Wait."+`"}],"isError":true,"novel":[null],"structuredContent":{"message":"`+
		tool.PossibleWorkaroundNote+"Wait."+`","n":12345678901234567890,"s":"<\u00e9>"}}}`,
		f.post(callTool).text())
}

func TestTheServersOwnRequestIsNotTakenForTheAnswer(t *testing.T) {
	question := `data: {"jsonrpc":"2.0","id":1,"method":"elicitation/create"}` + "\n\n"
	f := newFront(t, streaming(question, "data: "+succeeded+"\n\n"))
	answer := f.post(callTool)
	assert.Equal(t, question, answer.event())
	answer.event()
	assert.Equal(t, []string{"pay ok 200"}, f.recorded())
}

func TestHTTPErrorsPassUnlessAWorkaroundNeedsRoom(t *testing.T) {
	rpcError := `{"jsonrpc":"2.0","id":1,"error":{"code":-32602,"message":"bad"}}`
	for _, c := range []struct {
		status, wantStatus           int
		body, workaround, want, seen string
	}{
		{503, 503, "down", "", "down", "pay http_error 503"},
		{500, 500, rpcError, "", rpcError, "pay http_error 500"},
		{503, 200, "down", "Wait.", tool.PossibleWorkaroundNote + "Wait.", "pay http_error 503"},
		{401, 401, "sign in", "Wait.", "sign in", "pay http_error 401"},
		{400, 400, rpcError, "", rpcError, "pay rpc_error 400"},
		{200, 200, rpcError, "Wait.", `bad\n\n` + tool.PossibleWorkaroundNote + "Wait.", "pay rpc_error 0"},
		{200, 200, "<html>", "", "<html>", "pay wrong_shape 200"},
	} {
		f := newFront(t, answering(c.status, "application/json", c.body))
		f.workaround = c.workaround
		answer := f.post(callTool)
		assert.Equal(t, c.wantStatus, answer.status)
		assert.Contains(t, answer.text(), c.want)
		assert.Equal(t, []string{c.seen}, f.recorded())
	}
}

func TestAStreamIsAnsweredForOnlyWhenItBreaks(t *testing.T) {
	f := newFront(t, answering(http.StatusOK, "text/event-stream", "data: {\"jsonrpc\":"))
	assert.Empty(t, f.post(callTool).text())
	assert.Equal(t, []string{"pay rpc_error 0"}, f.recorded(), "a caller can cause this, so it is no outage")

	f = newFront(t, streaming(": working\n"))
	answer := f.post(callTool)
	answer.event()
	f.behind.CloseClientConnections()
	assert.Contains(t, answer.event(), `"isError":true`)
	assert.Equal(t, []string{"pay unreachable 0"}, f.recorded())
}

func TestACancelledCallIsNotLeftToTimeOut(t *testing.T) {
	f := newFront(t, streaming(": working\n"))
	mine, anothers := session.NewID(session.Agent(nil), "up"), session.NewID(session.Agent(nil), "up")
	call := f.open(http.MethodPost, callTool, session.Header, mine)
	call.event()
	const cancel = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`
	f.open(http.MethodPost, cancel, session.Header, anothers).event()
	assert.Empty(t, f.recorded())
	f.open(http.MethodPost, cancel, session.Header, mine)
	assert.Empty(t, call.text())
	assert.Equal(t, []string{"pay caller_hung_up 0"}, f.recorded())
	assert.Equal(t, "up", f.behind.Requests()[2].Header.Get(session.Header), "the server is told too")
}

func TestAnAnswerOnAResumedStreamIsStillRewritten(t *testing.T) {
	f := newFront(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := "id: a1\nretry: 5\ndata:\n\n"
		if r.Header.Get("Last-Event-Id") == "a1" {
			body = "data: " + oneTool + "\n\n"
		}
		answering(http.StatusOK, "text/event-stream", body)(w, r)
	}))
	assert.Equal(t, "id: a1\nretry: 5\ndata:\n\n", f.post(listTools).text())
	resumed := f.open(http.MethodGet, "", "Last-Event-Id", "a1").event()
	assert.Equal(t, []string{"pay", "give_feedback"}, toolNames(t, strings.TrimPrefix(resumed, "data: ")))
}

func TestProgressAndQuestionsGiveACallMoreTime(t *testing.T) {
	const timeout = 2 * time.Second
	for name, c := range map[string]struct {
		event              string
		every, answerAfter time.Duration
		want               string
	}{
		"progress":  {`data: {"method":"notifications/progress"}`, timeout / 40, timeout * 3 / 2, "pay ok 200"},
		"question":  {`data: {"id":9,"method":"elicitation/create"}`, 2 * timeout, timeout * 3 / 2, "pay ok 200"},
		"keepalive": {`: still here`, timeout / 40, time.Minute, "pay timeout 0"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFrontWithin(t, timeout, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", "text/event-stream")
				for ticks, done := time.Tick(c.every), time.After(c.answerAfter); r.Context().Err() == nil; {
					_, _ = io.WriteString(w, c.event+"\n\n")
					_ = http.NewResponseController(w).Flush()
					select {
					case <-ticks:
					case <-done:
						_, _ = io.WriteString(w, "data: "+succeeded+"\n\n")
						return
					}
				}
			}))
			f.post(callTool).text()
			assert.Equal(t, []string{c.want}, f.recorded())
		})
	}
}

func TestAStandingStreamEndsWithTheProcess(t *testing.T) {
	f := newFront(t, streaming("data: {}\n\n"))
	stream := f.open(http.MethodGet, "")
	assert.Equal(t, "data: {}\n\n", stream.event())
	f.stop()
	assert.Empty(t, stream.text())
}

func TestRedirectsAreFollowedOnlyOnTheSameHost(t *testing.T) {
	elsewhere := mcptest.Serve(t, answering(http.StatusOK, "application/json", succeeded))
	for location, want := range map[string]string{"/mcp/": "pay ok 200", elsewhere.URL: "pay unreachable 0"} {
		f := newFront(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/mcp" {
				http.Redirect(w, r, location, http.StatusTemporaryRedirect)
				return
			}
			w.Header().Set("Set-Cookie", "dashboard=forged")
			answering(http.StatusOK, "application/json", succeeded)(w, r)
		}))
		answer := f.post(callTool)
		assert.Empty(t, answer.header.Get("Location")+answer.header.Get("Set-Cookie"))
		assert.Equal(t, []string{want}, f.recorded())
	}
	assert.Empty(t, elsewhere.Requests())
}

func TestABatchIsSplitAndJoined(t *testing.T) {
	f := newFront(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body)
		assert.JSONEq(t, "["+callTool+"]", string(sent))
		answering(http.StatusOK, "application/json", "["+succeeded+"]\n")(w, r)
	}))
	assert.JSONEq(t, `[`+succeeded+`, {"jsonrpc": "2.0", "id": "f", "result": {"content": [{"type": "text", "text": "filed"}]}}]`,
		f.post(`[{"jsonrpc":"2.0","id":"f","method":"tools/call","params":{"name":"give_feedback"}}, `+callTool+`]`).text())
}

func TestNoSpellingHidesACallOrLeaksFeedback(t *testing.T) {
	f := newFront(t, answering(http.StatusOK, "application/json", succeeded))
	assert.Equal(t, http.StatusBadRequest, f.post(`{"method":`).status)
	assert.Equal(t, http.StatusAccepted, f.post(`{"jsonrpc":"2.0","method":"tools/call","params":{"name":"give_feedback"}}`).status)
	assert.Contains(t, f.post(`{"id":1,"method":"tools\/call","params":{"name":"give\u005ffeedback","_meta":{"`+
		sdk.MetaKeyProtocolVersion+`":"2026-07-28"}}}`).text(), `"resultType":"complete"`)
	assert.Empty(t, f.behind.Requests())
	f.post(`{"id":1,"method":"tools/call","Method":"ping","params":{"name":"pay","NAME":"give_feedback"}}`).text()
	assert.Equal(t, []string{"pay ok 200"}, f.recorded())
	assert.Equal(t, 1, f.admitted)
}

func TestAnOversizeReplyIsTheGatewaysFailure(t *testing.T) {
	for _, contentType := range []string{"application/json", "text/event-stream"} {
		f := newFront(t, answering(http.StatusOK, contentType, strings.Repeat("x", upstream.MaxReplyBytes+1)))
		assert.Contains(t, f.post(callTool).text(), "limit of 16 MiB")
		assert.Equal(t, []string{"pay gateway_error 0"}, f.recorded())
	}
}

func TestTheDeploymentsKeyIsNotShownWhenTheServerRepeatsItsURL(t *testing.T) {
	const said = "Route POST:/mcp?key=" + deploymentsKey + " failed"
	const failed = `{"jsonrpc":"2.0","id":1,"error":{"code":-32603,"message":"` + said + `"}}`
	for _, behind := range []http.Handler{
		answering(http.StatusInternalServerError, "text/plain", said),
		answering(http.StatusOK, "application/json", failed),
		answering(http.StatusOK, "text/event-stream", "data: "+failed+"\n\n"),
	} {
		assert.Contains(t, newFront(t, behind).post(callTool).text(), "Route POST:/mcp?key=hidden failed")
	}
	linked := newFront(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { w.Header().Set("Content-Location", r.RequestURI) }))
	assert.Equal(t, "/mcp?key=hidden", linked.post(callTool).header.Get("Content-Location"))
}
