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
	nonASCII  = newClass("").with(utf8.RuneSelf, 0xff)
	// alphabetic also has the letters of the scripts that write spaces, but not the quotes and signs of Unicode.
	alphabetic = nameChar.with(utf8.RuneSelf, 0xbf).with(0xc3, 0xe1)
)

func newClass(members string) *class {
	var c class
	for i := range len(members) {
		c[members[i]] = true
	}
	return &c
}

func (c *class) with(first, last int) *class {
	wider := *c
	for i := first; i <= last; i++ {
		wider[i] = true
	}
	return &wider
}

func (c *class) inverse() *class {
	var other class
	for i, member := range c {
		other[i] = !member
	}
	return &other
}

// at reports whether the text has a member at i, which may be out of range.
func (c *class) at(text string, i int) bool { return uint(i) < uint(len(text)) && c[text[i]] }

// skip returns the index of the first byte from i on that is no member.
func (c *class) skip(text string, i int) int {
	for uint(i) < uint(len(text)) && c[text[i]] { // As unsigned, the test spares a check of bounds.
		i++
	}
	return i
}

// skipBack returns the start of the run of members that ends at i.
func (c *class) skipBack(text string, i int) int {
	for uint(i-1) < uint(len(text)) && c[text[i-1]] {
		i--
	}
	return i
}

// find returns the index of the first member from i on, or the text's length.
func (c *class) find(text string, i int) int {
	for uint(i) < uint(len(text)) && !c[text[i]] {
		i++
	}
	return i
}

// nextRun returns the first run of at least n members from i on, or an empty one at the text's end. It tries only
// every nth byte, since such a run covers one.
func (c *class) nextRun(text string, i, n int) (start, end int) {
	for i += n - 1; uint(i) < uint(len(text)); i += n {
		if c[text[i]] {
			start, i = c.skipBack(text, i), c.skip(text, i)
			if i-start >= n {
				return start, i
			}
		}
	}
	return len(text), len(text)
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
	for start, end := c.find(text, 0), 0; start < len(text); start = c.find(text, end) {
		if end = c.skip(text, start); test(text[start:end]) {
			return true
		}
	}
	return false
}

// byteAt returns the byte at i, or 0 when i is out of range.
func byteAt(text string, i int) byte {
	if uint(i) >= uint(len(text)) {
		return 0
	}
	return text[i]
}

// trigram keeps the five bits of each byte that tell one letter from another, whatever its case.
func trigram(a, b, c byte) int { return int(a&31)<<10 | int(b&31)<<5 | int(c&31) }

// index finds words by a trigram of theirs, which dismisses most of a text at once.
type index[T any] struct {
	// slots holds a place in lists, counted from 1.
	slots [1 << 15]uint16
	lists [][]T
}

func (x *index[T]) add(key int, item T) {
	if x.slots[key] == 0 {
		x.lists = append(x.lists, nil)
		x.slots[key] = uint16(len(x.lists))
	}
	x.lists[x.slots[key]-1] = append(x.lists[x.slots[key]-1], item)
}

func (x *index[T]) get(key int) []T {
	if slot := x.slots[key]; slot != 0 {
		return x.lists[slot-1]
	}
	return nil
}

func lowerByte(c byte) byte {
	if upper[c] {
		return c + 'a' - 'A'
	}
	return c
}
