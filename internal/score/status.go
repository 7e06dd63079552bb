package score

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"earshot/internal/apispec/surface"
)

// statuses returns the tokens of a sentence that are HTTP statuses which the agent received.
func statuses(text string, s sentence) []token {
	if !slices.ContainsFunc(s, func(t token) bool { return statusOf(t) != 0 }) {
		return nil
	}
	last := s[len(s)-1]
	inEnglish := surface.Statuses(text[s[0].start-len(s[0].before) : last.start+len(last.text)+len(last.after)])
	var received []token
	for i, t := range s {
		status := statusOf(t)
		if slices.Contains(inEnglish, status) || status >= http.StatusBadRequest && isForeignStatus(s, i) {
			received = append(received, t)
		}
	}
	return received
}

// statusOf reads 500, 500s and HTTP500. It returns 0 for anything else.
func statusOf(t token) int {
	digits := strings.TrimSuffix(strings.TrimPrefix(t.lower, "http"), "s")
	if len(digits) != 3 || !isDigits(digits) {
		return 0
	}
	status, _ := strconv.Atoi(digits)
	return status
}

// isForeignStatus does for other languages what surface.Statuses does for English. A number is a status if the
// sentence tells of an outcome, and the number is neither hoped for nor followed by what it counts.
func isForeignStatus(s sentence, at int) bool {
	tellsOutcome := slices.ContainsFunc(s, func(t token) bool { return t.is(outcome) && !t.is(english) })
	hopedFor := s[max(0, at-2):at].has(contrast)
	counts := at+1 < len(s) && len(s[at].after) <= 1 && !s[at+1].is(common)
	return tellsOutcome && !hopedFor && !counts && http.StatusText(statusOf(s[at])) != ""
}
