package redact

import (
	"regexp"
	"strings"

	"earshot/internal/english"
)

// maxKey is the length above which base64 is taken for a file.
const maxKey = 256

var (
	// credentialWords make a name a credential's, and idWords an id's or a public value's. Of several, the last counts.
	credentialWords = english.Set(`key apikey secret token pass pwd passwd password psk session ticket auth login wifi
		credential cred bearer pat sk live hook webhook`)
	idWords = english.Set(`id uid uuid guid sid gid kid jti sub request req trace span correlation ray ref reference
		cursor page next prev previous after before marker offset continuation etag match hash checksum digest sha md
		crc integrity fingerprint thumbprint signature sig h version revision rev commit idempotency nonce state
		challenge accept boundary file filename path folder document object name slug label prefix address mint tx
		public pub pubkey publishable site certificate rsa ed nistp base cache user account customer order owner code`)

	keyRun  = newClass(alnumChars + "_-+/.~")
	leadGap = newClass(" \t\r\n:=>-([{," + quoteChars)
	// comment is a short one after a value, and its group the words.
	comment = regexp.MustCompile(`^['"][,;)]* *(?:/\*|//|#) *([A-Za-z_ ]{3,24}?) *(?:\*/|\n|$)`)
)

// findUnnamed turns the burden of proof round for what no known name leads to: a long random word is a secret unless
// something says that it is an id. Hex, UUIDs and short words are so often ids that they need a credential word.
func (s *scan) findUnnamed() {
	text, lastID := s.text, -glance
	// Every word that is long enough covers one of the bytes tried here.
	for i := minLone - 1; i < len(text); i += minLone {
		if !keyRun[text[i]] {
			continue
		}
		start := keyRun.skipBack(text, i)
		i = keyRun.skip(text, i)
		if i-start < minLone || !digit.any(text[start:i]) {
			continue
		}
		if isPath(text[start:i]) {
			s.searchSegments(start, i)
			continue
		}
		word := strings.TrimRight(text[start:i], ".")
		switch isKey := looksLikeKey(word); {
		case isKey && (isNextInList(text, lastID, start) || hasIDForm(word) || isCalledID(text, start)):
			lastID = i
		case isKey || s.isCalledSecret(start, start+len(word)):
			s.mark(start, padding.skip(text, start+len(word)), kindSecret)
		}
	}
}

// isPath tells the slashes of a path, which has words between them, from those of base64.
func isPath(text string) bool {
	return strings.Contains(text, "/") && (text[0] == '/' || strings.Contains(text, ".") || nameChar.anyRun(text,
		func(part string) bool { return len(part) > minWord && (!upper.any(part) || isAllKnown(part)) }))
}

// searchSegments marks the keys in a path. An id has its place after the name of its collection: /orders/ID.
func (s *scan) searchSegments(start, end int) {
	previous := ""
	for part := range strings.SplitSeq(s.text[start:end], "/") {
		key, _, _ := strings.Cut(part, ".")
		if looksLikeKey(key) && !hasIDForm(key) && len(previous) > 1 && !strings.HasSuffix(previous, "s") &&
			!idWords[previous] {
			s.mark(start, start+len(key), kindSecret)
		}
		start, previous = start+len(part)+1, part
	}
}

// looksLikeKey reports whether a word is long, and mixes both cases and digits as only chance does.
func looksLikeKey(word string) bool {
	if len(word) < minKey || len(word) > maxKey || upper.count(word) < minWord || !digit.any(word) {
		return false
	}
	known, _ := knownLetters(word)
	return 2*known < letter.count(word) && alnum.anyRun(word, func(part string) bool {
		return len(part) >= minLone && upper.count(part) >= minWord && lower.count(part) >= minWord &&
			!hexDigit.all(strings.TrimPrefix(part, "0x"))
	})
}

// hasIDForm reports whether a random word has an id's prefix, is a file's name, or is text or DER in base64.
func hasIDForm(word string) bool {
	const longestID = 27
	if head := decodeSample(word); isText(head[:]) && !strings.Contains(word, ".") || strings.HasPrefix(word, "MI") {
		return true
	}
	end := alnum.skip(word, 0)
	prefix := word[:end]
	isPrefix := end > 1 && end < len(word) && lower.all(prefix) && !credentialWords[prefix]
	return isPrefix && (idPrefixes[prefix] || len(word)-end-1 <= longestID && alnum.all(word[end+1:])) ||
		idWords[strings.TrimRight(prefix, digitChars)] || isTechnical(word)
}

// isNextInList reports whether only a comma, a line break or "and" parts a word from the id before it.
func isNextInList(text string, previous, start int) bool {
	if start-previous > minGenerated {
		return false
	}
	between := strings.Trim(text[previous:start], spaceChars+quoteChars+",=-")
	return between == "" || sentenceWords[between]
}

// labelBefore returns the name or word that leads up to i, and where it starts.
func labelBefore(text string, i int) (label string, start int) {
	from := max(i-glance/2, 0)
	end := from + leadGap.skipBack(text[from:], i-from)
	start = from + nameChar.skipBack(text[from:], end-from)
	return text[start:end], start
}

// says returns what the last telling word of a name makes of its value. A token or a key may be known as no secret.
func says(name string) (secret, id bool) {
	for word := range wordsOf(name) {
		word = strings.ToLower(word)
		if one := strings.TrimSuffix(word, "s"); idWords[word] || idWords[one] {
			secret, id = false, true
		} else if credentialWords[word] || credentialWords[one] {
			secret, id = true, false
		}
	}
	return secret, id
}

func isHarmlessKey(text string) bool {
	_, isKey := cutSuffixFold(text, "key")
	_, isToken := cutSuffixFold(text, "token")
	return (isKey || isToken) && roleOf(text) == harmless
}

// isCalledID reports whether the words before start give an id: a name that says so, or in prose any thing's name.
func isCalledID(text string, start int) bool {
	const reach = 3
	if strings.HasSuffix(text[:start], `W/"`) {
		return true // A weak ETag.
	}
	for range reach {
		label, from := labelBefore(text, start)
		end, word := from+len(label), strings.ToLower(label)
		if secret, id := says(label); isHarmlessKey(text[:end]) || secret || id {
			return !secret || isHarmlessKey(text[:end])
		}
		if !citingWords[word] && !sentenceWords[word] {
			return text[end:start] == " " && letter.all(label) && isKnown(word) && !hasEnding(word, inflections)
		}
		start = from
	}
	return false
}

// isCalledSecret reports whether a compound name before a word, or a comment after it, makes it a credential.
func (s *scan) isCalledSecret(start, end int) bool {
	word := s.text[start:end]
	name, from := labelBefore(s.text, start)
	between := s.text[from+len(name) : start]
	if strings.ContainsAny(between, ",\n{") || between == " " && !upper.any(name) || assigner.at(s.text, end) {
		name = ""
	}
	if quote.at(s.text, end) && strings.ContainsAny(s.text[end:min(end+minSecret, len(s.text))], "/#") {
		if match := comment.FindStringSubmatch(s.ahead(end)); match != nil {
			name = match[1]
		}
	}
	if len(name) < minSecret || letter.all(name) && !upper.any(name[1:]) {
		return false
	}
	if secret, _ := says(name); !secret || isHarmlessKey(name) {
		return false
	}
	// In a name such as token_endpoint, the last word is what the value is.
	if secret, _ := says(name[max(len(name)-len("ticket"), 0):]); !secret && roleOf(name) == harmless {
		return len(word) >= 2*minGenerated && hexDigit.all(word)
	}
	return uuid.MatchString(word) || !isIdentifier(word) && !isTechnical(word) && !isStandIn(word) &&
		(isRandom(word) || alnum.all(word) && passwordSigns(word) >= citedSigns)
}
