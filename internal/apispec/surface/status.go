package surface

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"earshot/internal/domain"
	"earshot/internal/english"
)

const (
	// statusWindow is how much of each piece of text is read.
	statusWindow = 4096
	// contextBytes is how far around a number its meaning is sought.
	contextBytes = 72
)

var (
	// gotWords say that what follows happened.
	gotWords = english.Set(`return returns returned returning got get gets getting give gives gave giving receive received receives
		receiving respond responds responded answer answers answered reply replies replied throw throws threw thrown
		fail fails failed failing yields yielded produces produced causes caused triggers hit hits saw see seeing came comes
		rejected refused actual actually observed but however yet raises raised`)
	// wishWords say that what follows was hoped for.
	wishWords = english.Set(`expect expects expected expecting should supposed documented docs documentation promise promises
		promised spec want wanted ought would used previously`)
	governors = english.Set(`should expected expect supposed say says would ought used must`)
	contrasts = english.Set(`but got actual actually however yet`)
	denials   = english.Set(`not no never than without isn wasn`)
	// labels name a number as a status.
	labels = english.Set(`http status code statuscode error response err`)
	// fillers stand between a verb and its status.
	fillers = english.Set(`a an the with back me us as plain bare generic empty another just only is was in`)
	// followers can come after a status, where a count would be followed by what it counts.
	followers = english.Set(`error errors response responses status on for when whenever with from instead rather and but if
		after at every each because although though despite even while in since saying as or again until unless the
		that which whose to is was yet so once under during without via then now here i it html page`)
	// quantifiers come before an amount.
	quantifiers = english.Set(`of limit size count total amount about over above under than first last only max maximum to at
		line port id row page offset length exactly least most all
		attempt number run index item case`)
	units = english.Set(`ms s sec second seconds milliseconds minutes hours days kb mb gb bytes byte char chars character characters
	item items row rows record records result results entries requests calls times line lines usd eur gbp cents tokens`)
	// nameFollows finds an error code or a log's field, where a count would be followed by a plain word:
	// server_error, server.internal, auth/expired, trace=1, trace-1.
	nameFollows = regexp.MustCompile(`^ ?\pL*(_|[=:]|[./]\pL|-\pL*\d|-\pL+(-|$|[^\pL ]))`)
)

// Status returns the HTTP status that a report says it got, never the one it expected, or 0 when it names none.
func Status(sub domain.Submission) int {
	lead := sub.Title
	if sub.Tool != nil {
		lead = sub.Tool.Actual
	}
	if got := Statuses(lead); len(got) > 0 {
		return firstFailure(got)
	}
	got := Statuses(sub.Summary)
	for _, evidence := range sub.Evidence {
		got = append(got, Statuses(evidence.Content)...)
	}
	return firstFailure(got)
}

// firstFailure falls back on the first success. Failures come first, since successes are often the steps around them.
func firstFailure(statuses []int) int {
	if at := slices.IndexFunc(statuses, func(status int) bool { return status >= http.StatusBadRequest }); at >= 0 {
		return statuses[at]
	}
	if len(statuses) == 0 {
		return 0
	}
	return statuses[0]
}

// Statuses lists, in order, the statuses that the start of a text says were received.
func Statuses(text string) []int {
	text = text[:min(len(text), statusWindow)]
	var got []int
	for i := 0; i < len(text); i++ {
		start := i
		for i < len(text) && '0' <= text[i] && text[i] <= '9' {
			i++
		}
		if i-start != 3 {
			continue
		}
		code, _ := strconv.Atoi(text[start:i])
		known := http.StatusText(code) != "" || code == 499 || (code >= 520 && code <= 530)
		before, after := text[max(0, start-contextBytes):start], text[i:min(len(text), i+contextBytes)]
		if known && code >= http.StatusOK && standsAlone(before, after) && wasReceived(code, strings.ToLower(before), strings.ToLower(after)) {
			got = append(got, code)
		}
	}
	return got
}

// standsAlone rules out the digits of an id, a path, a price, a time or a longer number.
func standsAlone(before, after string) bool {
	if before != "" {
		last := rune(before[len(before)-1])
		if strings.ContainsRune("/-_.,#$+", last) || (last < unicode.MaxASCII && unicode.IsLetter(last) && !strings.HasSuffix(before, "HTTP")) {
			return false
		}
	}
	// "500s" is a plural.
	after = strings.TrimPrefix(after, "s") + "  "
	next := rune(after[0])
	return !strings.ContainsRune("%_-/", next) && (next > unicode.MaxASCII || !unicode.IsLetter(next)) &&
		(!strings.ContainsRune(".,:", next) || !unicode.IsDigit(rune(after[1])))
}

func wasReceived(code int, before, after string) bool {
	clause := before
	for _, end := range []string{". ", "\n", "; "} {
		if at := strings.LastIndex(clause, end); at >= 0 {
			clause = clause[at+len(end):]
		}
	}
	words := strings.FieldsFunc(clause, func(r rune) bool { return !unicode.IsLetter(r) })
	lead := strings.TrimRight(clause, " \"")
	arrow := strings.HasSuffix(lead, "->") || strings.HasSuffix(lead, "=>") || strings.HasSuffix(lead, "→")
	if !arrow && (wasWished(words) || strings.HasPrefix(after, " expected") || strings.HasPrefix(after, " was expected")) {
		return false
	}
	return arrow || readsAsStatus(code, lead, words, after)
}

// wasWished looks back for the nearest word that says whether the status happened.
func wasWished(words []string) bool {
	near := true
	for i, word := range slices.Backward(words) {
		previous := ""
		if i > 0 {
			previous = words[i-1]
		}
		switch {
		case wishWords[word], near && (denials[word] || word == "of" && previous == "instead"):
			return true
		case contrasts[word]:
			return false
		case gotWords[word]:
			// "Should return" and "the docs say it returns" are wishes, but "the documented call returns" is not.
			return isGoverned(words[max(0, i-4):i])
		}
		near = near && (fillers[word] || labels[word])
	}
	return false
}

// isGoverned reports whether the words before a verb make it a wish.
func isGoverned(words []string) bool {
	for _, word := range slices.Backward(words) {
		if contrasts[word] || governors[word] {
			return governors[word]
		}
	}
	return false
}

// readsAsStatus tells a status from an amount by the words beside it.
func readsAsStatus(code int, lead string, words []string, after string) bool {
	after = strings.TrimPrefix(after, "s")
	next := after[:len(after)-len(strings.TrimLeftFunc(strings.TrimPrefix(after, " "), func(r rune) bool {
		return unicode.IsLetter(r) || r == '_'
	}))]
	next = strings.TrimSpace(next)
	phrase, _, _ := strings.Cut(strings.ToLower(http.StatusText(code)), " ")
	previous := ""
	if len(words) > 0 {
		previous = words[len(words)-1]
	}
	switch {
	case previous == "code" && len(words) > 1 && !labels[words[len(words)-2]] && strings.HasSuffix(strings.TrimRight(lead, `":= `), "_code"):
		return false // A field such as area_code, unlike status_code.
	case labels[previous], next != "" && (next == phrase || labels[next] || next == "errors"):
		return true
	case strings.HasSuffix(lead, "=") || (strings.HasSuffix(lead, ":") && (!gotWords[previous] || previous == "hits") && strings.HasSuffix(lead, "\":")):
		return false
	case previous == "a" || previous == "an":
		return code != http.StatusOK && code != http.StatusInternalServerError || !units[next]
	case quantifiers[previous] || units[next]:
		return false
	case len(words) > 1 && (words[len(words)-2] == "for" || words[len(words)-2] == "of") && !fillers[previous] && !gotWords[previous]:
		return false // The id in "for order 503".
	}
	// Round numbers are common amounts, so they need more to go on.
	fits := next == "" || followers[next] || nameFollows.MatchString(after)
	if code%100 != 0 {
		return fits || gotWords[previous] || fillers[previous]
	}
	return fits && (code >= http.StatusBadRequest || gotWords[previous] || previous == "with")
}
