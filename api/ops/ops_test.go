package ops_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/require"

	"earshot/api"
	"earshot/api/ops"
	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/operator/command/commandtest"
	"earshot/internal/operator/doctor"
)

const rootToken = "root-token"

func init() { openapi3filter.RegisterBodyDecoder("text/markdown", openapi3filter.PlainBodyDecoder) }

// front is the API of an installation, with the description that it serves.
type front struct {
	*commandtest.Installation
	echo *echo.Echo
	doc  *openapi3.T
}

func open(t *testing.T) *front {
	t.Helper()
	t.Parallel()
	d := commandtest.New(t)
	f := &front{Installation: d, echo: api.New(d.DB.Pool.Ping)}
	(&ops.API{
		Auth: auth.New(d.DB, d.Hub, rootToken), Queries: d.Queries, Commands: d.Commands, Doctor: &doctor.Service{DB: d.DB, Config: d.Config},
	}).Register(f.echo)
	var err error
	f.doc, err = openapi3.NewLoader().LoadFromData(f.call(t, rootToken, "GET /openapi.json", "").Body.Bytes())
	require.NoError(t, err)
	require.NoError(t, f.doc.Validate(t.Context()))
	return f
}

// call sends "METHOD /path", and holds the answer against the description.
func (f *front) call(t *testing.T, token, target, body string) *httptest.ResponseRecorder {
	t.Helper()
	method, path, _ := strings.Cut(target, " ")
	request := httptest.NewRequestWithContext(t.Context(), method, domain.OperatorAPIPath+path, strings.NewReader(body))
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	answer := httptest.NewRecorder()
	f.echo.ServeHTTP(answer, request)

	matched := f.echo.NewContext(nil, nil)
	f.echo.Router().Find(method, request.URL.Path, matched)
	template := strings.ReplaceAll(strings.TrimPrefix(matched.Path(), domain.OperatorAPIPath), ":id", "{id}")
	if f.doc == nil || template == "/openapi.json" || strings.HasSuffix(template, "*") {
		return answer
	}
	item := f.doc.Paths.Value(template)
	require.NotNil(t, item, "%s is not described", template)
	input := &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{
			Request: request, Route: &routers.Route{Spec: f.doc, PathItem: item, Operation: item.GetOperation(method)},
		},
		Status: answer.Code, Header: answer.Header(),
	}
	require.NoError(t, openapi3filter.ValidateResponse(t.Context(), input.SetBodyBytes(answer.Body.Bytes())), target)
	return answer
}

func decode[T any](t *testing.T, answer *httptest.ResponseRecorder) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal(answer.Body.Bytes(), &value))
	return value
}

func TestAnswersHaveTheFieldsThatClientsRelyOn(t *testing.T) {
	f := open(t)
	seen := commandtest.Bug("refunds")
	seen.Gateway = &domain.GatewayRecord{Outcome: domain.OutcomeHTTPError, StatusCode: new(503), LatencyMS: 12}
	first, problem := f.File(seen)
	second, _ := f.File(seen)
	waiting := f.Submit(commandtest.Bug("orders"))
	data := func(target string) map[string]json.RawMessage {
		return decode[struct{ Data map[string]json.RawMessage }](t, f.call(t, rootToken, target, "")).Data
	}

	for target, fields := range map[string]map[string]string{
		"GET /reports/" + second: {
			"id": `"` + second + `"`, "workspace": `"acme"`, "status": `"open"`, "critical": "true", "critical_basis": `"verified"`,
			"blame": `"api"`, "problem_id": `"` + problem + `"`, "similar": `[{"problem_id":"` + problem + `","score":1}]`,
		},
		"GET /reports/" + waiting:  {"problem_id": "null", "gateway": "null", "similar": "[]", "critical": "false"},
		"GET /problems/" + problem: {"report_count": "2", "route": `"refunds"`, "owners": "[]", "issue_url": "null", "first_report_id": `"` + first + `"`},
		"GET /status":              {"backlog": "1", "deliveries_failed": "0", "paused": "false"},
	} {
		got := data(target)
		for name, want := range fields {
			require.JSONEq(t, want, string(got[name]), "%s: %s", target, name)
		}
	}
	require.Contains(t, string(data("GET /reports/" + first)["gateway"]), `"status_code":503,"latency_ms":12`)
	require.JSONEq(t, `{"data": [], "next_cursor": null}`, f.call(t, rootToken, "GET /problems?status=resolved", "").Body.String())
}

func TestARequestForEvidenceThatNoWorkflowAppliesIsAccepted(t *testing.T) {
	f := open(t)
	report, _ := f.File(commandtest.Bug("orders"))
	answer := f.call(t, rootToken, "POST /reports/"+report+"/request-evidence", `{"message": "Send logs", "types": ["log_excerpt"]}`)
	require.Equal(t, http.StatusAccepted, answer.Code)
	require.True(t, decode[struct{ Data command.Result }](t, answer).Data.Pending)
}

func TestBadRequestsNameTheirFault(t *testing.T) {
	f := open(t)
	_, problem := f.File(commandtest.Bug("orders"))
	post := "POST /problems/" + problem
	for _, c := range []struct {
		target, body string
		status       int
		message      string
	}{
		{post + "/resolve", `{"next_relase": true}`, 400, `unknown field "next_relase"`},
		{post + "/resolve", `{"next_release": "soon"}`, 400, "next_release: expected true or false, not string"},
		{post + "/resolve", `[]`, 400, "one JSON object"},
		{post + "/workaround", `{}`, 400, "text: is required"},
		{post + "/workaround", `{"text": "` + strings.Repeat("x", 70_000) + `"}`, 413, ""},
		{post + "/request-evidence", `{"types": "log_excerpt"}`, 400, "types: expected an array of strings"},
		{"POST /bulk/problems/ignore", `{"ids": []}`, 400, "ids: give 1 to 500"},
		{"GET /problems?statu=open", "", 400, `unknown parameter "statu"`},
		{"GET /problems?cursor=x", "", 400, "cursor"},
		{"GET /reports?from=03/04/2026", "", 400, "from: write a date"},
		{"GET /reports/%00", "", 404, "no such report"},
		{post + "/accept", "\uFEFF{\"reason\": null}\r\n", 200, ""},
	} {
		answer := f.call(t, rootToken, c.target, c.body)
		require.Equal(t, c.status, answer.Code, "%s: %s", c.target, answer.Body)
		require.Contains(t, decode[struct{ Message string }](t, answer).Message, c.message)
	}
}

func TestATokenIsShownOnceAndStopsWorkingWhenRevoked(t *testing.T) {
	f := open(t)
	answer := f.call(t, rootToken, "POST /tokens", `{"name": "on call", "role": "Operator", "workspace": "acme"}`)
	require.Equal(t, "no-store", answer.Header().Get("Cache-Control"))
	token := decode[struct{ Data struct{ ID, Token string } }](t, answer).Data
	require.JSONEq(t, `{"data": {"name": "on call", "roles": {"acme": "operator"}}}`, f.call(t, token.Token, "GET /me", "").Body.String())
	for _, target := range []string{"GET /tokens", "GET /audit"} {
		listed := f.call(t, rootToken, target, "").Body.String()
		require.Contains(t, listed, token.ID)
		require.NotContains(t, listed, token.Token)
	}
	require.Zero(t, f.Count("SELECT count(*) FROM tokens t WHERE strpos(t::text || encode(hash, 'escape'), $1) > 0", token.Token))

	f.call(t, rootToken, "POST /tokens/"+token.ID+"/revoke", "")
	require.Equal(t, http.StatusUnauthorized, f.call(t, token.Token, "GET /me", "").Code)
}
