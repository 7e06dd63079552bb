package redact

import "unicode/utf8"

// class is a set of bytes.
type class [256]bool

const (
	digitChars = "0123456789"
	lowerChars = "abcdefghijklmnopqrstuvwxyz"
	upperChars = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	alnumChars = digitChars + lowerChars + upperChars
	// capitalChars also has the first bytes of the capitals with accents, and of Cyrillic ones.
	capitalChars = upperChars + "\xc3\xc4\xc5\xd0"
	spaceChars   = " \t\r\n"
	wideColon    = "："
	quoteChars   = "\"'`"
)

var (
	digit     = newClass(digitChars)
	hexDigit  = newClass(digitChars + "abcdefABCDEF")
	upper     = newClass(upperChars)
	lower     = newClass(lowerChars)
	letter    = newClass(lowerChars + upperChars)
	alnum     = newClass(alnumChars)
	nameChar  = newClass(alnumChars + "_-")
	base64Std = newClass(alnumChars + "+/=")
	blank     = newClass(" \t")
	lineEnd   = newClass("\r\n")
	space     = newClass(spaceChars)
	quote     = newClass(quoteChars)
	gap       = newClass(spaceChars + quoteChars)
	backslash = newClass(`\`)
	// nonASCII lacks the first byte of the full-width signs, so that a word ends before them.
	nonASCII = func() (c class) {
		for i := utf8.RuneSelf; i < len(c); i++ {
			c[i] = i != int(wideColon[0])
		}
		return c
	}()
)

func newClass(members string) *class {
	var c class
	for i := range len(members) {
		c[members[i]] = true
	}
	return &c
}

func (c *class) inverse() *class {
	var other class
	for i, member := range c {
		other[i] = !member
	}
	return &other
}

// at reports whether the text has a member at i, which may be out of range.
func (c *class) at(text string, i int) bool { return i >= 0 && i < len(text) && c[text[i]] }

// skip returns the index of the first byte from i on that is no member.
func (c *class) skip(text string, i int) int {
	for i < len(text) && c[text[i]] {
		i++
	}
	return i
}

// skipBack returns the start of the run of members that ends at i.
func (c *class) skipBack(text string, i int) int {
	for i > 0 && c[text[i-1]] {
		i--
	}
	return i
}

// find returns the index of the first member from i on, or the text's length.
func (c *class) find(text string, i int) int {
	for i < len(text) && !c[text[i]] {
		i++
	}
	return i
}

func (c *class) any(text string) bool { return c.find(text, 0) < len(text) }

func (c *class) all(text string) bool { return c.skip(text, 0) == len(text) }

func (c *class) count(text string) (n int) {
	for i := c.find(text, 0); i < len(text); i = c.find(text, i+1) {
		n++
	}
	return n
}

// anyRun reports whether any run of members passes the test.
func (c *class) anyRun(text string, test func(string) bool) bool {
	for start := c.find(text, 0); start < len(text); start = c.find(text, c.skip(text, start)) {
		if test(text[start:c.skip(text, start)]) {
			return true
		}
	}
	return false
}

// byteAt returns the byte at i, or 0 when i is out of range.
func byteAt(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

// trigrams is a quick test of whether three bytes may be those of a listed word. It keeps the five bits of each that
// tell one letter from another, whatever its case.
type trigrams [1 << 15]bool

func trigram(a, b, c byte) int { return int(a&31)<<10 | int(b&31)<<5 | int(c&31) }

func lowerByte(c byte) byte {
	if upper[c] {
		return c + 'a' - 'A'
	}
	return c
}
