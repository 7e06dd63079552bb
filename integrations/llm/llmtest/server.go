// Package llmtest is a stand-in for an endpoint that is compatible with OpenAI's chat completions.
package llmtest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"

	"earshot/internal/domain"
)

// The only key and model that the server accepts.
const (
	APIKey = "llm-test-key"
	Model  = "stand-in"
)

// Behaviour is how the server treats a request. The zero value finds no duplicate and nothing critical.
type Behaviour struct {
	Answer func(domain.Question) domain.Answer
	// Content, if set, is said in place of an answer.
	Content string
	// Status, if set, fails the request.
	Status     int
	RetryAfter string
	// Hang holds the request until its client gives up.
	Hang bool
	// NoSchemas refuses a response_format, as some endpoints do.
	NoSchemas bool
}

// Server keeps the questions that it was asked.
type Server struct {
	// URL is the base URL.
	URL string

	http      *httptest.Server
	mu        sync.Mutex
	behaviour Behaviour
	questions []domain.Question
}

// Start listens on loopback.
func Start() *Server {
	s := &Server{}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.complete)
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL + "/v1"
	return s
}

// Close stops the server.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// Behave changes how later requests are treated.
func (s *Server) Behave(b Behaviour) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.behaviour = b
}

// Questions lists what has been asked, oldest first.
func (s *Server) Questions() []domain.Question {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.questions)
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

func (s *Server) complete(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model          string          `json:"model"`
		Messages       []message       `json:"messages"`
		ResponseFormat json.RawMessage `json:"response_format"`
	}
	var question domain.Question
	switch {
	case r.Header.Get("Authorization") != "Bearer "+APIKey:
		fail(w, http.StatusUnauthorized, "Incorrect API key provided: "+r.Header.Get("Authorization"))
		return
	case json.NewDecoder(r.Body).Decode(&request) != nil || len(request.Messages) != 2 ||
		request.Messages[0].Role != "system" || json.Unmarshal([]byte(request.Messages[1].Content), &question) != nil:
		fail(w, http.StatusBadRequest, "Expected instructions, then a question in JSON")
		return
	case request.Model != Model:
		fail(w, http.StatusNotFound, "The model does not exist")
		return
	}
	s.mu.Lock()
	b := s.behaviour
	s.questions = append(s.questions, question)
	s.mu.Unlock()
	switch {
	case b.Hang:
		<-r.Context().Done()
	case b.Status != 0:
		w.Header().Set("Retry-After", b.RetryAfter)
		fail(w, b.Status, "Could not process: "+request.Messages[1].Content)
	case b.NoSchemas && request.ResponseFormat != nil:
		fail(w, http.StatusBadRequest, "This response_format type is unavailable")
	default:
		reply(w, b.content(question), len(request.Messages[0].Content)+len(request.Messages[1].Content))
	}
}

func (b Behaviour) content(question domain.Question) string {
	if b.Content != "" {
		return b.Content
	}
	var answer domain.Answer
	if b.Answer != nil {
		answer = b.Answer(question)
	}
	answer.SameAs = append([]string{}, answer.SameAs...)
	content, _ := json.Marshal(answer)
	return string(content)
}

func reply(w http.ResponseWriter, content string, promptBytes int) {
	const bytesPerToken = 4
	write(w, http.StatusOK, map[string]any{
		"object":  "chat.completion",
		"model":   Model,
		"choices": []any{map[string]any{"message": message{"assistant", content}, "finish_reason": "stop"}},
		"usage":   map[string]int{"prompt_tokens": promptBytes / bytesPerToken, "completion_tokens": len(content) / bytesPerToken},
	})
}

func fail(w http.ResponseWriter, status int, text string) {
	write(w, status, map[string]any{"error": map[string]string{"message": text, "type": "invalid_request_error"}})
}

func write(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
