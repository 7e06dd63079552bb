package route

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"earshot/internal/apispec/surface"
	"earshot/internal/config"
	"earshot/internal/domain"
)

// timedOut leaves out a bare "timeout", which is as often the name of a parameter.
var timedOut = regexp.MustCompile(`\btim(ed|es|ing)[ -]out\b|\betimedout\b|deadline.?exceeded` +
	`|\b(read|connect|connection|request|socket|client|got a|with a) ?timeout\b` +
	`|timeout ?(error|exception)|\btimeout (after|of \d)|^timeouts?( on\b|\W*$)`)

// account is what a report says happened. Each part is worked out only if some route asks for it.
type account struct {
	gateway *domain.GatewayRecord
	status  func() int
	// outcomes are the fields that tell what the agent got, in lower case.
	outcomes func() []string
	// phrases are all of its fields, as words.
	phrases func() []string
}

// accountOf leaves out later attachments, so that a problem does not change its route when one arrives.
func accountOf(in Case) *account {
	a := &account{gateway: in.Gateway}
	a.status = sync.OnceValue(func() int {
		if status := in.Gateway.Status(); status != 0 {
			return status
		}
		return surface.Status(in.Report.AsFiled())
	})
	tool := cmp.Or(in.Report.Tool, &domain.ToolFeedback{})
	a.outcomes = sync.OnceValue(func() []string {
		texts := []string{in.Report.Title, in.Report.Summary, tool.Actual}
		for _, evidence := range in.Report.AsFiled().Evidence {
			texts = append(texts, evidence.Content)
		}
		return each(texts, fold)
	})
	a.phrases = sync.OnceValue(func() []string {
		others := []string{in.Report.Hypothesis, tool.Expected}
		return each(slices.Concat(each(others, fold), a.outcomes()), spaced)
	})
	return a
}

func each(texts []string, change func(string) string) []string {
	for i := range texts {
		texts[i] = change(texts[i])
	}
	return texts
}

func fold(text string) string { return strings.ToLower(norm.NFKC.String(text)) }

// spaced puts one space before each word, and drops all else.
func spaced(text string) string {
	return " " + strings.Join(strings.FieldsFunc(text, domain.IsWordBreak), " ")
}

// hasStatus takes the gateway's word before the agent's.
func (a *account) hasStatus(status config.Status) bool {
	if status != config.StatusTimeout {
		return status.Matches(a.status())
	}
	if a.gateway.Unanswered() {
		return true
	}
	return a.status() == 0 && slices.ContainsFunc(a.outcomes(), timedOut.MatchString)
}

// hasPhrase looks for words in a row, whatever their case and what stands between them. The last may go on, so that
// "refund" finds "refunds".
func (a *account) hasPhrase(phrase string) bool {
	phrase = spaced(fold(phrase))
	first, _ := utf8.DecodeRuneInString(phrase[1:])
	if unicode.In(first, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
		// These scripts put no space before a word.
		phrase = phrase[1:]
	}
	return slices.ContainsFunc(a.phrases(), func(text string) bool { return strings.Contains(text, phrase) })
}

// hasCode takes the gateway's word before the agent's. It looks for a whole code, so that key_expired does not find
// api_key_expired.
func (a *account) hasCode(code string) bool {
	code = fold(code)
	if recorded := a.gateway.Code(); recorded != "" {
		return fold(recorded) == code
	}
	return slices.ContainsFunc(a.outcomes(), func(text string) bool {
		for from := 0; ; {
			i := strings.Index(text[from:], code)
			if i < 0 {
				return false
			}
			start, end := from+i, from+i+len(code)
			if (start == 0 || !isCodeByte(text[start-1])) && (end == len(text) || !isCodeByte(text[end])) {
				return true
			}
			from = start + 1
		}
	})
}

func isCodeByte(b byte) bool {
	return 'a' <= b && b <= 'z' || '0' <= b && b <= '9' || b == '_' || b == '-'
}
