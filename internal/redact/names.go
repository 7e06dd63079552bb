package redact

import (
	"slices"
	"strings"
)

// role is what a name says about the value after it.
type role int

const (
	harmless role = iota
	// thingName is a label that is known to be harmless, such as that of an order, a product or a town.
	thingName
	// identityWord is one such as "civil", which tells of a person only before "number" or "card".
	identityWord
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
	return r >= maybeKey && r != queryKey && (r < bearerScheme || r.isPersonal())
}

// isSure reports whether a name of this role would not be found in a cursor.
func (r role) isSure() bool { return r >= credentialName && r <= basicScheme && r != codeName }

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

// suffixes are endings that count in any name, as in PGPASSWORD, and wholeWords those that need a word to themselves.
func suffixes(r role, words string) []ending   { return endingsOf(r, words, false) }
func wholeWords(r role, words string) []ending { return endingsOf(r, words, true) }

func endingsOf(r role, words string, whole bool) (list []ending) {
	for word := range strings.FieldsSeq(words) {
		list = append(list, ending{word: word, role: r, whole: whole})
	}
	return list
}

// indexEndings finds endings by their last three bytes.
func indexEndings(list []ending) *index[ending] {
	var x index[ending]
	for _, e := range list {
		for before := range byte(32) { // Anything may come before a word of two letters.
			if x.add(lastTrigram(string(rune(before))+e.word), e); len(e.word) > 2 {
				break
			}
		}
	}
	return &x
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
	for _, e := range endings.get(lastTrigram(text)) {
		before, ok := cutSuffixFold(text, e.word)
		// Capitals run together in DBPASS, but a GTIN is no TIN.
		hump := upper.at(text, len(before)) && (!e.role.isPersonal() || !upper.at(before, len(before)-1))
		if !ok || e.numbered && !numbered || e.whole && letter.at(before, len(before)-1) && !hump {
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
