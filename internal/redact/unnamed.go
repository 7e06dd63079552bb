package redact

import (
	"cmp"
	"regexp"
	"strings"

	"earshot/internal/english"
)

// maxKey is the length above which base64 is taken for a file.
const maxKey = 256

const commitLength = 40

var (
	// credentialWords make a name a credential's, and idWords an id's or a public value's. Of several, the last counts.
	credentialWords = english.Set(`key apikey secret token pass pwd passwd password psk session ticket auth login wifi
		credential cred bearer pat sk live hook webhook`)
	idWords = english.Set(`id uid uuid guid sid gid cid kid jti sub request req trace span correlation ray ref reference
		cursor page next prev previous after before marker offset continuation etag match hash checksum digest sha md
		crc integrity fingerprint thumbprint signature sig h version revision rev commit idempotency nonce state
		challenge accept boundary file filename path folder document object name slug label prefix address mint tx
		public pub pubkey publishable site certificate rsa ed nistp base cache user account customer order owner
		parent children video asset item job message event record thread channel project workspace tenant delta
		handle get retrieve fetch find delete deleting cancel uri playlist track sheet conversation booking
		invoice subscription operation installation wallet image audio geometry polyline iterator scroll watermark
		bookmark since`)
	// linkWords name the paths that let their holder in. Their plurals name resources, and come before ids.
	linkWords = english.Set(`reset password verify verification confirm confirmation activate activation invite
		invitation magic login signin unsubscribe recover recovery unlock share token otp join claim hooks hook webhook
		incoming ical s`)
	// linkParameters may hold the secret of such a link. Others hold ids and the address to return to.
	linkParameters = strings.Fields("code key t k c h s st hash md5 mac nonce link otl invite confirmation")

	// openLink is how a sentence introduces such a link, whatever its path.
	openLink = regexp.MustCompile(`(?i)\b(?:shared?|sharing|magic|reset|invit[a-z]+|webhook|private|secret|` +
		`sign-?in|verification|confirmation|activation|unsubscribe) (?:link|url|feed)(?: is| was)?\W{1,3}https?:$`)

	keyRun  = newClass(alnumChars + "_-+/.~")
	leadGap = newClass(" \t\r\n:=<>-([{," + quoteChars)
	// comment is a short one beside a line of code, and its group the words.
	comment = regexp.MustCompile(`(?:^|[\s=;])(?:/\*|//|#) *([A-Za-z_ ]{3,24}?) *(?:\*/|\n|$)`)
)

// findUnnamed turns the burden of proof round for what no known name leads to: a long random word is a secret unless
// something says that it is an id. Hex, UUIDs and short words are so often ids that they need a credential word.
func (s *scan) findUnnamed() {
	text, lastID := s.text, -glance
	for at := digit.find(text, 0); at < len(text); {
		start, i := keyRun.skipBack(text, at), keyRun.skip(text, at)
		if at = digit.find(text, i); i-start < minLone {
			continue
		}
		if isPath(text[start:i]) {
			s.searchSegments(start, i)
			continue
		}
		word := strings.TrimRight(text[start:i], ".")
		switch end := start + len(word); {
		case s.isCalledSecret(start, end) || isLinkParameter(text, start, end):
			s.markWhole(start, end)
		case !looksLikeKey(word):
		case isNextInList(text, lastID, start) || hasIDForm(word) || isCalledID(text, start):
			lastID = i
		default:
			s.markWhole(start, end)
		}
	}
}

// keyLead is the first part of a key that has two: 7184402936:AAH…, 12|Kq7….
var keyLead = regexp.MustCompile(`(?:^|[\s"'=])(\d{6,}:|\w{1,4}\|)$`)

// markWhole marks a key with the parts that a sign joins to it.
func (s *scan) markWhole(start, end int) {
	if m := keyLead.FindStringSubmatch(s.text[max(start-minKey, 0):start]); m != nil && byteAt(s.text, end) != '|' {
		start -= len(m[1])
	}
	if padded := padding.skip(s.text, end); padded > end {
		end = alnum.skip(s.text, padded)
	}
	s.mark(start, end, kindSecret)
}

// isPath tells the slashes of a path, which has words between them, from those of base64.
func isPath(text string) bool {
	return strings.Contains(text, "/") && (text[0] == '/' || strings.Contains(text, ".") || nameChar.anyRun(text,
		func(part string) bool { return len(part) > minWord && (!upper.any(part) || isAllKnown(part)) }))
}

// searchSegments marks the keys in a path. An id has its place after the name of its collection, between two words
// or as a file. After a link word, or that and a short part such as a user's number, hex counts too.
func (s *scan) searchSegments(start, end int) {
	path, previous, inLink := s.text[start:end], "", false
	if long, _ := nameChar.nextRun(path, 0, minGenerated); long == len(path) {
		return
	}
	isOpenLink := strings.HasPrefix(path, "//") && openLink.MatchString(s.text[max(start-glance/2, 0):start])
	for part := range strings.SplitSeq(path, "/") {
		key, extension, _ := strings.Cut(part, ".")
		if inLink && looksGenerated(extension) {
			key = part // A signed token, and no file.
		}
		inLink = inLink || isOpenLink && (start+len(part) == end || !strings.HasSuffix(previous, "s")) ||
			strings.HasPrefix(path, "//hook") ||
			strings.HasPrefix(previous, "invit") && strings.Contains(s.ahead(start), "/accept")
		isIDPlace := len(previous) < 2 || strings.HasSuffix(previous, "s") || idWords[previous] ||
			key != part || letter.all(previous) && start+len(part) < end && letter.at(s.text, start+len(part)+1)
		if inLink && digit.any(key) && looksGenerated(key) && !isResourceID(key) ||
			!isIDPlace && looksLikeKey(key) && !hasIDForm(key) {
			s.mark(start, start+len(key), kindSecret)
		}
		inLink = key == part && letter.anyRun(part, isLinkWord) || len(part) <= minSecret && isLinkWord(previous)
		start, previous = start+len(part)+1, part
	}
}

func isLinkWord(word string) bool { return linkWords[word] || strings.HasSuffix(word, "Webhook") }

// isLinkParameter reports whether a word is the secret of a link such as /verify?t=SECRET, or of one that expires.
func isLinkParameter(text string, start, end int) bool {
	if byteAt(text, start-1) != '=' || !endsInAny(text[:start-1], linkParameters) {
		return false
	}
	around := text[max(start-glance, 0):start]
	path, _, isLink := strings.Cut(around[strings.LastIndexAny(around, spaceChars)+1:], "?")
	around += text[end:gap.find(text[:min(end+glance, len(text))], end)]
	return isLink && isRandom(text[start:end]) && !isResourceID(text[start:end]) &&
		(letter.anyRun(path, isLinkWord) || strings.Contains(around, "xpires=") || strings.Contains(around, "&e="))
}

var keyGroups = regexp.MustCompile(`^(?:\w{4,6}-){3,}\w{4,6}$`)

// looksLikeKey reports whether a word is long, and mixes both cases and digits as only chance does.
func looksLikeKey(word string) bool {
	if len(word) < minGenerated || len(word) > maxKey || upper.count(word) < minWord || !digit.any(word) {
		return false
	}
	known, _ := knownLetters(word)
	if len(word) >= minKey && nameChar.all(word) && keyGroups.MatchString(word) {
		word = strings.ReplaceAll(word, "-", "")
	}
	return 2*known < letter.count(word) && alnum.anyRun(word, func(part string) bool {
		return len(part) >= minLone && upper.count(part) >= minWord && lower.count(part) >= minWord &&
			!hexDigit.all(strings.TrimPrefix(part, "0x"))
	})
}

// binaryStart is how DER, PNG, GIF, gzip, zip and RIFF start in base64.
var binaryStart = regexp.MustCompile(`^(?:MI|iVBOR|R0lGOD|H4sI|UEsDB|UklGR)`)

// hasIDForm reports whether a random word has an id's prefix, is a file's name, or is text or a file in base64.
func hasIDForm(word string) bool {
	const longestID = 27
	if head := decodeSample(word); isText(head[:]) && !strings.Contains(word, ".") || binaryStart.MatchString(word) {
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

// says returns what the name from start to the text's end makes of its value. Its last telling word counts, but a key
// or a token may be known as no secret: "page token".
func says(text string, start int) (secret, id bool) {
	last := ""
	for word := range wordsOf(text[start:]) {
		last = strings.ToLower(word)
		if one := strings.TrimSuffix(last, "s"); idWords[last] || idWords[one] || strings.HasSuffix(one, "hash") ||
			strings.HasSuffix(one, "id") && !isKnown(one) {
			secret, id = false, true
		} else if credentialWords[last] || credentialWords[one] {
			secret, id = true, false
		}
	}
	if (strings.HasSuffix(last, "key") || strings.HasSuffix(last, "token")) && roleOf(text) == harmless {
		return false, true
	}
	return secret, id
}

// isCalledID reports whether the words before start give an id: a name that says so, or in prose any thing's name.
func isCalledID(text string, start int) bool {
	const reach = 3
	if strings.HasSuffix(text[:start], `W/"`) {
		return true // A weak ETag.
	}
	for range reach {
		label, from := wordUpTo(text, start, leadGap)
		end, word := from+len(label), strings.ToLower(label)
		if secret, id := says(text[:end], from); secret || id || word == "code" {
			return !secret
		}
		if !citingWords[word] && !sentenceWords[word] {
			return text[end:start] == " " && letter.all(label) && isKnown(word) && word != "api" &&
				!strings.HasSuffix(word, "ed") && !strings.HasSuffix(word, "ing")
		}
		start = from
	}
	return false
}

// isCalledSecret reports whether a compound name before a word, or a comment on it, makes it a credential.
func (s *scan) isCalledSecret(start, end int) bool {
	word := s.text[start:end]
	name, from := wordUpTo(s.text, start, leadGap)
	label, between := strings.ToLower(name), s.text[from+len(name):start]
	if strings.ContainsAny(between, ",\n{") || between == " " && lower.at(name, 0) || assigner.at(s.text, end) {
		name = ""
	}
	if last := strings.LastIndexByte(word, '_'); last > 0 && len(word)-last > minKey &&
		strings.Count(word, "_") > 1 && !idPrefixes[word[:alnum.skip(word, 0)]] && !isCalledID(s.text, start) {
		name = word[:last] // Its own prefix names it: acme_live_….
	}
	if between == " " && useWords[label] && len(word) >= 2*minGenerated && len(word) != commitLength &&
		isRandom(word) && !isIdentifier(word) && isAboutAccess(s.text, start) {
		return true // "Tried … and got 401."
	}
	if quote.at(s.text, end) && len(word) >= minGenerated {
		name = cmp.Or(commentOn(s.text, start, end), name)
	}
	if secret, _ := says(name, 0); !secret || letter.all(name) && !upper.any(name[1:]) {
		return false
	}
	// In a name such as token_endpoint, the last word is what the value is.
	if secret, _ := says(name, max(len(name)-len("ticket"), 0)); !secret && roleOf(name) == harmless {
		return len(word) >= 2*minGenerated && hexDigit.all(word)
	}
	return uuid.MatchString(word) || !isIdentifier(word) && !isTechnical(word) && !isStandIn(word) &&
		(isRandom(word) || alnum.all(word) && passwordSigns(word) >= citedSigns)
}

// commentOn returns a short comment after a string or on the line before it, unless the string is called an id.
func commentOn(text string, start, end int) string {
	from := max(start-glance, 0)
	from += strings.LastIndexByte(text[from:from+max(strings.LastIndexByte(text[from:start], '\n'), 0)], '\n') + 1
	lines := text[from:lineEnd.find(text[:min(end+glance/2, len(text))], end)]
	if strings.Contains(lines, "# ") || strings.Contains(lines, "// ") || strings.Contains(lines, "/*") {
		if match := comment.FindStringSubmatch(lines); match != nil && !isCalledID(text, start) {
			return match[1]
		}
	}
	return ""
}
