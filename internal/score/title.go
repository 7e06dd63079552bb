package score

import (
	"regexp"
	"slices"
	"strings"

	"earshot/internal/domain"
)

// longestTitle is in characters. GitHub's and Slack's lists show about this much.
const longestTitle = 110

var (
	jsonObject  = regexp.MustCompile(`(?s)\{\s*".*\}`)
	jsonMessage = regexp.MustCompile(`"(?i:code|error|message|detail|title)"\s*:\s*"((?:[^"\\]|\\.)+)"`)
)

// Title makes one line of a give_feedback call: the tool, and the sentence that best says what went wrong.
// The texts must be redacted already, since a secret that is cut short is no longer recognised.
func Title(tool, expected, actual string) string {
	actual = ends(jsonObject.ReplaceAllStringFunc(actual, messageOf))
	said := readAccount(domain.Submission{Surface: tool})
	isSpecific := func(s sentence) bool {
		sum := 0.0
		for i, t := range s {
			if statusOf(t) == 0 && !literal.MatchString(t.text) {
				sum += said.weigh(s[i:])
			}
		}
		return sum >= fullObservation
	}
	all := plainSentences(tokenize(actual))
	if len(all) == 0 {
		return shortLine(tool + ": " + actual)
	}
	at := slices.IndexFunc(all, func(s sentence) bool { return len(new(reader).mentions(actual, s)) > 0 || isSpecific(s) })
	fault := all[max(at, 0)]
	title := tool + ": " + fault.in(actual)
	// A stock error is the same for every fault, so what the agent tried is added to tell them apart.
	if wanted := plainSentences(tokenize(ends(expected))); !isSpecific(fault) && len(wanted) > 0 && isSpecific(wanted[0]) {
		title += " (expected: " + wanted[0].in(ends(expected)) + ")"
	}
	return shortLine(title)
}

// messageOf replaces a JSON error body by its code and message, if it has any.
func messageOf(object string) string {
	var parts []string
	for _, match := range jsonMessage.FindAllStringSubmatch(object, 2) {
		parts = append(parts, match[1])
	}
	if len(parts) == 0 {
		return object
	}
	return strings.Join(parts, ", ")
}

// shortLine puts a text on one line, and cuts it between words if it has to.
func shortLine(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	line := domain.Shorten(text, longestTitle)
	if space := strings.LastIndexByte(line, ' '); line != text && space > len(line)*3/4 {
		return line[:space] + domain.Ellipsis
	}
	return line
}
