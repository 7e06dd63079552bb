package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// idiomReach is how far on either side of its keyword an idiom is read.
const idiomReach = 160

// idiom is a way of writing a secret that only its place gives away. The pattern's group is the secret, and the group's
// name is its kind, if it is no password.
type idiom struct {
	keyword string
	pattern func() *regexp.Regexp
}

// newIdioms gives a pattern once for each of its keywords. It is compiled when one of them first occurs.
func newIdioms(keywords, pattern string) (list []idiom) {
	compile := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	for keyword := range strings.SplitSeq(keywords, "|") {
		list = append(list, idiom{keyword, compile})
	}
	return list
}

const (
	options  = `[^\n|;]*? `
	argument = `['"]?([^\s'"]+)`
)

var idioms = slices.Concat(
	newIdioms("mysql", `mysql(?:dump|admin)?(?: -[^\n|;]*?)? -p`+argument),
	newIdioms("sshpass", `sshpass -p ?`+argument),
	newIdioms("docker login|az login|oc login|mongo",
		`(?:(?:docker|az|oc) login|mongo(?:sh|dump|restore)?\b)`+options+`-p `+argument),
	newIdioms("redis-cli", `redis-cli`+options+`-a `+argument),
	newIdioms("sqlcmd", `sqlcmd`+options+`-P `+argument),
	newIdioms("ldap", `ldap[a-z]+`+options+`-w `+argument),
	newIdioms("curl|http -", `(?:curl`+options+`-[sSfLkiv]*u ?|http (?:-\S+ )*(?:-a|--auth)[ =])[\w.@]+:([^\s'"]+)`),
	newIdioms("IDENTIFIED|identified ", `(?i)(?:user|grant) [^\n;]* identified (?:with \w+ )?by ['"]([^'"]+)`),
	newIdioms("to verify|to sign in|to log in", `(?i)(?:use|enter) (\d{3} ?\d{3}) to `),
	newIdioms(".login(|Credential(|auth=(|Auth(",
		`(?:login|Credential|auth=|Auth)\(\s*['"][^'"]*['"],\s*['"]([^'"]+)['"]\s*\)`),
	newIdioms("PDO|mysqli|getConnection(", `(?:PDO|mysqli|getConnection)[\w>-]*\([^,()]+,[^,()]+,\s*['"]([^'"]+)`),
	newIdioms("jwt.", `jwt\.(?:sign|verify|encode|decode)\([^,()]+,\s*['"]([^'"]+)`),
	// A shorter prefix is that of a publishable key or an id: pk_live_, cs_live_.
	newIdioms("_live_", `\b(?P<api_key>[a-z]{3,12}_live_[A-Za-z0-9]{20,})`),
	newIdioms("ConvertTo-", `SecureString (?:-String )?['"]([^'"]+)`),
	newIdioms("jdbc:oracle:", `jdbc:oracle:\w+:\w+/([^\s@]+)@`),
	newIdioms("@tcp(", `\w:([^\s:"']+)@tcp\(`),
)

// idiomStarts holds the start of every keyword, so that one pass over the text finds them all.
var idiomStarts = func() (set trigrams) {
	for _, idiom := range idioms {
		set[trigram(idiom.keyword[0], idiom.keyword[1], idiom.keyword[2])] = true
	}
	return set
}()

func (s *scan) findIdioms() {
	text := s.text
	var covered map[int]int
	for at := 0; at+2 < len(text); at++ {
		if !idiomStarts[trigram(text[at], text[at+1], text[at+2])] {
			continue
		}
		for n, idiom := range idioms {
			// One reading serves every keyword within reach, so that repeating one costs no more.
			if text[at] != idiom.keyword[0] || !strings.HasPrefix(text[at:], idiom.keyword) || at < covered[n] {
				continue
			}
			if covered == nil {
				covered = map[int]int{}
			}
			covered[n] = at + idiomReach
			s.markIdiom(idiom.pattern(), max(at-idiomReach, 0), min(at+2*idiomReach, len(text)))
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
			s.mark(start, end, cmp.Or(kind(pattern.SubexpNames()[1]), kindPassword))
		}
	}
}
