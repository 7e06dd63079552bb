// Package webhooktest is an endpoint that verifies what it receives with the Standard Webhooks library.
package webhooktest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"earshot/integrations/faulttest"
	"earshot/integrations/webhook"
	"earshot/internal/domain"
)

const (
	// Secret is the one that the endpoint expects.
	Secret = "whsec_dGhlIHN0YW5kLWluJ3Mgc2lnbmluZyBzZWNyZXQu"
	// Token is in the endpoint's path, as it is in many services' URLs.
	Token = "k7Qw2ZrT9xLm4VbN"
)

// Request is one whose signature was right.
type Request struct {
	// WebhookID is the header's.
	WebhookID string
	Body      string
	webhook.Event
}

// Server is safe for concurrent use.
type Server struct {
	faulttest.Injector
	// URL is the endpoint's whole address.
	URL string

	server   *httptest.Server
	mu       sync.Mutex
	requests []Request
}

// New starts a server on loopback.
func New() *Server {
	s := &Server{}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /hooks/"+Token, s.receive)
	s.server = httptest.NewServer(s.Wrap(mux))
	s.URL = s.server.URL + "/hooks/" + Token
	return s
}

// Close stops the server.
func (s *Server) Close() { s.server.Close() }

func (s *Server) receive(w http.ResponseWriter, r *http.Request) {
	body, readErr := io.ReadAll(r.Body)
	verifier, err := standardwebhooks.NewWebhook(Secret)
	if readErr != nil || err != nil || verifier.Verify(body, r.Header) != nil {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	request := Request{WebhookID: r.Header.Get(standardwebhooks.HeaderWebhookID), Body: string(body)}
	if json.Unmarshal(body, &request.Event) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	w.WriteHeader(http.StatusNoContent)
}

// Requests returns all that arrived, repeats included, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Topics returns a problem's events as a receiver that skips a repeated id sees them.
func (s *Server) Topics(problemID string) (topics []domain.Topic) {
	seen := map[string]bool{}
	for _, request := range s.Requests() {
		if request.Data.Problem.ID == problemID && !seen[request.WebhookID] {
			seen[request.WebhookID] = true
			topics = append(topics, request.Type)
		}
	}
	return topics
}
