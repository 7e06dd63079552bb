package redact

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// role is what a name says about the value after it.
type role int

const (
	harmless role = iota
	// variant is a last word that leaves the role to the one before it: password_confirmation, API_KEY_PROD.
	variant
	// numberWord does so for the numbers of personal data: pesel_no, Ausweisnummer.
	numberWord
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
	// Words such as "login" and "hmac" are hints: they have no value, but a password or a key may be near them.
	loginHint
	keyHint

	// The roles from here on are those of personal data.
	phoneName
	nationalIDName
	bankAccountName
	cardName
	birthDateName
	streetName
	// maybeStreet is a name such as "address", which machines have too.
	maybeStreet
	personName
	// maybePerson is a name such as "name", which holds a person's only in a record about a person.
	maybePerson
)

func (r role) isPersonal() bool { return r >= phoneName }

// hasValue reports whether a name of this role heads a column or a member of a record.
func (r role) hasValue() bool {
	return r != harmless && r != queryKey && (r < bearerScheme || r.isPersonal())
}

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
		if nonASCII.any(word) { // The index folds only the case of ASCII.
			_, n := utf8.DecodeRuneInString(word)
			for _, capitals := range []string{strings.ToUpper(word[:n]) + word[n:], strings.ToUpper(word)} {
				list = append(list, ending{word: capitals, role: r})
			}
		}
	}
	return list
}

// phrases are whole words in which _ stands for any separator, or none.
func phrases(r role, words string) (list []ending) {
	for word := range strings.FieldsSeq(words) {
		for _, separator := range []string{"_", " ", "-", ".", "[", ""} {
			for _, e := range wholeWords(r, word) {
				e.word = strings.ReplaceAll(e.word, "_", separator)
				list = append(list, e)
			}
		}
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

// endingIndex finds endings by their last three bytes, which dismiss most words at once.
type endingIndex struct {
	has   trigrams
	lists map[int][]ending
}

func indexEndings(list []ending) *endingIndex {
	index := &endingIndex{lists: map[int][]ending{}}
	for _, e := range list {
		for before := range byte(32) { // Anything may come before a word of two letters.
			key := lastTrigram(string(rune(before)) + e.word)
			index.has[key], index.lists[key] = true, append(index.lists[key], e)
			if len(e.word) > 2 {
				break
			}
		}
	}
	return index
}

func lastTrigram(text string) int {
	return trigram(byteAt(text, len(text)-3), byteAt(text, len(text)-2), byteAt(text, len(text)-1))
}

var (
	nameSeparator = newClass("_-.[ ")
	nameSuffix    = newClass(digitChars + "_-")
)

// roleOf returns the role of the name at the end of the text.
func roleOf(text string) role {
	numbered := digit.at(text, len(text)-1)
	text = text[:nameSuffix.skipBack(text, len(text))]
	key := lastTrigram(text)
	if !endings.has[key] {
		return harmless
	}
	for _, e := range endings.lists[key] {
		before, ok := cutSuffixFold(text, e.word)
		// Capitals run together in DBPASS, but a GTIN is no TIN.
		hump := upper.at(text, len(before)) && (!e.role.isPersonal() || !upper.at(before, len(before)-1))
		joined := letter.at(before, len(before)-1) || nonASCII[e.word[0]] && nonASCII.at(before, len(before)-1)
		if !ok || e.numbered && !numbered || e.whole && joined && !hump {
			continue
		}
		if e.role == variant {
			if !nameChar.at(before, len(before)-1) {
				return harmless
			}
			return roleOf(before[max(len(before)-glance/2, 0):])
		}
		if nameSeparator.at(before, len(before)-1) {
			before = before[:len(before)-1]
		}
		for _, q := range e.after {
			if endsInAny(before, q.words) {
				return q.role
			}
		}
		if e.role == numberWord {
			if r := roleOf(before[max(len(before)-glance/2, 0):]); r >= phoneName && r <= cardName {
				return r
			}
			return harmless
		}
		if e.role != harmless { // Otherwise a longer ending may fit: SIN is no "sign in".
			return e.role
		}
	}
	return harmless
}

// endsInAny reports whether the last word of the text, in snake, camel or upper case, is one of these.
func endsInAny(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		i := len(text) - len(word)
		return i >= 0 && lowerByte(text[i]) == word[0] && strings.EqualFold(text[i:], word) &&
			(!letter.at(text, i-1) || upper[text[i]] && !upper[text[i-1]])
	})
}

func cutSuffixFold(text, suffix string) (string, bool) {
	cut := len(text) - len(suffix)
	if cut < 0 || lowerByte(text[cut]) != lowerByte(suffix[0]) || !strings.EqualFold(text[cut:], suffix) {
		return text, false
	}
	return text[:cut], true
}
