package score

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"earshot/internal/apispec/surface"
)

// markStatuses gives the role received to the tokens of a sentence that are HTTP statuses which the agent got.
func markStatuses(text string, s sentence) {
	if !slices.ContainsFunc(s, func(t token) bool { return statusOf(t) != 0 }) {
		return
	}
	last := s[len(s)-1]
	inEnglish := surface.Statuses(text[s[0].start-len(s[0].before) : last.start+len(last.text)+len(last.after)])
	slices.Sort(inEnglish)
	inEnglish = slices.Compact(inEnglish)
	isForeign := slices.ContainsFunc(s, func(t token) bool { return t.is(outcome) && !t.is(english) })
	for i, t := range s {
		status := statusOf(t)
		if slices.Contains(inEnglish, status) || isForeign && status >= http.StatusBadRequest && isForeignStatus(s, i) {
			s[i].roles |= received
		}
	}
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

// isForeignStatus does for other languages what surface.Statuses does for English. In a sentence that tells of
// an outcome, a number is a status if it is neither hoped for nor followed by what it counts.
func isForeignStatus(s sentence, at int) bool {
	hopedFor := s[max(0, at-2):at].has(contrast)
	counts := at+1 < len(s) && len(s[at].after) <= 1 && !s[at+1].is(common)
	return !hopedFor && !counts && http.StatusText(statusOf(s[at])) != ""
}
