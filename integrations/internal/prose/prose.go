// Package prose builds the phrases of messages and issues out of parts that may be missing. It escapes nothing.
package prose

import (
	"fmt"
	"slices"
	"strings"
)

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

// Labelled is empty when its text is.
func Labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + text
}

// Count gives "1 report" or "2 reports".
func Count(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
