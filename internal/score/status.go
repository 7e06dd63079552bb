package score

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"earshot/internal/apispec/surface"
)

// markStatuses gives the role received to the tokens of a sentence that are HTTP statuses which the agent got.
// Most sentences have none, so only those that may are given their other roles.
func markStatuses(text string, s sentence) {
	if !slices.ContainsFunc(s, func(t token) bool { return statusOf(t) != 0 }) {
		return
	}
	s.lookUpRoles()
	last := s[len(s)-1]
	inEnglish := surface.Statuses(text[s[0].start-len(s[0].before) : last.start+len(last.text)+len(last.after)])
	slices.Sort(inEnglish)
	inEnglish = slices.Compact(inEnglish)
	// surface.Statuses reads only English. In another language, a sentence that tells of an outcome is enough.
	isForeign := slices.ContainsFunc(s, func(t token) bool { return t.is(outcome) && !t.is(english) })
	for i, t := range s {
		status := statusOf(t)
		isError := status >= http.StatusBadRequest && http.StatusText(status) != "" && !s[max(0, i-2):i].has(contrast)
		// As in the title "500 adding a payee".
		opens := i == 0 && len(s) > 1 && strings.HasSuffix(s[1].lower, "ing")
		looksReceived := opens || precedesCode(s[i:]) || isForeign && !countsSomething(s[i:])
		if slices.Contains(inEnglish, status) || isError && looksReceived {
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

// precedesCode reports whether a number is followed by an error code, such as UNHANDLED or AccessDenied.
func precedesCode(rest []token) bool {
	const shortestCode = 5
	return len(rest) > 1 && len(rest[1].text) >= shortestCode && strings.ContainsFunc(rest[1].text[1:], unicode.IsUpper)
}

// countsSomething reports whether a number is followed by what it counts.
func countsSomething(rest []token) bool {
	return len(rest) > 1 && len(rest[0].after) <= 1 && !rest[1].is(common) && !isDigits(rest[1].text)
}
