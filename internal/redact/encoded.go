package redact

import (
	"encoding/base64"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxEncodings is how many layers of base64 are undone.
	maxEncodings = 3
	// sample is how much base64 is decoded to tell text from an id or a hash.
	sample = 12
	// minWrapped is the shortest line that an encoder wraps base64 at.
	minWrapped = 60
)

var (
	base64Char = newClass(alnumChars + "+/_-")
	// joiner is what may stand between a prefix or a path and the base64 after it.
	joiner       = newClass("+/_-")
	padding      = newClass("=")
	base64End    = newClass("=\r\n" + quoteChars)
	standardForm = strings.NewReplacer("-", "+", "_", "/", " ", "", "\t", "", "\r", "", "\n", "")
	// privateKeyBytes starts an OpenSSH key, or PKCS #8, PKCS #1 or SEC 1 in DER, written in hex. A certificate has no
	// version there.
	privateKeyBytes = regexp.MustCompile(`^(?:6f70656e7373682d6b|30(?:[2-7].|81..|82....)02010[01](?:30|028|04[234]))`)
)

// findEncoded marks base64 that holds a secret. It must be one beyond doubt, because cursors and ids are base64 too.
func (s *scan) findEncoded(own []*regexp.Regexp) {
	for done := 0; done < len(s.text) && s.encodings < maxEncodings; {
		start, end := base64Char.nextRun(s.text, done, minToken)
		done = s.searchRun(start, end, own)
	}
}

// searchRun returns how far the text is dealt with.
func (s *scan) searchRun(start, end int, own []*regexp.Regexp) int {
	for ; end-start >= minToken; start = joiner.find(s.text[:end], start) + 1 {
		head := decodeSample(s.text[start:])
		isKey := isPrivateKey(head[:])
		if !isKey && !isText(head[:]) {
			continue
		}
		end = wrappedEnd(s.text, start, end)
		if isKey {
			s.mark(start, padding.skip(s.text, end), kindPrivateKey)
			break
		}
		inner := scan{view: newView(decode(s.text[start:end])), encodings: s.encodings + 1}
		if inner.findSecrets(own); len(inner.found) > 0 {
			s.mark(start, padding.skip(s.text, end), inner.found[0].kind)
		}
		break
	}
	return end
}

func decodeSample(text string) (head [sample * 3 / 4]byte) {
	encoding := base64.RawStdEncoding
	if strings.ContainsAny(text[:sample], "-_") {
		encoding = base64.RawURLEncoding
	}
	_, _ = encoding.Decode(head[:], []byte(text[:sample])) // A mix of the two leaves zeros, which are no text.
	return head
}

// decode reads base64 in either alphabet, as far as it goes: an agent may have cut it short.
func decode(text string) string {
	decoded, _ := base64.RawStdEncoding.DecodeString(standardForm.Replace(text))
	return string(decoded)
}

func isText(data []byte) bool {
	return !slices.ContainsFunc(data, func(c byte) bool { return c < ' ' && !space[c] || c > '~' })
}

func isPrivateKey(head []byte) bool {
	return (head[0] == 0x30 || head[0] == 'o') && privateKeyBytes.MatchString(hex.EncodeToString(head))
}

// wrappedEnd follows base64 over the lines that an encoder broke it into. All but the last have one width.
func wrappedEnd(text string, start, end int) int {
	for width := end - start; width >= minWrapped && width%4 == 0 && end-start == width && lineEnd.at(text, end); {
		start = space.skip(text, end)
		next := base64Char.skip(text, start)
		if next == start || next-start > width || next < len(text) && !base64End[text[next]] {
			break
		}
		end = next
	}
	return end
}

// isBasicLogin reports whether the text is base64 of "name:password".
func isBasicLogin(text string) bool {
	text = strings.TrimRight(text, "=")
	if len(text)%4 == 1 || !base64Char.all(text) {
		return false
	}
	login := decode(text)
	return len(login) >= len("a:b") && strings.Contains(login, ":") && utf8.ValidString(login) &&
		!strings.ContainsFunc(login, unicode.IsControl)
}
