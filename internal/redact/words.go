package redact

import (
	"slices"
	"strings"

	"earshot/internal/english"
)

var (
	// sentenceWords carry a sentence on, so a password ends before them.
	sentenceWords = english.Set(`a an the and but or nor so yet then if when while because since as although
		though unless until is are was were be been has have had do does did can could will would should must
		may might not no cannot in on at to for from with without by via of into after before against per over
		under like instead than it its this that these those which who what i we you they he she your their
		there here now again also still always never only just too very even both either anyway twice etc please
		get gets got give gives gave return returns fail fails work works cause causes yield yields produce
		produces throw throws threw result results lead leads trigger triggers show shows say says appear
		appears seem seems sent isn't wasn't doesn't didn't won't can't don't`)

	// aboutPasswords is what reports say of a password, or call its parts, beside everyday words.
	aboutPasswords = english.Set(`weak insecure unsafe secure unsecure stale fresh obsolete bogus garbage
		gibberish junk nonsense plaintext cleartext clear-text ciphertext hash salt bcrypt scrypt argon ascii
		unicode hex base utf alphanumeric lowercase uppercase whitespace case char chars character min max len
		strength entropy regex reset unset forgot forgotten lost stolen leak broken sent resent unsent gone
		absent blank okay legit same intact readonly writeonly write-only read-only nullable static dynamic
		redundant superfluous unused unknown verbatim overwritten expiry expiration lifetime age reuse retry
		rotation prompt box dialog modal manager vault store protection auth login logon signin signup sso oauth
		mfa otp hint reminder update recovery flow grant mode less free param parameter arg argument attribute
		property prop var env flag placeholder column username email wrong incorrect correct right bad fine ok
		invalid valid nil none nan void moot bug longer shorter older newer weaker stronger differ mine ours
		theirs`)

	// wellKnown are passwords that people do choose, though they are everyday words.
	wellKnown = english.Set(`password passw0rd secret admin root test guest default-password master welcome
		summer winter money love hello demo changeme letmein`)

	// Nobody's list has every adjective, participle and abstract noun, but their endings give them away.
	wordEndings = strings.Fields(`ed ing ly able ible ive ous ful less ic ical ial ual onal tion sion ment ient
		ant ary ory ity ness ance ence`)
)

// minStem keeps a short word such as "fred" or "king" from passing for one with an ending.
const minStem = 3

// isOrdinary reports whether a word is one that a report would use about a password, and so is hardly the password.
// Of a compound such as case-sensitive, the last part decides.
func isOrdinary(word string) bool {
	word = strings.ToLower(word)
	if wellKnown[word] || !wordChar.all(word) {
		return false
	}
	if isListed(word) || isRemark(word) {
		return true
	}
	last := word[letter.skipBack(word, len(word)):]
	return isListed(last) || isInflected(last) || slices.ContainsFunc(wordEndings, func(ending string) bool {
		return strings.HasSuffix(last, ending) && len(last) >= len(ending)+minStem
	})
}

// isInflected reports whether a word looks like a plural, or a verb such as "hangs". Names such as "thomas" do not.
func isInflected(word string) bool {
	stem, ok := strings.CutSuffix(word, "s")
	return ok && (isListed(stem) || len(stem) >= minStem && !strings.ContainsAny(stem[len(stem)-1:], "aious"))
}

func isListed(word string) bool {
	return sentenceWords[word] || aboutPasswords[word] || english.IsEveryday(word)
}

// isChosenWord reports whether a short, plain text could be what someone chose as a secret.
func isChosenWord(text string) bool {
	if digit.all(text) {
		return len(text) >= minCode
	}
	return len(text) > 1 && alnum.at(text, 0) && letter.any(text) && !isOrdinary(text) && !isIdentifier(text) &&
		!technicalTerm.MatchString(text) && !statusCode.MatchString(strings.TrimSuffix(text, "s"))
}
