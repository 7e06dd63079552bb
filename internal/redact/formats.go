package redact

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

// occurrences yields the index of each place where the text has the part.
func occurrences(text, part string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; from += len(part) {
			i := strings.Index(text[from:], part)
			if from += i; i < 0 || !yield(from) {
				return
			}
		}
	}
}

const armour = "-----"

var (
	privateKeyStart = regexp.MustCompile(`^-----BEGIN[A-Z0-9 ]{0,30} PRIVATE KEY(?: BLOCK)?-----`)
	armourLabel     = newClass(upperChars + digitChars + " ")
)

func (s *scan) findPrivateKeys() {
	text := s.text
	for start := range occurrences(text, armour+"BEGIN") {
		header := privateKeyStart.FindString(text[start:min(start+80, len(text))])
		if header == "" {
			continue
		}
		body := start + len(header)
		if next := strings.Index(text[body:], armour); next >= 0 && strings.HasPrefix(text[body+next:], armour+"END") {
			end := armourLabel.skip(text, body+next+len(armour))
			s.mark(start, len(text)-len(strings.TrimPrefix(text[end:], armour)), kindPrivateKey)
		} else if end := cutKeyEnd(text, body); end > body {
			s.mark(start, end, kindPrivateKey)
		}
	}
}

const maxKeyHeaders = 256

var keyHeaders = regexp.MustCompile(`^(?:\s+(?:Proc-Type|DEK-Info|Version|Comment): .*)+`)

// cutKeyEnd returns where a key that lost its footer ends: after its last line of base64.
func cutKeyEnd(text string, end int) int {
	const minLine = 16
	end += len(keyHeaders.FindString(text[end:min(end+maxKeyHeaders, len(text))]))
	for {
		start := space.skip(text, end)
		next := base64Std.skip(text, start)
		if next == start || next-start < minLine && blank.at(text, next) {
			return end
		}
		end = next
	}
}

// maxUserinfo bounds how far from its scheme a URL's @ is sought.
const maxUserinfo = 512

var (
	userEnd       = newClass(spaceChars + `"<>:/?#@[`)
	authorityEnd  = newClass(spaceChars + quoteChars + "<>/?#,;)")
	passwordSlash = regexp.MustCompile(`^[/#?)][^\s"@=,;]*@`)
	// exampleLogins are what documentation puts in place of one.
	exampleLogins = []string{"://user:pass", "://user:password", "://username:password"}
	passwordEnd   = newClass(spaceChars + `"@`)
)

func (s *scan) findURLPasswords() {
	for scheme := range occurrences(s.text, "://") {
		if start, end := s.urlSecret(scheme); end > 0 && !isStandIn(s.text[start:end]) &&
			!slices.Contains(exampleLogins, s.text[scheme:end]) {
			s.mark(start, end, kindPassword)
		}
	}
}

// urlSecret returns the password, or the key that stands in place of a user, in the URL whose "://" is at scheme.
func (s *scan) urlSecret(scheme int) (start, end int) {
	start = scheme + len("://")
	text := s.text[:min(start+maxUserinfo, len(s.text))]
	// Only characters that are encoded no more than the URL itself divide it.
	next := func(stop *class, i int) int {
		for i = stop.find(text, i); i < len(text) && s.urlDepth(i) > s.urlDepth(scheme); {
			i = stop.find(text, i+1)
		}
		return i
	}
	end = next(userEnd, start)
	if byteAt(text, end) == '@' && looksGenerated(text[start:end]) {
		return start, end
	}
	if byteAt(text, end) == '@' {
		end = next(userEnd, end+1) // The user is an e-mail address.
	}
	port := digit.skip(text, end+1)
	// Only a web address has an @ in the path after its port.
	web := strings.HasSuffix(strings.TrimSuffix(strings.ToLower(text[max(scheme-len("https"), 0):scheme]), "s"), "http")
	if byteAt(text, end) != ':' ||
		port > end+1 && authorityEnd.at(text, port) && (web || !passwordSlash.MatchString(text[port:])) {
		return 0, 0
	}
	start = end + 1
	if end = next(passwordEnd, start); byteAt(text, end) != '@' {
		return 0, 0
	}
	// People do not escape a password's @ or /, so what follows the first @ may not be the host yet.
	if more := next(passwordEnd, end+1); byteAt(text, more) == '@' && !strings.ContainsAny(text[end:more], ".:") {
		end = more
	}
	return start, end + strings.LastIndexByte(text[end:next(authorityEnd, end)], '@')
}

// endsUserinfo reports whether a host follows the @ at i, which would otherwise pass for the end of an address.
func (s *scan) endsUserinfo(i int) bool {
	from := max(i-maxUserinfo, 0)
	scheme := strings.LastIndex(s.text[from:i], "://")
	if scheme < 0 {
		return false
	}
	_, end := s.urlSecret(from + scheme)
	return end == i
}

var (
	// lonePassword is a word with a symbol, and no part of a path, a call or a field.
	lonePassword = regexp.MustCompile(`^(?:\(|/\w+:)?([A-Za-z][\w-]*[!@#$%^&][\w!@#$%^&-]*)[.,;?)\]]*$`)
	// reference is a cell, a numbered thing, a member, a version or a login: Sheet1!A2, Bill#7, S3Client#put, Acme@v2.
	reference = regexp.MustCompile(`[!#$@&][A-Z\d_$-]+$|[#$&][A-Za-z_]+$|[$#][a-z]|@v?[\da-f]+$|\$\$|-#|^[a-z]+%`)
)

// searchPassword marks a word that only a rule for passwords makes people write: Walnut!Creek31.
func (s *scan) searchPassword(start, end int) {
	token := s.text[start:end]
	if len(token) > 2*minGenerated || !digit.any(token) || !upper.any(token) || lower.count(token) < minCode {
		return
	}
	m := lonePassword.FindStringSubmatchIndex(token)
	if m != nil && !reference.MatchString(token[m[2]:m[3]]) && !isTechnical(token) && !isProgramName(token) {
		s.mark(start+m[2], start+m[3], kindPassword)
	}
}

var jwtChar = newClass(alnumChars + "_-.=")

// jwtEnd returns the end of the JSON Web Token at the start of text, and whether it is one.
// A cursor is often base64 of JSON too, but has no further parts.
func jwtEnd(text string) (int, bool) {
	token := strings.TrimRight(text[:jwtChar.skip(text, 0)], ".")
	return len(token), strings.Contains(token, ".ey") || strings.Count(token, ".") >= 2 ||
		strings.HasPrefix(token, "eyJhbGci")
}

var (
	hashChar     = newClass(alnumChars + "$./+=,")
	cryptSchemes = strings.Fields("1 2a 2b 2y 5 6 y apr1 P argon2i argon2d argon2id scrypt pbkdf2")
)

// findPasswordHashes finds the format of crypt: $2b$12$….
func (s *scan) findPasswordHashes() {
	const shortest = 30
	end := 0
	for start := range occurrences(s.text, "$") {
		scheme := s.text[start+1 : alnum.skip(s.text, start+1)]
		if start < end || alnum.at(s.text, start-1) || byteAt(s.text, start+1+len(scheme)) != '$' ||
			!slices.Contains(cryptSchemes, scheme) {
			continue
		}
		if end = hashChar.skip(s.text, start); end-start >= shortest {
			s.mark(start, len(strings.TrimRight(s.text[:end], ",")), kindPassword)
		}
	}
}
