package score

import (
	"slices"
	"strings"
	"unicode"

	"earshot/internal/english"
)

const (
	// Intake reads every report, so of a long text only the two ends are searched: errors stand there.
	headBytes = 4096
	tailBytes = 512
	// lookBehind is how many words before a phrase can make it hypothetical.
	lookBehind = 5
)

// failurePhrases are grouped by a part that they share, so that most text is ruled out by a few searches.
var failurePhrases = []struct {
	shared, failure string
	phrases         []string
}{
	{"tim", aTimeout, []string{
		"timed out", "timed-out", "times out", "timing out", "timedout", "timeout after", "timeout error",
		"timeouterror", "timeoutexception", "timeout exceeded", "i/o timeout", "gateway timeout", "readtimeout:",
		"got a timeout", "get a timeout", "hit a timeout", "hits a timeout", "in a timeout", "fails with a timeout",
		"failed with a timeout", "error: timeout", "^timeout on ", "^timeout when", "^timeout while", "^timeout calling",
		"^timeout in ", "^timeouts on ", "^request timeout on ", "^connection timeout",
	}},
	{"deadline", aTimeout, []string{"deadline exceeded", "deadline_exceeded"}},
	{"respon", aTimeout, []string{"never responds", "never responded", "no response after", "no response within"}},
	{"hang", aTimeout, []string{"hangs forever", "hangs indefinitely", "hangs until"}},
	{"conn", noConnection, []string{"connection refused", "econnrefused"}},
	{"auth", anAuthFailure, []string{
		"authentication fail", "auth fail", "authentication error", "authenticationerror", "authorization fail",
		"failed to authenticate", "unauthenticated:", "as unauthori", "returns unauthori", "returned unauthori",
		"error: unauthori", "\"unauthorized\"",
	}},
	{"forbidden", anAuthFailure, []string{"was forbidden", "still forbidden", "returns forbidden", "returned forbidden", "error: forbidden"}},
	{"server failure", aServerError, []string{"server failure"}},
	{"error", aServerError, []string{"internal server error", "internal_server_error", "an internal error", "a server error"}},
	{"5xx", aServerError, []string{"returns 5xx", "returned 5xx", "returning 5xx", "got 5xx", "with 5xx", "a 5xx"}},
	{"bad gateway", aServerError, []string{"bad gateway"}},
	{"service unavailable", aServerError, []string{"service unavailable"}},
}

var (
	// hedges make what follows a wish, a denial or a condition.
	hedges = english.Set(`not no never nor without isn doesn didn don wasn won if whether unless when should would could
		might may expect expected expecting than instead avoid prevent say says previously used`)
	// turns end the reach of a hedge.
	turns = english.Set(`but and got actual actually however yet then so because`)
)

// failureInWords names the failure that a text says happened. A phrase that starts with ^ must start the text.
func failureInWords(text string, anyKind bool) string {
	if len(text) > headBytes+tailBytes {
		text = text[:headBytes] + "\n" + text[len(text)-tailBytes:]
	}
	text = strings.ToLower(strings.TrimSpace(text))
	for _, group := range failurePhrases {
		if !anyKind && group.failure != aTimeout || !strings.Contains(text, group.shared) {
			continue
		}
		if slices.ContainsFunc(group.phrases, func(phrase string) bool { return asserts(text, phrase) }) {
			return group.failure
		}
	}
	return ""
}

func asserts(text, phrase string) bool {
	if start, ok := strings.CutPrefix(phrase, "^"); ok {
		return strings.HasPrefix(text, start)
	}
	for {
		before, after, found := strings.Cut(text, phrase)
		if !found {
			return false
		}
		// A name such as "timed_out" followed by false is a field, not an event.
		if !hedged(before) && !strings.HasPrefix(strings.TrimLeft(after, "\":= "), "false") {
			return true
		}
		text = after
	}
}

func hedged(before string) bool {
	before = before[max(0, len(before)-80):]
	clause := before[strings.LastIndexAny(before, ".,;:\n")+1:]
	words := strings.FieldsFunc(clause, func(r rune) bool { return !unicode.IsLetter(r) })
	for _, word := range slices.Backward(words[max(0, len(words)-lookBehind):]) {
		if turns[word] || hedges[word] {
			return hedges[word]
		}
	}
	return false
}
