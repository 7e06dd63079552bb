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
	// secretName is a name such as "token", which has harmless meanings too. A credentialName, such as "api_key", has none.
	secretName
	credentialName
	// chosenName is a credentialName whose value a person may have made up from words.
	chosenName
	// codeName holds a few secret digits.
	codeName
	passwordName
	authorizationName
	cookieName
	bearerScheme
	basicScheme
	userFlag
)

// isSure reports whether a name of this role would not be found in a cursor.
func (r role) isSure() bool {
	return slices.Contains([]role{credentialName, chosenName, passwordName, authorizationName, bearerScheme, basicScheme, cookieName}, r)
}

// ending gives the role of the names that end in a word. The words before it, with or without a
// separator ("page token", "nextPageToken"), can clear it or confirm it.
type ending struct {
	word               string
	role               role
	whole              bool
	clearedBy, sureFor []string
}

var endings = indexEndings([]ending{
	{word: "password", role: passwordName},
	{word: "passwd", role: passwordName},
	{word: "passphrase", role: passwordName},
	{word: "passcode", role: passwordName},
	{word: "pwd", role: passwordName, whole: true},
	{word: "pw", role: passwordName, whole: true},
	{word: "pin", role: codeName, whole: true},
	{word: "otp", role: codeName},
	{word: "cvv", role: passwordName, whole: true},
	{word: "cvc", role: passwordName, whole: true},
	{word: "ssn", role: passwordName, whole: true},
	{word: "pass", role: secretName, whole: true, clearedBy: strings.Fields("first second one boarding tests")},
	{word: "secret", role: chosenName},
	{word: "secrets", role: secretName},
	{word: "jwt", role: maybeKey},
	{word: "connect.sid", role: secretName},
	{word: "credential", role: secretName},
	{word: "credentials", role: secretName},
	{word: "sessid", role: secretName},
	{word: "jsessionid", role: secretName},
	{word: "sessionid", role: sessionName},
	{word: "session_id", role: sessionName},
	{word: "token", role: secretName,
		clearedBy: strings.Fields("page next prev previous continuation pagination paging sync cursor idempotency unexpected cancellation"),
		sureFor:   strings.Fields("auth access refresh api session private bearer")},
	{word: "tokens", role: maybeKey},
	{word: "keys", role: harmless, sureFor: strings.Fields("api access secret")},
	{word: "code", role: queryKey, whole: true},
	{word: "key", role: maybeKey,
		clearedBy: strings.Fields("idempotency idempotent public publishable cache primary foreign partition sort object dedupe dedup request"),
		sureFor: strings.Fields(
			"api access secret private signing encryption auth license account subscription master app application consumer admin client service")},
	{word: "auth", role: loginName, whole: true},
	{word: "session", role: sessionName, whole: true, clearedBy: []string{"checkout"}},
	{word: "sig", role: maybeKey, whole: true},
	{word: "signature", role: harmless, sureFor: strings.Fields("amz goog oauth")},
	{word: "authorization", role: authorizationName},
	{word: "cookie", role: cookieName},
	{word: "cookies", role: cookieName},
	{word: "bearer", role: bearerScheme, whole: true},
	{word: "basic", role: basicScheme, whole: true},
	{word: "-b", role: cookieName, whole: true},
	{word: "-u", role: userFlag},
	{word: "-user", role: userFlag},
})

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
	nameTails = []string{"_confirmation", "confirmation", "_confirm", "_base", "_value"}
)

// lastPairs holds the last two letters of every ending and tail, which dismisses most words at once.
var lastPairs = func() *[1 << 10]bool {
	var pairs [1 << 10]bool
	for _, list := range endings {
		for _, e := range list {
			pairs[pairAtEnd(e.word)] = true
		}
	}
	for _, tail := range nameTails {
		pairs[pairAtEnd(tail)] = true
	}
	return &pairs
}()

// pairAtEnd packs the five bits that tell each of the last two letters from another, whatever its case.
func pairAtEnd(text string) int {
	return int(byteAt(text, len(text)-2)&31)<<5 | int(byteAt(text, len(text)-1)&31)
}

// roleOf returns the role of the name at the end of the text.
func roleOf(text string) role {
	text = text[:nameSuffix.skipBack(text, len(text))]
	if !lastPairs[pairAtEnd(text)] {
		return harmless
	}
	for _, tail := range nameTails {
		text, _ = cutSuffixFold(text, tail)
	}
	for _, e := range endings[lowerByte(byteAt(text, len(text)-1))] {
		before, ok := cutSuffixFold(text, e.word)
		if !ok || e.whole && letter.at(before, len(before)-1) && !upper.at(text, len(before)) {
			continue
		}
		if nameSeparator.at(before, len(before)-1) {
			before = before[:len(before)-1]
		}
		switch {
		case endsInAny(before, e.sureFor):
			return credentialName
		case endsInAny(before, e.clearedBy):
			return harmless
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
