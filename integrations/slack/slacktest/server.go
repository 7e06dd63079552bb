// Package slacktest is a stateful stand-in for Slack. It enforces Slack's documented limits and error
// shapes, injects faults, and clicks buttons as a person would.
package slacktest

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
)

// The app's credentials and identity.
const (
	BotToken      = "xoxb-stand-in"
	AppToken      = "xapp-stand-in"
	SigningSecret = "stand-in-signing-secret"
	TeamID        = "T0HOME"
	BotID         = "B0EARSHOT"
	BotUserID     = "U0EARSHOT"
)

// The methods that the stand-in serves.
const (
	AuthTest        = "auth.test"
	PostMessage     = "chat.postMessage"
	PostEphemeral   = "chat.postEphemeral"
	Update          = "chat.update"
	Delete          = "chat.delete"
	History         = "conversations.history"
	Replies         = "conversations.replies"
	ChannelInfo     = "conversations.info"
	UserChannels    = "users.conversations"
	UserInfo        = "users.info"
	OpenView        = "views.open"
	OpenConnections = "apps.connections.open"
)

// Options configure a stand-in. With the zero value, the bot has every scope that it needs, is in any
// channel that is named to it, and is never rate limited.
type Options struct {
	Scopes []string
	// OnlyKnownChannels makes a channel exist only once SetChannel has added it.
	OnlyKnownChannels bool
	Limits            Limits
	// HistoryLag hides a new message from history and replies for that long.
	HistoryLag time.Duration
	// PageSize caps a page of any list, below what the caller asks for.
	PageSize int
	// TriggerLifetime is 3 seconds when zero.
	TriggerLifetime time.Duration
	// Seed decides which calls a Fault with a Chance hits.
	Seed uint64
}

// Server is a running stand-in. It is safe for concurrent use.
type Server struct {
	// URL is the base of the Web API, for EARSHOT_SLACK_API_URL.
	URL string

	http    *httptest.Server
	closing chan struct{}
	once    sync.Once

	mu         sync.Mutex
	options    Options
	random     *rand.Rand
	channels   []*Channel
	users      map[string]User
	messages   []*Message
	byTS       map[string]*Message
	ephemerals []Ephemeral
	views      []View
	triggers   map[string]*trigger
	faults     []*Fault
	buckets    map[string]*bucket
	calls      []Call
	violations []string
	lastStamp  int64
	requestURL string
	sockets    []*socket
	acks       map[string]chan json.RawMessage
}

// Call is one request to the Web API, whatever came of it.
type Call struct {
	Method, Channel string
	At              time.Time
}

// New starts a stand-in on loopback. Close it when done.
func New(options Options) *Server {
	if options.Scopes == nil {
		options.Scopes = []string{"chat:write", "channels:history", "channels:read", "groups:history", "groups:read", "users:read"}
	}
	s := &Server{
		options: options, closing: make(chan struct{}), random: rand.New(rand.NewPCG(options.Seed, 0)),
		users: map[string]User{}, byTS: map[string]*Message{}, triggers: map[string]*trigger{},
		buckets: map[string]*bucket{}, acks: map[string]chan json.RawMessage{},
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/api/{method}", s.serveAPI)
	mux.HandleFunc("/socket", s.serveSocket)
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL + "/api/"
	return s
}

// Close stops the server, cutting short any delayed answer.
func (s *Server) Close() {
	s.once.Do(func() {
		close(s.closing)
		s.DropSockets()
		s.http.Close()
	})
}

// Configure changes the options of a running server, such as its scopes or lag.
func (s *Server) Configure(change func(*Options)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.options)
}

// Calls lists the requests to a method, or all of them for "".
func (s *Server) Calls(method string) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.calls), func(c Call) bool { return method != "" && c.Method != method })
}

// Violations describes each time that the caller broke one of Slack's limits. Injected faults are not among them.
func (s *Server) Violations() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.violations)
}

// answer is the body of a response, whose shape differs by method.
type answer map[string]any

func refuse(code string) answer { return answer{"ok": false, "error": code} }

// violate refuses a request that no correct caller would make.
func (s *Server) violate(r request, code, detail string) answer {
	s.violations = append(s.violations, r.method+": "+code+": "+detail)
	return refuse(code)
}

var methods = map[string]func(*Server, request) answer{
	AuthTest: (*Server).authTest, PostMessage: (*Server).postMessage, PostEphemeral: (*Server).postEphemeral,
	Update: (*Server).update, Delete: (*Server).delete, History: (*Server).history, Replies: (*Server).replies,
	ChannelInfo: (*Server).channelInfo, UserChannels: (*Server).userChannels, UserInfo: (*Server).userInfo,
	OpenView: (*Server).openView, OpenConnections: (*Server).openConnection,
}

func (s *Server) serveAPI(w http.ResponseWriter, hr *http.Request) {
	r, err := readRequest(hr)
	if err != nil {
		respond(w, http.StatusOK, refuse("invalid_form_data"))
		return
	}
	fault := s.admit(r)
	if !s.pause(fault.Delay) {
		return
	}
	var result answer
	if fault.Act || !fault.fails() {
		result = s.dispatch(w.Header(), r)
	}
	if s.pause(fault.Stall) {
		fault.respond(w, result)
	}
}

// pause reports false if the server closed meanwhile.
func (s *Server) pause(d time.Duration) bool {
	if d == 0 {
		return true
	}
	select {
	case <-time.After(d):
		return true
	case <-s.closing:
		return false
	}
}

func (s *Server) dispatch(header http.Header, r request) answer {
	s.mu.Lock()
	defer s.mu.Unlock()
	handle, token := methods[r.method], BotToken
	if r.method == OpenConnections {
		token = AppToken
	}
	switch {
	case handle == nil:
		return s.violate(r, "unknown_method", "not served by the stand-in")
	case r.token == "":
		return refuse("not_authed")
	case r.token != BotToken && r.token != AppToken:
		return refuse("invalid_auth")
	case r.token != token:
		return refuse("not_allowed_token_type")
	}
	header.Set("X-OAuth-Scopes", strings.Join(s.options.Scopes, ","))
	result := handle(s, r)
	result["ok"] = result["error"] == nil
	return result
}

// lacks returns the refusal for a scope that the bot was not granted, or nil.
func (s *Server) lacks(scope string) answer {
	if slices.Contains(s.options.Scopes, scope) {
		return nil
	}
	return answer{"error": "missing_scope", "needed": scope, "provided": strings.Join(s.options.Scopes, ",")}
}

func (s *Server) authTest(request) answer {
	return answer{"url": s.http.URL, "team": "Stand-in", "team_id": TeamID, "user": "earshot", "user_id": BotUserID, "bot_id": BotID}
}

func respond(w http.ResponseWriter, status int, body answer) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // A caller that hung up has nothing to be told.
}

// request is a call's arguments. Slack takes them as a form or as JSON; nested values stay JSON either way.
type request struct {
	method, token string
	args          map[string]string
}

func readRequest(hr *http.Request) (request, error) {
	r := request{method: path.Base(hr.URL.Path), args: map[string]string{}}
	if err := hr.ParseForm(); err != nil {
		return r, err
	}
	for name := range hr.Form {
		r.args[name] = hr.Form.Get(name)
	}
	r.token = cmp.Or(strings.TrimPrefix(hr.Header.Get("Authorization"), "Bearer "), hr.PostForm.Get("token"))
	if !strings.HasPrefix(hr.Header.Get("Content-Type"), "application/json") || hr.ContentLength == 0 {
		return r, nil
	}
	var fields map[string]json.RawMessage
	err := json.NewDecoder(hr.Body).Decode(&fields)
	for name, raw := range fields {
		var text string
		if json.Unmarshal(raw, &text) != nil {
			text = string(raw)
		}
		r.args[name] = text
	}
	return r, err
}

func (r request) flag(name string) bool { return r.args[name] == "true" || r.args[name] == "1" }
