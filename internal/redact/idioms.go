package redact

import (
	"regexp"
	"sync"
)

// idiomReach is how far on either side of its keyword an idiom is read.
const idiomReach = 160

// idiom is a way of writing a password that only its place gives away. The pattern's group is the password.
type idiom struct {
	keyword string
	pattern *regexp.Regexp
}

var idioms = sync.OnceValue(func() []idiom {
	const (
		options  = `[^\n|;]*? `
		argument = `['"]?([^\s'"]+)`
		pair     = `\(\s*['"][^'"]*['"],\s*['"]([^'"]+)['"]\s*\)`
	)
	return []idiom{
		{"mysql", regexp.MustCompile(`mysql(?:dump|admin)?(?: -[^\n|;]*?)? -p` + argument)},
		{"sshpass", regexp.MustCompile(`sshpass -p ?` + argument)},
		{"docker login", regexp.MustCompile(`docker login` + options + `-p ` + argument)},
		{"redis-cli", regexp.MustCompile(`redis-cli` + options + `-a ` + argument)},
		{"curl", regexp.MustCompile(`curl` + options + `-[sSfLkiv]*u ?[\w.@]+:([^\s'"]+)`)},
		{"auth=(", regexp.MustCompile(`auth=` + pair)},
		{"Auth(", regexp.MustCompile(`Auth` + pair)},
		{"jdbc:oracle:", regexp.MustCompile(`jdbc:oracle:\w+:\w+/([^\s@]+)@`)},
		{"@tcp(", regexp.MustCompile(`\w:([^\s:"']+)@tcp\(`)},
	}
})

func (s *scan) findIdioms() {
	for _, idiom := range idioms() {
		covered := 0
		for at := range occurrences(s.text, idiom.keyword) {
			// One reading serves every keyword within reach, so that repeating one costs no more.
			if at >= covered {
				covered = at + idiomReach
				s.markIdiom(idiom.pattern, max(at-idiomReach, 0), min(covered+idiomReach, len(s.text)))
			}
		}
	}
}

func (s *scan) markIdiom(pattern *regexp.Regexp, from, to int) {
	for _, match := range pattern.FindAllStringSubmatchIndex(s.text[from:to], -1) {
		start, end := from+match[2], from+match[3]
		if end == to {
			end = gap.find(s.text, end)
		}
		if !isStandIn(s.text[start:end]) {
			s.mark(start, end, kindPassword)
		}
	}
}
