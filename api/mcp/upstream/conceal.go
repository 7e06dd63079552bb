package upstream

import (
	"bytes"
	"net/url"
	"regexp"
	"strings"
)

// The target's own query may hold keys, and a reply may repeat the URL of its request.

// Conceal hides whatever follows the names of that query, in text that describes a reply.
func (t Target) Conceal(text string) string {
	for name := range t.URL.Query() {
		text = regexp.MustCompile(pairStart(name)+`[^&\s"'<>]+`).ReplaceAllString(text, "${1}hidden")
	}
	return text
}

// ConcealInData hides only that query's own values, and none as short as "v=2", since data must otherwise stay exact.
func (t Target) ConcealInData(data []byte) []byte {
	const shortestKey = 8
	for name, values := range t.URL.Query() {
		for _, value := range values {
			// Most replies repeat no URL, and this search is far faster than the pattern.
			if len(value) < shortestKey || !bytes.Contains(data, []byte(url.QueryEscape(name)+"=")) {
				continue
			}
			plain := strings.ReplaceAll(regexp.QuoteMeta(value), "/", `\\?/`)
			pair := pairStart(name) + `(?i:` + plain + `|` + regexp.QuoteMeta(url.QueryEscape(value)) + `)(\W|$)`
			data = regexp.MustCompile(pair).ReplaceAll(data, []byte("${1}hidden${2}"))
		}
	}
	return data
}

func pairStart(name string) string {
	return `((?:[?&;]|\\u0026)` + regexp.QuoteMeta(url.QueryEscape(name)) + `=)`
}
