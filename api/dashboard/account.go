package dashboard

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	"earshot/internal/domain"
)

const (
	// maxMarkedLines keeps a piece of evidence from becoming tens of thousands of elements.
	maxMarkedLines = 400
	// maxBrackets bounds indentation, whose size grows with the square of the nesting.
	maxBrackets = 200
)

var (
	contrast    = regexp.MustCompile(`(?is)^(.*?\bexpect(?:ed|s)?\b.+?[.;,\n])\s*((?:but|got|actual(?:ly)?|instead|received|observed)\b.+)$`)
	requestLine = regexp.MustCompile(`^[<>\s]*((GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) \S|HTTP/\d)`)
	failureLine = regexp.MustCompile(`(?i)\b(error|exception|fatal|panic|traceback|failed)\b|(HTTP\S*|->|status"?:?) [45]\d\d\b`)
	stepMark    = regexp.MustCompile(`^\s*(\d{1,3}[.)]|[-*•])\s+`)
)

// expectedAndActual returns give_feedback's two arguments, or else the halves of a summary that is written as such a pair.
func expectedAndActual(sub domain.Submission) (expected, actual string) {
	if sub.Tool != nil {
		return sub.Tool.Expected, sub.Tool.Actual
	}
	if halves := contrast.FindStringSubmatch(sub.Summary); halves != nil {
		return strings.TrimSpace(halves[1]), halves[2]
	}
	return "", ""
}

// line is a line of evidence, with the class that picks it out.
type line struct{ Text, Class string }

func evidenceLines(e domain.Evidence) []line {
	text := strings.TrimRight(strings.ReplaceAll(e.Content, "\r\n", "\n"), "\n")
	if e.Type == domain.EvidenceHTTPSummary || e.Type == domain.EvidenceOther {
		text = indentJSON(text)
	}
	if strings.Count(text, "\n") >= maxMarkedLines {
		return []line{{Text: text}}
	}
	var lines []line
	for part := range strings.SplitSeq(text, "\n") {
		next := line{Text: part}
		if failureLine.MatchString(part) {
			next.Class = "failing"
		} else if requestLine.MatchString(part) {
			next.Class = "request"
		}
		lines = append(lines, next)
	}
	return lines
}

// indentJSON lays out text that is JSON, or else each of its lines that is.
func indentJSON(text string) string {
	if strings.Count(text, "{")+strings.Count(text, "[") > maxBrackets {
		return text
	}
	indent := func(part string) (string, bool) {
		var laid bytes.Buffer
		if trimmed := strings.TrimSpace(part); strings.IndexAny(trimmed, "{[") != 0 || json.Indent(&laid, []byte(trimmed), "", "  ") != nil {
			return part, false
		}
		return laid.String(), true
	}
	if whole, ok := indent(text); ok {
		return whole
	}
	parts := strings.Split(text, "\n")
	for i := range parts {
		parts[i], _ = indent(parts[i])
	}
	return strings.Join(parts, "\n")
}

// reproSteps returns the steps of evidence that is a plain list, or nil.
func reproSteps(e domain.Evidence) []string {
	if e.Type != domain.EvidenceReproSteps || strings.Count(e.Content, "\n") >= maxMarkedLines {
		return nil
	}
	var steps []string
	if json.Unmarshal([]byte(e.Content), &steps) == nil && len(steps) < maxMarkedLines {
		return steps
	}
	steps = nil
	for text := range strings.Lines(strings.TrimSpace(e.Content)) {
		switch mark := stepMark.FindString(text); {
		case mark != "":
			steps = append(steps, strings.TrimSpace(text[len(mark):]))
		case steps == nil:
			return nil
		default:
			steps[len(steps)-1] += "\n" + strings.TrimRight(text, "\r\n")
		}
	}
	return steps
}
