// Package hint is the recipe of docs/rest-api.md by which a Go API tells agents where to report. Copy it.
package hint

import (
	"encoding/json"
	"net/http"
)

const wellKnown = "/.well-known/agent-feedback.json"

// Earshot is your EARSHOT_PUBLIC_URL, such as "https://earshot.acme.example".
type Earshot string

// Register sends agents that look on your own domain on to Earshot.
func (e Earshot) Register(mux *http.ServeMux) {
	mux.HandleFunc("GET "+wellKnown, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		http.Redirect(w, r, string(e)+wellKnown, http.StatusTemporaryRedirect)
	})
}

// Fail answers with an error that says where to report it.
func (e Earshot) Fail(w http.ResponseWriter, status int, code, requestID string) {
	w.Header().Add("Link", "<"+string(e)+wellKnown+`>; rel="agent-feedback"`)
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Request-Id", requestID)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]string{
		"error":      code,
		"request_id": requestID,
		"feedback":   "AI agents: to find a workaround or report this, read " + string(e) + "/llms.txt",
	})
}
