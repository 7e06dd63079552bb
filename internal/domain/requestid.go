package domain

import (
	"regexp"
	"slices"
	"strings"
)

const (
	maxRequestIDs = 5
	// requestIDWindow is how far past a keyword its label and the id can reach, in bytes.
	requestIDWindow = 192
	// maxKeywords bounds the work on a text that repeats one keyword.
	maxKeywords = 200
)

var requestIDKeywords = []string{"req", "trace", "correlation", "cf-ray"}

// requestID matches an id after its label, as in a header, JSON, XML or a sentence, or one that has the prefix req_.
var requestID = regexp.MustCompile(`(?i)^(?:(?:(?:request|req|trace|correlation)[-_ .]?id|traceparent|cf-ray)\b` +
	`(?:[\s"'\x60\\:=#>(*]|\bis\b|\bwas\b){1,12}([a-z0-9][\w.:=/+-]{2,126}[a-z0-9])|(req[_-][a-z0-9][\w-]{2,100}[a-z0-9]))`)

// Texts returns what the agent wrote of the call that it made.
func (s Submission) Texts() []string {
	texts := []string{s.Title, s.Summary, s.Hypothesis}
	if s.Tool != nil {
		texts = append(texts, s.Tool.Actual)
	}
	for _, e := range s.Evidence {
		texts = append(texts, e.Content)
	}
	return texts
}

// RequestIDs returns the first few request, trace and correlation ids that the agent quoted.
func (s Submission) RequestIDs() (ids []string) {
	for _, text := range s.Texts() {
		lower := lowerASCII(text)
		for _, keyword := range requestIDKeywords {
			ids = appendRequestIDs(ids, text, lower, keyword)
		}
	}
	return ids
}

// appendRequestIDs tries the pattern only where the keyword stands, since triage runs it on every report.
func appendRequestIDs(ids []string, text, lower, keyword string) []string {
	for at, tries := 0, 0; len(ids) < maxRequestIDs && tries < maxKeywords; tries++ {
		found := strings.Index(lower[at:], keyword)
		if found < 0 {
			break
		}
		at += found
		m := requestID.FindStringSubmatch(text[at:min(at+requestIDWindow, len(text))])
		if m == nil {
			at += len(keyword)
			continue
		}
		at += len(m[0])
		if id := m[1] + m[2]; isRequestID(id) && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// isRequestID tells an id from a word, as in "the request id is missing" or req_body, and from one of Earshot's own.
func isRequestID(id string) bool {
	tail := id[strings.IndexAny(id, "_-")+1:]
	random := strings.ContainsAny(id, "0123456789") ||
		len(tail) >= 12 && tail[1:] != strings.ToLower(tail[1:]) && tail != strings.ToUpper(tail)
	return random && HideCapabilities(id) == id
}

// lowerASCII keeps every byte in its place, which strings.ToLower does not.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] = b + 'a' - 'A'
		}
	}
	return string(lower)
}

// Request is one call of a problem, as the API's own logs and traces know it. An agent may have chosen its ids.
type Request struct {
	// ID is the request id or, for a call that has none, the trace id.
	ID      string `json:"id"`
	TraceID string `json:"trace_id,omitempty"`
	// URL is the call's page in the team's logs, if the config file has a link.
	URL string `json:"url,omitempty"`
}
