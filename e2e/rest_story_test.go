package e2e

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"earshot/e2e/rig"
	hint "earshot/examples/feedback-hint"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
)

// recipe returns the first block of code under a heading of the page for REST APIs.
func recipe(t *testing.T, heading string) string {
	t.Helper()
	page, err := os.ReadFile("../docs/rest-api.md")
	require.NoError(t, err)
	block := regexp.MustCompile("(?s)\n### " + heading + "\n.*?```\\w+\n(.*?)```").FindSubmatch(page)
	require.NotNil(t, block, heading)
	return string(block[1])
}

// tracedAPI serves an API whose refunds fail. Its spans reach Earshot only when export is called.
func (w *world) tracedAPI(
	mux *http.ServeMux, fail func(w http.ResponseWriter, requestID string),
) (api *httptest.Server, export func()) {
	t := w.t
	token := field[query.Token](t, w.command("/tokens", `{"name": "servers", "role": "service", "workspace": "*"}`), "data")
	exporter, err := otlptracehttp.New(t.Context(), otlptracehttp.WithEndpointURL(w.URL+"/otlp/v1/traces"),
		otlptracehttp.WithHeaders(map[string]string{"Authorization": "Bearer " + token.Secret}))
	require.NoError(t, err)
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter, sdktrace.WithBatchTimeout(time.Hour)))
	t.Cleanup(func() { assert.NoError(t, provider.Shutdown(context.Background())) })

	mux.HandleFunc("GET /v1/orders", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "[]") })
	mux.HandleFunc("POST /v1/orders/{order}/refunds", func(w http.ResponseWriter, r *http.Request) {
		id := "req_" + rand.Text()
		trace.SpanFromContext(r.Context()).SetAttributes(
			attribute.StringSlice("http.response.header.x-request-id", []string{id}))
		fail(w, id)
	})
	traced, ended := otelhttp.NewHandler(mux, "api", otelhttp.WithTracerProvider(provider)), sync.RWMutex{}
	api = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ended.RLock()
		defer ended.RUnlock()
		traced.ServeHTTP(w, r)
	}))
	t.Cleanup(api.Close)
	return api, func() {
		ended.Lock()
		defer ended.Unlock()
		require.NoError(t, provider.ForceFlush(t.Context()))
	}
}

// behindNginx runs the docs' recipe, with only its port and addresses changed, and returns where it listens.
func (w *world) behindNginx(nginx, upstream string) string {
	t, dir := w.t, w.t.TempDir()
	address := rig.FreeAddress()
	snippet := strings.NewReplacer(
		"listen 80;", "listen "+address+";", "http://127.0.0.1:3000", upstream, "https://earshot.acme.example", w.URL,
	).Replace(recipe(t, "With nginx"))
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		snippet += fmt.Sprintf("%s_temp_path %s;\n", kind, dir)
	}
	config := filepath.Join(dir, "nginx.conf")
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil,
		"daemon off; master_process off; pid %s/pid; events {} "+
			"http { access_log off; types { text/html html; } %s }", dir, snippet), 0o600))
	cmd := exec.CommandContext(t.Context(), nginx, "-e", "stderr", "-c", config)
	cmd.Stderr = t.Output()
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // The end of the test kills it.
	w.await("nginx to listen", func() bool {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		return err == nil && conn.Close() == nil
	})
	return "http://" + address
}

// stranger is an agent that knows nothing of Earshot.
type stranger struct{ t *testing.T }

type strangersReply struct {
	status int
	header http.Header
	body   string
}

// call sends a request, and decodes the reply into each value given.
func (s stranger) call(method, address, body string, into ...any) strangersReply {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, address, strings.NewReader(body))
	require.NoError(s.t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	for _, value := range into {
		require.NoError(s.t, json.Unmarshal(text, value), string(text))
	}
	return strangersReply{response.StatusCode, response.Header, string(text)}
}

type discovered struct {
	KnownIssuesURL string `json:"known_issues_url"`
	Endpoints      struct {
		Feedback struct{ Submit struct{ Method, URL string } }
	}
}

func (s stranger) discover(failed strangersReply) (found discovered) {
	s.t.Helper()
	link := regexp.MustCompile(`<([^>]+)>; rel="agent-feedback"`).FindStringSubmatch(failed.header.Get("Link"))
	require.NotNil(s.t, link, failed.header)
	s.call(http.MethodGet, link[1], "", &found)
	return found
}

func (s stranger) report(failed strangersReply, surface, title, problemID string) domain.Receipt {
	s.t.Helper()
	var answer struct{ Receipt domain.Receipt }
	submit := s.discover(failed).Endpoints.Feedback.Submit
	s.call(submit.Method, submit.URL+"?wait=30", fmt.Sprintf(`{
		"reporter": {"agent_vendor": "example", "agent_product": "stranger"},
		"subject": {"surface": %q, "domain": "api.acme.example"},
		"signal": {"category": "bug", "severity": "high", "confidence": 0.9},
		"content": {"title": %q, "summary": "Expected 201. Got %d, request id %s."}, "problem_id": %q}`,
		surface, title, failed.status, failed.header.Get("X-Request-Id"), problemID), &answer)
	require.NotNil(s.t, answer.Receipt.ProblemID)
	return answer.Receipt
}

// requireHint checks that a body names a page from which an agent can learn to report.
func (s stranger) requireHint(failed strangersReply) {
	s.t.Helper()
	var body struct{ Feedback string }
	require.NoError(s.t, json.Unmarshal([]byte(failed.body), &body), failed.body)
	assert.Equal(s.t, "application/json", failed.header.Get("Content-Type"))
	page := s.call(http.MethodGet, regexp.MustCompile(`http\S+`).FindString(body.Feedback), "").body
	found := s.discover(failed)
	assert.Contains(s.t, page, found.KnownIssuesURL)
	assert.Contains(s.t, page, found.Endpoints.Feedback.Submit.URL)
}

// fromFailureToWorkaround is the story of two agents that are given only the API's address.
func (w *world) fromFailureToWorkaround(api string, export func()) (failed strangersReply) {
	t, agent := w.t, stranger{w.t}
	assert.Empty(t, agent.call(http.MethodGet, api+"/v1/orders", "").header.Get("Link"), "a success is left alone")
	failed = agent.call(http.MethodPost, api+"/v1/orders/1041/refunds", "{}")
	require.Equal(t, http.StatusInternalServerError, failed.status)
	var onOwnDomain discovered
	agent.call(http.MethodGet, api+"/.well-known/agent-feedback.json", "", &onOwnDomain)
	require.Equal(t, agent.discover(failed), onOwnDomain)

	first := agent.report(failed, "POST /v1/orders/1041/refunds", "Refunding an order returns 500", "")
	assert.Nil(t, w.gatewayOf(first.ID), "its span has not come yet")
	export()
	w.await("the report to be verified", func() bool {
		return w.count("SELECT criticality FROM reports WHERE id = $1", *first.FeedbackID) == int(domain.CriticalVerified)
	})
	assert.Equal(t, http.StatusInternalServerError, w.gatewayOf(first.ID).Status())
	w.await("the alert to say so", func() bool { return strings.Contains(w.alerts(1)[0].Shown(), "verified") })

	const workaround = "Cancel the order instead."
	w.command("/problems/"+*first.ProblemID+"/edit", `{"title": "Refunds are down"}`)
	w.command("/problems/"+*first.ProblemID+"/workaround", `{"text": "`+workaround+`", "public": true}`)
	assert.Equal(t, workaround, *w.receipt(first.ID).KnownIssue.Workaround)

	failed = agent.call(http.MethodPost, api+"/v1/orders/77/refunds", "{}")
	export()
	var known struct{ Data []domain.PublicProblem }
	filter := url.Values{"domain": {"api.acme.example"}, "surface": {"POST /v1/orders/77/refunds"}}
	agent.call(http.MethodGet, agent.discover(failed).KnownIssuesURL+"?"+filter.Encode(), "", &known)
	require.Len(t, known.Data, 1)
	assert.Equal(t, []string{"Refunds are down", workaround}, []string{*known.Data[0].Title, *known.Data[0].Workaround})
	second := agent.report(failed, "POST /v1/orders/77/refunds", "Me too", known.Data[0].ID)
	assert.Equal(t, first.ProblemID, second.DuplicateOf)
	assert.Equal(t, http.StatusInternalServerError, w.gatewayOf(second.ID).Status())
	w.alerts(1)
	return failed
}

func TestAFailingReplyThroughNginxLeadsToAVerifiedReportAndAWorkaround(t *testing.T) {
	nginx, err := exec.LookPath("nginx")
	if err != nil {
		t.Skip("nginx is not installed")
	}
	w := newWorld(t, setup{})
	const body = `{"error": "ledger_locked"}`
	api, export := w.tracedAPI(http.NewServeMux(), func(w http.ResponseWriter, requestID string) {
		w.Header().Set("X-Request-Id", requestID)
		w.WriteHeader(http.StatusInternalServerError)
		_, _ = io.WriteString(w, body)
	})
	front := w.behindNginx(nginx, api.URL)
	assert.JSONEq(t, body, w.fromFailureToWorkaround(front, export).body)

	api.Close()
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		down := stranger{t}.call(method, front+"/v1/invoice.html", "")
		assert.Equal(t, http.StatusBadGateway, down.status)
		stranger{t}.requireHint(down)
	}
}

func TestAFailingReplyOfAGoHandlerLeadsToAVerifiedReportAndAWorkaround(t *testing.T) {
	w := newWorld(t, setup{})
	source, err := os.ReadFile("../examples/feedback-hint/hint.go")
	require.NoError(t, err)
	_, code, _ := strings.Cut(string(source), "\n)\n\n")
	require.Equal(t, code, recipe(t, "With a Go handler"), "the docs show the code that runs here")

	earshot, mux := hint.Earshot(w.URL), http.NewServeMux()
	earshot.Register(mux)
	api, export := w.tracedAPI(mux, func(w http.ResponseWriter, requestID string) {
		earshot.Fail(w, http.StatusInternalServerError, "ledger_locked", requestID)
	})
	stranger{t}.requireHint(w.fromFailureToWorkaround(api.URL, export))
}
