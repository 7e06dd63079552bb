package domain

import (
	"strings"
	"unicode/utf16"
)

// Extent is how much of a report's text a screen shows. Each includes the ones before it. The values are stored.
type Extent int16

// The extents.
const (
	ExtentNone Extent = iota
	// ExtentTitle is a row of a list: the title and the operation.
	ExtentTitle
	// ExtentExcerpt is a chat message: also the start of the summary, or of what was expected and what happened.
	ExtentExcerpt
	// ExtentFull is a page: every field. Evidence is counted apart.
	ExtentFull
)

// The lengths of an excerpt's parts.
const (
	excerptTitle   = 150
	excerptLine    = 200
	excerptAccount = 600
)

// Within returns what a screen of that extent shows of the submission, without evidence.
func (s Submission) Within(extent Extent) Submission {
	switch extent {
	case ExtentFull:
		s.Evidence = nil
		return s
	case ExtentExcerpt:
		excerpt := Submission{Title: clip(s.Title, excerptTitle)}
		if s.Tool == nil {
			excerpt.Summary = clip(s.Summary, excerptAccount)
			return excerpt
		}
		excerpt.Tool = &ToolFeedback{
			Expected: clip(s.Tool.Expected, excerptAccount/2), Actual: clip(s.Tool.Actual, excerptAccount/2),
		}
		return excerpt
	case ExtentTitle:
		return Submission{Title: clip(s.Title, excerptTitle)}
	default:
		return Submission{}
	}
}

// ClipOperation returns as much of an operation's name as a row or an excerpt shows.
func ClipOperation(operation string) string { return clip(operation, excerptLine) }

// clip makes one line of text. It counts a character as wide as escaping makes it, so that no renderer
// has to cut the line again and show less than was promised.
func clip(text string, limit int) string {
	return ShortenBy(strings.Join(strings.Fields(text), " "), limit, func(r rune) int {
		if strings.ContainsRune("&<>@", r) {
			return len("&amp;")
		}
		return utf16.RuneLen(r)
	})
}
