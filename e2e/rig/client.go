package rig

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"earshot/internal/intake/protocol"
)

// AdminToken is the admin token of every server that the rig starts.
const AdminToken = "rig-admin-token-0123456789abcdef"

var transport = &http.Transport{MaxIdleConnsPerHost: 128}

// Client calls one server. Its token goes to the operator API only.
type Client struct {
	URL   string
	Token string
	// Timeout is a minute if it is not set.
	Timeout time.Duration
}

// Reply is an answer, read whole.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Do sends a request. A body of bytes or a string goes as it is, and any other as JSON. Headers are names and values in turn.
func (c Client) Do(method, path string, body any, headers ...string) (Reply, error) {
	var data []byte
	switch body := body.(type) {
	case nil:
	case []byte:
		data = body
	case string:
		data = []byte(body)
	default:
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(body); err != nil {
			return Reply{}, fmt.Errorf("encode request: %w", err)
		}
		data = text.Bytes()
	}
	request, err := http.NewRequest(method, c.URL+path, bytes.NewReader(data))
	if err != nil {
		return Reply{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	if strings.HasPrefix(path, "/ops/") {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	for i := 0; i+1 < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	client := http.Client{Timeout: cmp.Or(c.Timeout, time.Minute), Transport: transport}
	response, err := client.Do(request)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	data, err = io.ReadAll(response.Body)
	return Reply{Status: response.StatusCode, Header: response.Header, Body: data}, err
}

// Report is the body of POST /api/v1/feedback.
type Report = protocol.Feedback

// Evidence is one piece of evidence, as an agent sends it.
type Evidence = protocol.Evidence

// Attachments is the body of POST /api/v1/feedback/{id}/attachments.
type Attachments struct {
	Evidence []Evidence `json:"evidence"`
}

// NewReport returns a report of a bug of medium severity.
func NewReport(surface, title, summary string, evidence ...Evidence) Report {
	var r Report
	r.Reporter.Vendor, r.Reporter.Product = "example", "test-agent"
	r.Subject.Surface, r.Subject.Domain = surface, "api.acme.example"
	r.Signal.Category, r.Signal.Severity, r.Signal.Confidence = "bug", "medium", 0.8
	r.Content.Title, r.Content.Summary, r.Evidence = title, summary, evidence
	return r
}

// Word returns the nth of a series of made-up words, for surfaces and faults that must not look alike.
func Word(n int) string {
	const consonants, vowels = "bdfgklmnprstvz", "aeiou"
	var word []byte
	for range 4 {
		word = append(word, consonants[n%len(consonants)], vowels[n/len(consonants)%len(vowels)])
		n /= len(consonants) * len(vowels)
	}
	return string(word)
}
