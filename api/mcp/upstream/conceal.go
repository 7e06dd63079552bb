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
		text = regexp.MustCompile(pairStart(url.QueryEscape(name))+`[^&\s"'<>]+`).ReplaceAllString(text, "${1}hidden")
	}
	return text
}

// ConcealInData hides only that query's own values, and none as short as "v=2", since data must otherwise stay exact.
func (t Target) ConcealInData(data []byte) []byte {
	const shortestKey = 8
	for pair := range strings.SplitSeq(t.URL.RawQuery, "&") {
		name, written, _ := strings.Cut(pair, "=")
		// Most replies repeat no URL, and this search is far faster than the pattern.
		if len(written) < shortestKey || !bytes.Contains(data, []byte(name+"=")) {
			continue
		}
		spellings := []string{written}
		if value, err := url.QueryUnescape(written); err == nil {
			spellings = append(spellings, value, url.QueryEscape(value))
		}
		for i, spelling := range spellings {
			// JSON may escape a slash.
			spellings[i] = strings.ReplaceAll(regexp.QuoteMeta(spelling), "/", `\\?/`)
		}
		repeated := regexp.MustCompile(pairStart(name) + `(?i:` + strings.Join(spellings, "|") + `)(\W|$)`)
		data = repeated.ReplaceAll(data, []byte("${1}hidden${2}"))
	}
	return data
}

func pairStart(name string) string {
	return `((?:[?&;]|\\u0026)` + regexp.QuoteMeta(name) + `=)`
}
