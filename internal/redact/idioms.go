package redact

import (
	"regexp"
	"strings"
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
	identifiedBy := regexp.MustCompile(`(?i)(?:user|grant) [^\n;]* identified (?:with \w+ )?by ['"]([^'"]+)`)
	useCode := regexp.MustCompile(`(?i)(?:use|enter) (\d{3} ?\d{3}) to `)
	return []idiom{
		{"mysql", regexp.MustCompile(`mysql(?:dump|admin)?(?: -[^\n|;]*?)? -p` + argument)},
		{"sshpass", regexp.MustCompile(`sshpass -p ?` + argument)},
		{"docker login", regexp.MustCompile(`docker login` + options + `-p ` + argument)},
		{"redis-cli", regexp.MustCompile(`redis-cli` + options + `-a ` + argument)},
		{"az login", regexp.MustCompile(`az login` + options + `-p ` + argument)},
		{"mongo", regexp.MustCompile(`mongo(?:sh|dump|restore)? ` + options + `-p ` + argument)},
		{"sqlcmd", regexp.MustCompile(`sqlcmd` + options + `-P ` + argument)},
		{"ldap", regexp.MustCompile(`ldap[a-z]+` + options + `-w ` + argument)},
		{"http -", regexp.MustCompile(`http (?:-\S+ )*(?:-a|--auth)[ =][\w.@]+:([^\s'"]+)`)},
		{"IDENTIFIED", identifiedBy},
		{"identified ", identifiedBy},
		{"to verify", useCode},
		{"to sign in", useCode},
		{"to log in", useCode},
		{".login(", regexp.MustCompile(`login` + pair)},
		{"Credential(", regexp.MustCompile(`Credential` + pair)},
		{"curl", regexp.MustCompile(`curl` + options + `-[sSfLkiv]*u ?[\w.@]+:([^\s'"]+)`)},
		{"auth=(", regexp.MustCompile(`auth=` + pair)},
		{"Auth(", regexp.MustCompile(`Auth` + pair)},
		{"jdbc:oracle:", regexp.MustCompile(`jdbc:oracle:\w+:\w+/([^\s@]+)@`)},
		{"@tcp(", regexp.MustCompile(`\w:([^\s:"']+)@tcp\(`)},
	}
})

// idiomStarts holds the start of every keyword, so that one pass over the text finds them all.
var idiomStarts = sync.OnceValue(func() *trigrams {
	var set trigrams
	for _, idiom := range idioms() {
		set[trigram(idiom.keyword[0], idiom.keyword[1], idiom.keyword[2])] = true
	}
	return &set
})

func (s *scan) findIdioms() {
	text, starts := s.text, idiomStarts()
	var covered map[int]int
	for at := 0; at+2 < len(text); at++ {
		if !starts[trigram(text[at], text[at+1], text[at+2])] {
			continue
		}
		for n, idiom := range idioms() {
			// One reading serves every keyword within reach, so that repeating one costs no more.
			if text[at] != idiom.keyword[0] || !strings.HasPrefix(text[at:], idiom.keyword) || at < covered[n] {
				continue
			}
			if covered == nil {
				covered = map[int]int{}
			}
			covered[n] = at + idiomReach
			s.markIdiom(idiom.pattern, max(at-idiomReach, 0), min(at+2*idiomReach, len(text)))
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
