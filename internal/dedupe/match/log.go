package match

import (
	"net/http"
	"strconv"
	"strings"

	"earshot/internal/english"
)

// troubleWords mark a line of a log as one that tells what is wrong.
var troubleWords = english.Set(`error errors err panic fatal warn warning fail fails failed failure invalid unknown unexpected
	unsupported bad wrong missing absent lacks omits rejected refused cannot not no must required expected`)

// logLine is the line of evidence being read. A plain word in it can be a report's subject, as a field called "email"
// is, but only if the line tells of trouble. Other lines differ between any two runs.
type logLine struct {
	troubled bool
	// waiting are the places of its words so far, until it shows trouble.
	waiting []int
}

// noteTrouble follows the lines of a log.
func (r *reader) noteTrouble(tok token, lower string) {
	if strings.Contains(tok.gap, "\n") {
		r.line = logLine{waiting: r.line.waiting[:0]}
	}
	if r.line.troubled || !r.inMessage && !isTrouble(lower) {
		return
	}
	r.line.troubled = true
	for _, place := range r.line.waiting {
		r.found[place].countWhole(inEvidence)
	}
}

func isTrouble(lower string) bool {
	if len(lower) == 3 && isDigit(lower[0]) {
		status, err := strconv.Atoi(lower)
		return err == nil && status >= http.StatusBadRequest && http.StatusText(status) != ""
	}
	return troubleWords[lower] || strings.HasSuffix(lower, "error") || strings.HasSuffix(lower, "exception")
}

// couldNameField rules out the plain words of a log that tell what happened ("closed") or give a value (worker=alpha).
func (r *reader) couldNameField(tok token, lower string) bool {
	return !strings.HasSuffix(lower, "ed") && (tok.gap != "=" || troubleWords[r.last])
}

// noteBlamed takes the first word of "email is required" or "email must be" for a field.
func (r *reader) noteBlamed(tok token, lower string) {
	blamed := r.last
	if r.last == "is" && (lower == "required" || lower == "missing" || lower == "invalid") {
		blamed = r.lastButOne
	} else if lower != "must" {
		return
	}
	if place, known := r.places[hash(rootOf(blamed))]; known && tok.gap == " " && r.found[place].kind >= kindCommon {
		r.found[place].kind = max(r.found[place].kind, kindField)
	}
}

var troubleMarks = []string{"rror", "RROR", "xception", "panic", "FATAL", "ailed"}

// excerpt cuts a long log down to its start, the first sign of trouble after that, and its end.
func excerpt(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	third := limit / 3
	middle := text[third : len(text)-third]
	first := len(middle)
	for _, mark := range troubleMarks {
		if at := strings.Index(middle[:first], mark); at >= 0 {
			first = at
		}
	}
	from := max(0, min(first-third/4, len(middle)-third))
	pieces := []string{text[:third], middle[from : from+third], text[len(text)-third:]}
	for i, piece := range pieces {
		// The words at the cuts may be halves.
		pieces[i] = strings.TrimFunc(piece, isWordRune)
	}
	return strings.Join(pieces, "\n")
}
