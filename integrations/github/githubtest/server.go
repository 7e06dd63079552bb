// Package githubtest is a stateful stand-in for GitHub's REST API, for tests and benchmarks.
// It enforces GitHub's limits and error shapes, injects faults, and plays the people who use the issues.
// Methods that play a person panic when told of a repository or issue that does not exist.
package githubtest

import (
	"encoding/json"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"
)

// The credentials that a new server accepts, and the accounts behind them.
const (
	Token    = "stand-in-github-token"
	Login    = "earshot-bot"
	AppID    = 4242
	AppLogin = appSlug + "[bot]"
	appSlug  = "earshot"
)

// Options configure a server. The zero value has no repositories, no lag and no rate limits.
type Options struct {
	// Repos are private, and Earshot can write to them.
	Repos  []string
	Limits Limits
	// ListLag is how long a new issue or comment is missing from lists.
	ListLag time.Duration
	// PageSize lowers the largest page from 100.
	PageSize int
	// TreeSize is where a recursive list of files is truncated.
	TreeSize int
	// Seed makes faults with a Chance repeatable.
	Seed uint64
}

// Server is one GitHub. Its methods are safe for concurrent use.
type Server struct {
	// URL is the API's base URL.
	URL string

	http    *httptest.Server
	closing chan struct{}
	once    sync.Once
	sending sync.WaitGroup

	mu         sync.Mutex
	options    Options
	random     *rand.Rand
	lastID     int64
	repos      map[string]*repo
	tokens     map[string]credential
	faults     []*Fault
	calls      []Call
	meter      meter
	webhook    webhook
	violations []string
}

// Call is one request that reached the server.
type Call struct {
	Op   Op
	Path string
	Body string
	// Status is 0 when the response was dropped.
	Status int
	At     time.Time
}

// New starts a server on loopback.
func New(o Options) *Server {
	s := &Server{
		options: o,
		closing: make(chan struct{}),
		random:  rand.New(rand.NewPCG(o.Seed, 0)),
		repos:   map[string]*repo{},
		tokens:  map[string]credential{Token: {login: Login}},
	}
	for _, name := range o.Repos {
		s.AddRepo(name)
	}
	s.http = httptest.NewUnstartedServer(s.routes())
	s.URL = "http://" + s.http.Listener.Addr().String()
	s.http.Start()
	return s
}

// Close stops the server, cutting short any delay. It may be called more than once.
func (s *Server) Close() {
	s.once.Do(func() { close(s.closing) })
	s.http.Close()
	s.sending.Wait()
}

// Calls returns the requests so far: all of them, or those of the given operations.
func (s *Server) Calls(ops ...Op) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.calls), func(c Call) bool { return len(ops) > 0 && !slices.Contains(ops, c.Op) })
}

// Violations describes each time that a client broke one of GitHub's limits or called while told to wait.
func (s *Server) Violations() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.violations)
}

func (s *Server) nextID() int64 {
	s.lastID++
	return 1000 + s.lastID
}

// now has GitHub's precision, whole seconds.
func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

// call is a request on its way through the server, which holds the lock while it is handled.
type call struct {
	*http.Request
	op    Op
	body  []byte
	login string
	repo  *repo
	issue *issue
	// emptyList is set by a fault.
	emptyList bool
}

// response is sent as JSON.
type response struct {
	status int
	header http.Header
	body   any
}

func answer(status int, body any) *response {
	return &response{status: status, header: http.Header{}, body: body}
}

func (r *response) with(name, value string) *response {
	r.header.Set(name, value)
	return r
}

type apiError struct {
	Message string       `json:"message"`
	Errors  []fieldError `json:"errors,omitempty"`
	Docs    string       `json:"documentation_url"`
}

type fieldError struct {
	Resource string `json:"resource"`
	Field    string `json:"field"`
	Code     string `json:"code"`
	Message  string `json:"message,omitempty"`
}

func refuse(status int, message string) *response {
	return answer(status, apiError{Message: message, Docs: "https://docs.github.com/rest"})
}

func notFound() *response { return refuse(http.StatusNotFound, "Not Found") }

func (s *Server) serve(op Op, handle func(*call) *response) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		arrived := time.Now()
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		c := &call{Request: r, op: op, body: body}
		fault := s.takeFault(op)
		s.pause(fault.Delay)
		resp := s.respond(c, fault, arrived, handle)
		s.pause(fault.DelayResponse)
		if fault.Drop {
			panic(http.ErrAbortHandler)
		}
		maps.Copy(w.Header(), resp.header)
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		w.WriteHeader(resp.status)
		if resp.body != nil {
			_ = json.NewEncoder(w).Encode(resp.body) // The client may have left.
		}
	}
}

func (s *Server) pause(d time.Duration) {
	select {
	case <-time.After(d):
	case <-s.closing:
	}
}

func (s *Server) respond(c *call, fault Fault, arrived time.Time, handle func(*call) *response) *response {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.emptyList = fault.EmptyList
	resp := s.throttle(c, arrived)
	if resp == nil && (fault.Status == 0 || fault.Act) {
		resp = s.dispatch(c, handle)
	}
	if fault.Status != 0 {
		resp = s.faultResponse(fault)
	}
	record := Call{Op: c.op, Path: c.URL.RequestURI(), Body: string(c.body), Status: resp.status, At: arrived}
	if fault.Drop {
		record.Status = 0
	}
	s.calls = append(s.calls, record)
	return resp
}

// dispatch runs the checks that all operations share, in GitHub's order, and then the handler.
func (s *Server) dispatch(c *call, handle func(*call) *response) *response {
	for _, step := range []func(*call) *response{s.authenticate, s.findRepo, s.findIssue} {
		if resp := step(c); resp != nil {
			return resp
		}
	}
	return conditional(c, handle(c))
}

func fold(name string) string { return strings.ToLower(name) }
