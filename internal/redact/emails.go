package redact

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"earshot/internal/english"
)

// Names such as logo@2x.png are files. None of these endings is a top-level domain.
var fileEndings = strings.Fields("png jpg jpeg gif svg webp js css json tgz service")

func (s *scan) findEmails() {
	text := s.text
	for at := range occurrences(text, "@") {
		start := len(strings.TrimRightFunc(strings.TrimSuffix(text[:at], "@"), isMailboxRune)) // The @ may be doubled.
		start = at - len(strings.TrimLeft(text[start:at], ".'-+"))
		host := text[at+1 : len(text)-len(strings.TrimLeftFunc(text[at+1:], isAddressRune))]
		host = strings.TrimRight(host, ".-")
		if start == at || text[start] == '@' || host == "" {
			continue
		}
		host += typoEnding.FindString(s.ahead(at + 1 + len(host)))
		mayBeMistyped := len(host) > minCode && lower.at(host, 0) && strings.Contains(text[start:at], ".")
		if (isMailHost(host) || mayBeMistyped && isNear(text, at, mailWords)) &&
			!isMachine(text, start, at, host) && !s.endsUserinfo(at) {
			s.markEmail(start, at, at+1+len(host))
		}
	}
}

// A report is often about a mistyped address: one with a comma for its dot or, near such words, with no ending.
var (
	typoEnding = regexp.MustCompile(`^,(?:com|org|net)\b`)
	mailWords  = english.Set("email mail address signup")
)

// addressUser is a command or a header that is followed by what only looks like an e-mail address.
var addressUser = regexp.MustCompile(`(?:\bssh(?: -\S+(?: [^\s-]\S*)?)* |(?i:message-?_?id|in-reply-to)\W+)$`)

// isMachine reports whether an address is a login on a host, a message's id or the name of an SSH cipher.
func isMachine(text string, start, at int, host string) bool {
	before := text[max(start-glance/2, 0):start]
	return text[start:at] == "git" || host == "openssh.com" ||
		(strings.Contains(before, "ssh ") || byteAt(text, start-1) == '<') && addressUser.MatchString(before)
}

// markEmail keeps the shape of a plus address, because the plus is often what a report is about.
func (s *scan) markEmail(start, at, end int) {
	plus := strings.IndexByte(s.text[start:at], '+')
	if plus < 0 {
		s.mark(start, end, kindEmail)
		return
	}
	s.mark(start, start+plus, kindEmail)
	s.mark(start+plus+1, at, kindTag)
	s.mark(at+1, end, kindDomain)
}

// isAddressRune leaves out the scripts that write no spaces, where an address would swallow its sentence.
func isAddressRune(r rune) bool {
	const firstCJK = 0x2E80
	if r < utf8.RuneSelf {
		return alnum[r] || r == '.' || r == '-'
	}
	return r < firstCJK && unicode.IsLetter(r)
}

func isMailboxRune(r rune) bool { return isAddressRune(r) || strings.ContainsRune("_+'", r) }

func isMailHost(host string) bool {
	dot := strings.LastIndexByte(host, '.')
	ending := host[dot+1:]
	return dot > 0 && len(ending) >= 2 && !digit.at(ending, 0) && !slices.Contains(fileEndings, ending) &&
		!version.MatchString(host)
}

// version is what follows a package's name: pkg@1.2.3-rc.final.
var version = regexp.MustCompile(`^v?\d+\.\d+\.\d+-`)
