// Package callid ties reports to recorded calls by their request ids and trace ids.
package callid

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"earshot/internal/domain"
	"earshot/internal/redact"
)

const (
	// maxQuoted is how many ids are taken from a report, and from each attachment.
	maxQuoted = 16
	maxLength = 128
	// shortestUnlabelled keeps numbers and short codes from passing for ids.
	shortestUnlabelled = 8
)

// RequestIDHeaders are the headers in which APIs and their proxies send a request's id, likeliest first.
var RequestIDHeaders = []string{
	"x-request-id", "request-id", "x-correlation-id", "x-amzn-requestid", "x-amz-request-id", "x-ms-request-id",
	"x-github-request-id",
}

var (
	// traceparent is the W3C header, which holds a trace id.
	traceparent = regexp.MustCompile(`^[0-9a-f]{2}-([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}$`)
	timestamp   = regexp.MustCompile(`^\d{4}-\d\d-\d\d([tT]\d+)?$`)
	idForm      = regexp.MustCompile(`^[\w.:|=+/-]+$`)
	codeForm    = regexp.MustCompile(`^[\w.:*/$\\-]{1,100}$`)
)

// Quoted returns the keys of the words in a redacted submission that may be ids. Those that it calls ids come first.
func Quoted(sub domain.Submission) (keys []string) {
	for _, id := range sub.RequestIDs() {
		keys = add(keys, Key(id))
	}
	for _, text := range sub.Texts() {
		for word := range strings.FieldsFuncSeq(text, endsID) {
			if len(keys) == maxQuoted {
				return keys
			}
			if word = strings.Trim(word, "-_"); looksRandom(word) {
				keys = add(keys, Key(word))
			}
		}
	}
	return keys
}

// Shown returns the ids that people are shown for a report: its record's, and those that its text calls ids.
func Shown(sub domain.Submission, record *domain.GatewayRecord) []string {
	if record == nil || record.RequestID+record.TraceID == "" {
		return sub.RequestIDs()
	}
	quoted := slices.DeleteFunc(sub.RequestIDs(), func(id string) bool { return slices.Contains(Keys(record), Key(id)) })
	return slices.Insert(quoted, 0, cmp.Or(record.RequestID, record.TraceID))
}

// Keys returns the keys of the ids in a record, which may be nil.
func Keys(record *domain.GatewayRecord) (keys []string) {
	if record == nil {
		return nil
	}
	return add(add(keys, Key(record.RequestID)), record.TraceID)
}

// Key is the form in which ids are compared. That of a traceparent header is its trace id.
func Key(id string) string {
	key := strings.ToLower(strings.TrimSpace(id))
	if parts := traceparent.FindStringSubmatch(key); parts != nil {
		return parts[1]
	}
	return key
}

// AsTrace returns the key of an id that has the form of a trace id, or "".
func AsTrace(id string) string {
	const length = 32
	if key := Key(id); len(key) == length && strings.Trim(key, "0123456789abcdef") == "" {
		return key
	}
	return ""
}

// Clean returns the record without any id or error code that is free text or a secret. A caller can often choose
// its own request id, and the other two come from the same reply.
func Clean(record domain.GatewayRecord, redactor *redact.Redactor) domain.GatewayRecord {
	keep := func(text string, form *regexp.Regexp) string {
		text = strings.TrimSpace(text)
		if len(text) > maxLength || !form.MatchString(text) || redactor.Text(text) != text {
			return ""
		}
		return text
	}
	record.RequestID, record.ErrorCode = keep(record.RequestID, idForm), keep(record.ErrorCode, codeForm)
	record.TraceID = AsTrace(record.TraceID)
	return record
}

func endsID(r rune) bool {
	return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
}

func looksRandom(word string) bool {
	if len(word) < shortestUnlabelled || len(word) > maxLength {
		return false
	}
	if strings.HasPrefix(word, "req_") || strings.HasPrefix(word, "req-") {
		return true
	}
	return strings.ContainsAny(word, "0123456789") && !timestamp.MatchString(word)
}

func add(keys []string, key string) []string {
	if key == "" || len(keys) >= maxQuoted || slices.Contains(keys, key) {
		return keys
	}
	return append(keys, key)
}
