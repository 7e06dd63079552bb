package agent

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/require"

	"earshot/api"
	"earshot/internal/auth"
	"earshot/internal/config"
	"earshot/internal/intake"
	"earshot/internal/store"
	"earshot/internal/store/notify"
	"earshot/internal/store/pgtest"
)

const (
	report = `{"reporter": {"agent_vendor": "acme", "agent_product": "bot"}, "subject": {"surface": "GET /v1/orders", "domain": "api.acme.example"},
		"signal": {"category": "bug", "severity": "low", "confidence": 0.5}, "content": {"title": "Paging repeats"}}`
	observation = `{"surface": "GET /v1/orders", "domain": "api.acme.example", "agent_vendor": "acme", "agent_product": "bot"}`
	attachment  = `{"evidence": [{"type": "log_excerpt", "content": {"page\u0000": 2}}]}`
)

type server struct {
	t           testing.TB
	db          *store.DB
	echo        *echo.Echo
	intake      *intake.Service
	description *openapi3.T
	router      routers.Router
}

func setup(t testing.TB, cfg *config.Config) *server {
	t.Helper()
	db, err := store.Open(t.Context(), pgtest.URL(t))
	require.NoError(t, err)
	hub, live := notify.NewHub(db.Pool), config.NewLive(cfg)
	var running sync.WaitGroup
	running.Go(func() { hub.Run(t.Context()) })
	t.Cleanup(func() {
		running.Wait()
		db.Close()
	})
	s := &server{t: t, db: db, echo: api.New(db.Pool.Ping), intake: intake.New(db, live, hub)}
	Register(s.echo, s.intake, auth.New(db, hub, ""), live, db)

	s.description, err = openapi3.NewLoader().LoadFromData(s.serve(newRequest("GET /openapi.json", "")).Body.Bytes())
	require.NoError(t, err)
	require.NoError(t, s.description.Validate(t.Context()))
	s.description.Servers = nil
	s.router, err = legacy.NewRouter(s.description)
	require.NoError(t, err)
	return s
}

// newRequest takes a line such as "GET /path", and headers as "Name: value".
func newRequest(line, body string, headers ...string) *http.Request {
	method, target, _ := strings.Cut(line, " ")
	r := httptest.NewRequestWithContext(context.Background(), method, target, strings.NewReader(body))
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Set(name, value)
	}
	return r
}

func (s *server) serve(r *http.Request) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	s.echo.ServeHTTP(response, r)
	return response
}

type answer struct {
	header http.Header
	body   any
}

// at returns the member at a path such as "receipt.id", or nil.
func (a answer) at(path string) any {
	value := a.body
	for name := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		value = object[name]
	}
	return value
}

func (a answer) text(path string) string {
	text, _ := a.at(path).(string)
	return text
}

// expect sends a request, and holds the response against the status and the served OpenAPI description.
func (s *server) expect(status int, line, body string, headers ...string) answer {
	s.t.Helper()
	r := newRequest(line, body, headers...)
	response := s.serve(r)
	require.Equal(s.t, status, response.Code, response.Body.String())
	require.Equal(s.t, "*", response.Header().Get("Access-Control-Allow-Origin"))
	route, params, err := s.router.FindRoute(r)
	require.NoError(s.t, err)
	require.NoError(s.t, openapi3filter.ValidateResponse(s.t.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: r, PathParams: params, Route: route},
		Status:                 status, Header: response.Header(), Body: io.NopCloser(strings.NewReader(response.Body.String())),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	}))
	a := answer{header: response.Header()}
	if status != http.StatusNotModified {
		require.NoError(s.t, json.Unmarshal(response.Body.Bytes(), &a.body))
	}
	return a
}

func (s *server) exec(sql string, args ...any) {
	s.t.Helper()
	_, err := s.db.Pool.Exec(s.t.Context(), sql, args...)
	require.NoError(s.t, err)
}
