package apitools

import "regexp"

const portableEscape = `\\[dDwWsStnrfv^$\\.*+?()\[\]{}|/]|\\x[0-9A-Fa-f]{2}`

var (
	// portableParts matches a pattern made only of escapes, classes, counts and characters that every engine has.
	portableParts = regexp.MustCompile(`^(?:` + portableEscape + `|\\[bB]` +
		`|\[(?:[^\\\[\]]|\\-|` + portableEscape + `)+\]` +
		`|\{\d+(?:,\d*)?\}` +
		`|[^\\\[\]{}])*$`)
	// notInJavaScript matches a flag, a named group, a repeated anchor and a range from a class, all of which Go takes.
	notInJavaScript = regexp.MustCompile(`\(\?[^:]|(?:^|[(|])\^[*+?{]|[^\\]\$[*+?{]|\[[^\]]*\\[dDwWsS]-[^\]]`)
)

// isPortable reports whether the validators of all clients compile a pattern. Descriptions hold patterns for
// Java, Ruby and PCRE, and one that a client cannot compile costs it the tool, or every tool.
func isPortable(pattern string) bool {
	if pattern == "" {
		return true
	}
	_, err := regexp.Compile(pattern)
	return err == nil && portableParts.MatchString(pattern) && !notInJavaScript.MatchString(pattern)
}
