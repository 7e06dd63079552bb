// Package pagerdutytest is a stand-in for PagerDuty's Events API v2, with its published limits and errors.
package pagerdutytest

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"earshot/integrations/faulttest"
)

// RoutingKey and OtherKey are the keys of the stand-in's two services.
const (
	RoutingKey = "0a1b2c3d4e5f60718293a4b5c6d7e8f9"
	OtherKey   = "f9e8d7c6b5a40392817f6e5d4c3b2a10"
)

const (
	maxBody, maxSummary, maxDedupKey = 512 << 10, 1024, 255
	// perMinute is for each routing key, over the last sixty seconds.
	perMinute = 120
)

// State is how an alert stands.
type State string

// The states.
const (
	Triggered    State = "triggered"
	Acknowledged State = "acknowledged"
	Resolved     State = "resolved"
)

// Event is one that the stand-in accepted.
type Event struct {
	RoutingKey string `json:"routing_key"`
	Action     string `json:"event_action"`
	DedupKey   string `json:"dedup_key"`
	ClientURL  string `json:"client_url"`
	Payload    struct {
		Summary, Source, Severity string
		Details                   json.RawMessage `json:"custom_details"`
	}
	At time.Time `json:"-"`
}

// Alert is one page of on-call, with the trigger that opened it.
type Alert struct {
	Event
	State State
}

// Server is safe for concurrent use.
type Server struct {
	*httptest.Server
	faulttest.Injector

	mu        sync.Mutex
	events    []Event
	alerts    []Alert
	throttled int
}

// New starts a server on loopback. Its URL is the value for EARSHOT_PAGERDUTY_API_URL.
func New() *Server {
	s := &Server{}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v2/enqueue", s.enqueue)
	s.Server = httptest.NewServer(s.Wrap(mux))
	return s
}

// Events returns what was accepted, oldest first.
func (s *Server) Events() []Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.events)
}

// Alerts returns every alert, oldest first. A problem's have its id as their dedup key.
func (s *Server) Alerts() []Alert {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.alerts)
}

// States returns the state of each alert that has had the dedup key, oldest first.
func (s *Server) States(dedupKey string) (states []State) {
	for _, alert := range s.Alerts() {
		if alert.DedupKey == dedupKey {
			states = append(states, alert.State)
		}
	}
	return states
}

// Throttled counts the events that were refused for passing the rate limit.
func (s *Server) Throttled() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.throttled
}

type answer struct {
	Status   string   `json:"status"`
	Message  string   `json:"message"`
	DedupKey string   `json:"dedup_key,omitempty"`
	Errors   []string `json:"errors,omitempty"`
}

func reply(w http.ResponseWriter, status int, body answer) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The client may have gone.
}

func (s *Server) enqueue(w http.ResponseWriter, r *http.Request) {
	event := Event{At: time.Now()}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	fault := "The body is too large, or is not JSON"
	if err == nil && json.Unmarshal(body, &event) == nil {
		fault = event.fault()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case fault != "":
		reply(w, http.StatusBadRequest, answer{
			Status: "invalid event", Message: "Event object is invalid", Errors: []string{fault},
		})
	case event.RoutingKey != RoutingKey && event.RoutingKey != OtherKey:
		http.Error(w, "Invalid routing key", http.StatusBadRequest)
	case s.isOverLimit(event):
		s.throttled++
		reply(w, http.StatusTooManyRequests, answer{Status: "throttle exceeded", Message: "Request Limit Exceeded"})
	default:
		if event.DedupKey == "" {
			event.DedupKey = rand.Text()
		}
		s.apply(event)
		reply(w, http.StatusAccepted, answer{Status: "success", Message: "Event processed", DedupKey: event.DedupKey})
	}
}

func (e *Event) fault() string {
	p := &e.Payload
	switch {
	case len(e.RoutingKey) != len(RoutingKey):
		return "'routing_key' must have 32 characters"
	case len(e.DedupKey) > maxDedupKey:
		return "'dedup_key' is too long"
	case e.Action == "acknowledge" || e.Action == "resolve":
		if e.DedupKey == "" {
			return "'dedup_key' is missing"
		}
	case e.Action != "trigger":
		return "'event_action' is invalid"
	case p.Summary == "" || utf8.RuneCountInString(p.Summary) > maxSummary:
		return "'payload.summary' is missing or too long"
	case p.Source == "":
		return "'payload.source' is missing"
	case !slices.Contains([]string{"critical", "error", "warning", "info"}, p.Severity):
		return "'payload.severity' is invalid"
	}
	return ""
}

func (s *Server) isOverLimit(event Event) bool {
	recent := 0
	for _, earlier := range s.events {
		if earlier.RoutingKey == event.RoutingKey && event.At.Sub(earlier.At) < time.Minute {
			recent++
		}
	}
	return recent >= perMinute
}

// apply drops an acknowledgement or a resolution that finds no open alert under the same routing key.
func (s *Server) apply(event Event) {
	s.events = append(s.events, event)
	open := slices.IndexFunc(s.alerts, func(a Alert) bool {
		return a.State != Resolved && a.DedupKey == event.DedupKey && a.RoutingKey == event.RoutingKey
	})
	switch {
	case open < 0 && event.Action == "trigger":
		s.alerts = append(s.alerts, Alert{event, Triggered})
	case open >= 0 && event.Action == "acknowledge":
		s.alerts[open].State = Acknowledged
	case open >= 0 && event.Action == "resolve":
		s.alerts[open].State = Resolved
	}
}
