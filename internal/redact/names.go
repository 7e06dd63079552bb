package redact

import (
	"slices"
	"strings"
)

// role is what a name says about the value after it.
type role int

const (
	harmless role = iota
	// maybeKey is a name such as "key", whose value is a secret only if it looks like one.
	maybeKey
	// loginName is a maybeKey whose value may be a name and a password in base64.
	loginName
	// sessionName is a maybeKey whose value is often plain hex, which elsewhere would be a hash.
	sessionName
	// queryKey is a name such as "code", which holds a secret only in a URL.
	queryKey
	// signatureName holds a secret only in a URL, where it is all that a signed link needs.
	signatureName
	// secretName is a name such as "token", which has harmless meanings too. A credentialName, such as "api_key", has
	// none.
	secretName
	credentialName
	// chosenName is a credentialName whose value a person may have made up from words.
	chosenName
	// codeName holds a PIN or a one-time code.
	codeName
	passwordName
	authorizationName
	cookieName
	bearerScheme
	basicScheme
	userFlag

	// The roles from here on are those of personal data.
	phoneName
	nationalIDName
	bankAccountName
	birthDateName
	streetName
	// maybeStreet is a name such as "address", which machines have too.
	maybeStreet
	personName
	// maybePerson is a name such as "name", which holds a person's only in a record about a person.
	maybePerson
)

func (r role) isPersonal() bool { return r >= phoneName }

// isSure reports whether a name of this role would not be found in a cursor.
func (r role) isSure() bool {
	return slices.Contains([]role{
		credentialName, chosenName, passwordName, authorizationName, bearerScheme, basicScheme, cookieName,
	}, r)
}

// ending gives the role of the names that end in a word.
type ending struct {
	word string
	role role
	// whole means that no other letters may run into the word, and numbered that a digit must follow it.
	whole, numbered bool
	// after gives other roles by the word before, with or without a separator: "page token", "nextPageToken".
	after []qualifier
}

type qualifier struct {
	role  role
	words []string
}

func is(r role, words string) qualifier { return qualifier{r, strings.Fields(words)} }

func after(qualifiers ...qualifier) []qualifier { return qualifiers }

// suffixes are endings that count in any name, as in PGPASSWORD.
func suffixes(r role, words string) (list []ending) {
	for word := range strings.FieldsSeq(words) {
		list = append(list, ending{word: word, role: r})
	}
	return list
}

func wholeWords(r role, words string) []ending {
	list := suffixes(r, words)
	for i := range list {
		list[i].whole = true
	}
	return list
}

// indexEndings finds endings by their last byte.
func indexEndings(list []ending) *[256][]ending {
	var index [256][]ending
	for _, e := range list {
		last := e.word[len(e.word)-1]
		index[last] = append(index[last], e)
	}
	return &index
}

var (
	nameSeparator = newClass("_-. ")
	nameSuffix    = newClass(digitChars + "_-")
	// Names that repeat or encode the one before them: password_confirmation, SECRET_KEY_BASE.
	nameTails = []string{"_confirmation", "confirmation", "_confirm", "_base", "_value", "_hash", "_digest"}
)

// lastLetters holds the end of every ending and tail, which dismisses most words at once.
var lastLetters = func() *trigrams {
	var set trigrams
	words := slices.Clone(nameTails)
	for _, e := range slices.Concat(endings[:]...) {
		words = append(words, e.word)
	}
	for _, word := range words {
		for before := range byte(32) {
			set[lastTrigram(string(rune(before))+word)] = true // Anything may come before a word of two letters.
		}
	}
	return &set
}()

func lastTrigram(text string) int {
	return trigram(byteAt(text, len(text)-3), byteAt(text, len(text)-2), byteAt(text, len(text)-1))
}

// roleOf returns the role of the name at the end of the text.
func roleOf(text string) role {
	numbered := digit.at(text, len(text)-1)
	text = text[:nameSuffix.skipBack(text, len(text))]
	if !lastLetters[lastTrigram(text)] {
		return harmless
	}
	for _, tail := range nameTails {
		text, _ = cutSuffixFold(text, tail)
	}
	for _, e := range endings[lowerByte(byteAt(text, len(text)-1))] {
		before, ok := cutSuffixFold(text, e.word)
		// Capitals run together in DBPASS, but a GTIN is no TIN.
		hump := upper.at(text, len(before)) && (!e.role.isPersonal() || !upper.at(before, len(before)-1))
		if !ok || e.numbered && !numbered || e.whole && letter.at(before, len(before)-1) && !hump {
			continue
		}
		if nameSeparator.at(before, len(before)-1) {
			before = before[:len(before)-1]
		}
		for _, q := range e.after {
			if endsInAny(before, q.words) {
				return q.role
			}
		}
		return e.role
	}
	return harmless
}

// endsInAny reports whether the last word of the text, in snake, camel or upper case, is one of these.
func endsInAny(text string, words []string) bool {
	for _, word := range words {
		before, ok := cutSuffixFold(text, word)
		hump := upper.at(text, len(before)) && !upper.at(before, len(before)-1)
		if ok && (hump || !letter.at(before, len(before)-1)) {
			return true
		}
	}
	return false
}

func cutSuffixFold(text, suffix string) (string, bool) {
	cut := len(text) - len(suffix)
	if cut < 0 || lowerByte(text[cut]) != suffix[0] || !strings.EqualFold(text[cut:], suffix) {
		return text, false
	}
	return text[:cut], true
}
