package otlp_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"earshot/api/otlp"
	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
	"earshot/internal/intake/spans"
	"earshot/internal/operator/command"
)

func TestAnAPIInstrumentedWithTheSDKVerifiesAReport(t *testing.T) {
	s := newSite(t)
	exporter, err := otlptracehttp.New(t.Context(), otlptracehttp.WithEndpointURL(s.url+otlp.TracesPath),
		otlptracehttp.WithHeaders(map[string]string{"Authorization": "Bearer " + s.token}),
		otlptracehttp.WithCompression(otlptracehttp.GzipCompression))
	require.NoError(t, err)
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter))
	shop := http.NewServeMux()
	shop.HandleFunc("GET /v1/orders/{order}", func(http.ResponseWriter, *http.Request) {})
	shop.HandleFunc("POST /v1/orders/{order}/pay", func(w http.ResponseWriter, r *http.Request) {
		_, query := provider.Tracer("db").Start(r.Context(), "SELECT card FROM wallets")
		query.End()
		trace.SpanFromContext(r.Context()).SetAttributes(attribute.String("acme.org", "org_7"),
			attribute.StringSlice("http.response.header.x-request-id", []string{"req_8Hq2Lm"}),
			attribute.String("error.type", "ledger_locked"), attribute.String("note", "private-note"))
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	handler := otelhttp.NewHandler(shop, "shop", otelhttp.WithTracerProvider(provider))
	for _, line := range []string{"GET /v1/orders/one", "GET /v1/orders/two", "POST /v1/orders/private-order/pay?key=private-key"} {
		method, target, _ := strings.Cut(line, " ")
		handler.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), method, target, nil))
	}
	require.NoError(t, provider.ForceFlush(t.Context()))
	require.NoError(t, provider.Shutdown(t.Context()))

	reportID, problemID := s.File(complaint("X-Request-Id: req_8Hq2Lm"))
	record := s.Report(reportID).Gateway
	require.NotNil(t, record)
	assert.Equal(t, []any{"/v1/orders/{id}/pay", 503, "ledger_locked", "req_8Hq2Lm"},
		[]any{record.Path, record.Status(), record.ErrorCode, record.RequestID})
	assert.Equal(t, "the API recorded a server error (HTTP 503)", s.Problem(problemID).CriticalReason)
	assert.Equal(t, "POST /v1/orders/{id}/pay", s.Problem(problemID).Operation, "the record outranks the agent's surface")
	assert.Equal(t, 1, s.Count("SELECT count(*) FROM calls WHERE caller = 'customer:org_7'"))
	assert.Equal(t, 1, s.Count("SELECT count(*) FROM calls"), "successes have no row")
	assert.Equal(t, 2, s.Count("SELECT sum(calls) FROM call_hours WHERE tool = 'GET /v1/orders/{id}' AND failures = 0"))
	assert.NotRegexp(t, `private|wallets|192\.0\.2`, s.stored())
}

func TestJSONInTheOlderConventionsGivesTheSameRecord(t *testing.T) {
	s := newSite(t)
	got := s.post(otlp.TracesPath, []byte(`{"future": [1], "resourceSpans": [{"resource": {}, "scopeSpans": [{"spans": null}, {"spans": [{
		"traceId": "5B8EFFF798038103D269B633813FC60C", "spanId": "EEE19B7EC3C1B174", "kind": 2, "future": {},
		"startTimeUnixNano": "1544712660000000000", "endTimeUnixNano": 1544712661500000000,
		"attributes": [
			{"key": "http.method", "value": {"stringValue": "post"}}, {"key": "http.status_code", "value": {"intValue": "500"}},
			{"key": "http.url", "value": {"stringValue": "https://ann:private@api.acme.example/v1/orders/481?key=private"}},
			{"key": "http.request.header.x_request_id", "value": {"arrayValue": {"values": [{"stringValue": "Ab-42"}]}}},
			{"key": "enduser.id", "value": {"stringValue": "private@acme.example"}}, {"key": "sampled", "value": {"boolValue": true}}],
		"events": [{"name": "exception", "attributes": [{"key": "exception.type", "value": {"stringValue": "KeyError"}},
			{"key": "exception.message", "value": {"stringValue": "private"}}]}]}]}]}]}`), asJSON+"; charset=utf-8")
	assert.Equal(t, answer{http.StatusOK, got.header, "{}"}, got)
	assert.Equal(t, "application/json", got.header.Get("Content-Type"))

	reportID, _ := s.File(complaint("traceparent: 00-5b8efff798038103d269b633813fc60c-eee19b7ec3c1b174-01"))
	assert.Equal(t, &domain.GatewayRecord{
		Deployment: domain.SpansDeployment, Tool: "POST /v1/orders/{id}", Method: "POST", Path: "/v1/orders/{id}",
		Outcome: domain.OutcomeHTTPError, StatusCode: new(500), LatencyMS: 1500,
		RequestID: "Ab-42", TraceID: "5b8efff798038103d269b633813fc60c", ErrorCode: "KeyError",
	}, s.Report(reportID).Gateway)
	assert.NotContains(t, s.stored(), "private")
}

func TestSecretsInASpanAreNotKept(t *testing.T) {
	s := newSite(t)
	key := "sk_live_" + strings.Repeat("PriVate9", 4)
	for _, path := range []string{
		"/reset/" + key, "/reset/PRiVaTeLetters", "/users/private@acme.example/cart", "/cart;jsessionid=private", "/cart#private",
		"/files/privateprivateprivateprivate",
	} {
		s.export(span("500", "http.route=/*", "url.path="+path))
	}
	s.export(span("500", withID(key), "error.type=no card for private", "enduser.id="+key, "client.address=203.0.113.9"))
	s.export(span("500", withID("a\x00private"), "http.request.method=PRIVATE"))
	s.work()
	assert.Equal(t, 8, s.Count("SELECT count(*) FROM calls"))
	assert.NotRegexp(t, `(?i)private|203\.0`, s.stored())
}

func TestABadSpanIsRejectedAndTheOthersAreKept(t *testing.T) {
	s := newSite(t)
	shortID, backwards, client := span("500"), span("500"), span("500")
	shortID.TraceId, backwards.EndTimeUnixNano, client.Kind = []byte{1}, 1, tracepb.Span_SPAN_KIND_CLIENT
	huge := span("500", "db.statement="+strings.Repeat("x", 300<<10))
	partial := s.export(span("500"), client, shortID, backwards, span("teapot"), huge)
	assert.EqualValues(t, 4, partial.GetRejectedSpans())
	assert.Contains(t, partial.GetErrorMessage(), "Span 3 of the request was rejected: its trace id")
	assert.Equal(t, 1, s.Count("SELECT count(*) FROM calls"))
	assert.Nil(t, s.export(), "an empty request succeeds")

	got := s.post(otlp.TracesPath, []byte(`{"resourceSpans": [{"scopeSpans": [{"spans": [{"traceId": "W47/95gDgQPSabYzgT/GDA=="}, 7]}]}]}`), asJSON)
	assert.Regexp(t, `"rejectedSpans": ?"2".*must be hex`, got.body)
}

func gzipped(body []byte) []byte {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = w.Write(body)
	_ = w.Close()
	return out.Bytes()
}

func TestABadRequestIsRefusedWithItsCause(t *testing.T) {
	s := newSite(t)
	const zipped = "Content-Encoding: gzip"
	good := s.encode(span("500"))
	bearer := func(role string) string { return "Authorization: Bearer " + s.newToken("acme", role) }
	for name, c := range map[string]struct {
		body    []byte
		headers []string
		status  int
		cause   string
	}{
		"no token":       {good, []string{asProtobuf, "Authorization: "}, 401, "role service"},
		"an agent's":     {good, []string{asProtobuf, bearer("agent")}, 401, "role service"},
		"an admin's":     {good, []string{asJSON, bearer("admin")}, 401, "role service"},
		"other type":     {good, []string{"Content-Type: application/grpc"}, 415, "Content-Type"},
		"other encoding": {good, []string{asProtobuf, "Content-Encoding: zstd"}, 415, "gzip"},
		"cut protobuf":   {append(good, good[:40]...), []string{asProtobuf}, 400, "not valid OTLP protobuf"},
		"JSON as binary": {[]byte(`{"resourceSpans": []}`), []string{asProtobuf}, 400, "not valid OTLP protobuf"},
		"binary as JSON": {good, []string{asJSON}, 400, "not valid OTLP/JSON"},
		"cut JSON":       {[]byte(`{"resourceSpans": [{`), []string{asJSON}, 400, "EOF"},
		"wrong JSON":     {[]byte(`{"resourceSpans": "all"}`), []string{asJSON}, 400, "expected an array"},
		"two JSONs":      {[]byte(`{} {}`), []string{asJSON}, 400, "more after"},
		"deep JSON":      {[]byte(`{"a":` + strings.Repeat("[", 100_000)), []string{asJSON}, 400, "not valid OTLP/JSON"},
		"not gzip":       {good, []string{asProtobuf, zipped}, 400, "not valid gzip"},
		"cut gzip":       {gzipped(good)[:50], []string{asProtobuf, zipped}, 400, "not valid gzip"},
		"too large":      {make([]byte, 17<<20), []string{asProtobuf}, 413, "at most 16777216 bytes"},
		"gzip bomb":      {bytes.Repeat(gzipped(make([]byte, 4<<20)), 250), []string{asProtobuf, zipped}, 413, "decompressed"},
		"too many spans": {s.encode(make([]*tracepb.Span, 50_001)...), []string{asProtobuf}, 413, "at most 50000 spans"},
	} {
		got := s.post(otlp.TracesPath, c.body, c.headers...)
		assert.Equal(t, c.status, got.status, name)
		unmarshal := protojson.Unmarshal
		if c.headers[0] == asProtobuf {
			unmarshal = proto.Unmarshal
		}
		var status statuspb.Status
		require.NoError(t, unmarshal([]byte(got.body), &status), name)
		assert.Contains(t, status.Message, c.cause, name)
	}
	assert.Empty(t, s.stored())
}

func TestReportsAreTakenWhileSpansWaitAndTheExporterIsToldToRetry(t *testing.T) {
	s := newSite(t)
	tx, err := s.DB.Pool.Begin(t.Context())
	require.NoError(t, err)
	_, err = tx.Exec(t.Context(), "LOCK call_hours")
	require.NoError(t, err)
	failed := span("500")
	answers := make(chan answer)
	for range 30 {
		go func() { answers <- s.post(otlp.TracesPath, s.encode(failed), asProtobuf) }()
	}
	refused := <-answers
	assert.Equal(t, http.StatusServiceUnavailable, refused.status)
	assert.NotEmpty(t, refused.header.Get("Retry-After"))
	_, problemID := s.File(outage(""))
	assert.NotEmpty(t, problemID)

	require.NoError(t, tx.Rollback(t.Context()))
	for range 29 {
		<-answers
	}
	s.export(failed)
	s.export(failed)
	assert.Equal(t, 1, s.Count("SELECT count(*) FROM calls"))
	assert.Equal(t, 1, s.Count("SELECT count(*) FROM observations"))
}

func TestWhatIsKeptIsBounded(t *testing.T) {
	s := newSite(t)
	s.Exec(`INSERT INTO calls (workspace, deployment, caller, agent, tool, method, path, outcome, status_code, latency_ms, unverified, span_id, at)
		SELECT 'acme', '(spans)', '', '', '', '', '', 'http_error', CASE n WHEN 0 THEN 500 ELSE 404 END, 0, false, n::text, now()
		FROM generate_series(0, $1) n`, spans.KeptFailures)
	flood := make([]*tracepb.Span, 10_500)
	for i := range flood {
		flood[i] = span("404", "http.route=", fmt.Sprintf("url.path=/scan/%c%c%c", 'a'+i%26, 'a'+i/26%26, 'a'+i/676))
	}
	partial := s.export(append(flood, span("500", withID("req_after_the_flood")))...)
	assert.Zero(t, partial.GetRejectedSpans())
	assert.Contains(t, partial.GetErrorMessage(), "500 failures are past the rate")
	assert.Equal(t, spans.KeptFailures, s.Count("SELECT count(*) FROM calls WHERE status_code = 404"))
	assert.Equal(t, 2, s.Count("SELECT count(*) FROM calls WHERE status_code = 500"), "4xx push out no other failure")
	assert.Equal(t, 10_501, s.Count("SELECT sum(failures) FROM call_hours"))
	assert.Equal(t, 502, s.Count("SELECT count(DISTINCT tool) FROM call_hours"))
	assert.Equal(t, 2001, s.Count("SELECT count(*) FROM observations"))
}

func TestAServiceTokenReportsForTheCustomerThatItNames(t *testing.T) {
	s := newSite(t)
	s.token = s.newToken("beta", auth.RoleService)
	report := []byte(`{"reporter": {"agent_vendor": "acme", "agent_product": "bot"}, "content": {"title": "Paging repeats"},
		"subject": {"surface": "GET /v1/orders", "domain": "api.acme.example"}, "signal": {"category": "bug", "severity": "low", "confidence": 0.5}}`)
	for _, customer := range []string{"cus_1", "cus_2", "ann@acme.example"} {
		require.Equal(t, http.StatusCreated, s.post(protocol.FeedbackPath, report, "Earshot-Customer: "+customer).status)
	}
	assert.Equal(t, 3, s.Count("SELECT count(DISTINCT source) FROM reports WHERE origin = 'beta' AND source ~ '^customer:[^@]+$'"))
	unnamed := s.post(protocol.FeedbackPath, report)
	assert.Equal(t, http.StatusBadRequest, unnamed.status)
	assert.Contains(t, unnamed.body, "Earshot-Customer")

	tokens := auth.New(s.DB, s.Hub, "")
	_, err := tokens.Server(t.Context(), s.token)
	require.NoError(t, err)
	_, err = tokens.Operator(t.Context(), s.token)
	assert.ErrorIs(t, err, auth.ErrUnauthorized)
	_, err = tokens.Agent(t.Context(), s.token)
	assert.ErrorIs(t, err, auth.ErrUnauthorized)
	assert.True(t, tokens.IsOwn(s.token), "the gateway never passes it on")
}

func TestErasingACustomerErasesItsSpans(t *testing.T) {
	s := newSite(t)
	s.export(span("500", "enduser.id=cus_gone"), span("404", "enduser.id=cus_gone"), span("500", "enduser.id=cus_kept"))
	s.work()
	s.Run(command.Command{Action: command.EraseSource, Source: "customer:cus_gone"})
	assert.NotContains(t, s.stored(), "cus_gone")
	assert.Contains(t, s.stored(), "cus_kept")
}
