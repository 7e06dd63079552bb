package redact

import (
	_ "embed"
	"iter"
	"slices"
	"strings"
	"sync"

	"earshot/internal/english"
)

// The generated lists have a line that gives their source, and then two paragraphs.
var (
	// wordLists are the 7,800 commonest words of English and code, and 13,000 rarer ones.
	//go:embed words_gen.txt
	wordLists string
	// nameLists are given names and surnames.
	//go:embed names_gen.txt
	nameLists string
)

// listed returns a paragraph of a generated file, with further words, as a set that is built on first use.
func listed(file string, paragraph int, more string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		_, lists, _ := strings.Cut(file, "\n")
		return english.Set(strings.Split(lists, "\n\n")[paragraph] + " " + more)
	})
}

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

	// knownWords are the common words of English and code, and those of the trade that are rarer elsewhere.
	knownWords = listed(wordLists, 0, `stale obsolete bogus gibberish junk plaintext cleartext ciphertext bcrypt
			scrypt argon ascii unicode alphanumeric lowercase uppercase whitespace entropy absent legit intact writeonly
			redundant superfluous verbatim overwritten expiry expire reuse vault logon signin sso oauth mfa otp moot ours
			theirs revoke redact sandbox staging webhook bearer csrf xsrf saml oidc hmac tls getenv getpass environ dotenv
			creds passphrase keychain keystore keyvault postgres kubernetes kms ssm gcp azure github gitlab graphql
			grpc dto eof sdk android iphone ipad ios macos linux ubuntu safari firefox chrome nginx kafka mismatch`)
	rarerWords = listed(wordLists, 1, "mon tue wed thu fri sat feb apr june aug sep oct")

	// wellKnown are words that people do make passwords of, though they are common.
	wellKnown = english.Set(`password secret admin root test guest master welcome spring summer autumn winter money
		love hello demo dragon shadow football baseball princess orange purple silver golden freedom coffee`)

	// No list has every adjective, participle and abstract noun, but their endings give them away.
	wordEndings = strings.Fields(`ed ing ly able ible ive ous ful less ic ical ial ual onal tion sion ment ient
		ant ary ory ity ness ance ence`)
	inflections = strings.Fields("s es d ed ing")

	// plainWords say something about a secret and are not it.
	plainWords = english.Set(`true false null nil none undefined empty blank unset yes no ok wrong error valid
		present set string str text object number integer boolean bool bytes optional hidden include omit same-origin
		n/a varchar eof sensitive unavailable available active inactive pending absent any auto`)
	// A complaint gives away a message or an error code wherever it stands, and an opener at its start.
	complaints = english.Set(`required missing invalid incorrect expired revoked rejected refused denied ignored
		malformed mismatch unknown failed unauthorized forbidden must should cannot error exception not too`)
	openers = english.Set(`is was can't does field header ensure please this expected`)
)

// minWord is the length below which letters may be a word by chance.
const minWord = 3

// isKnown reports whether a word, in any case, is a common one or a form of one.
func isKnown(word string) bool {
	known := knownWords()
	word = strings.ToLower(word)
	return known[word] || sentenceWords[word] || slices.ContainsFunc(inflections, func(ending string) bool {
		stem, ok := strings.CutSuffix(word, ending)
		return ok && len(stem) > minWord && (known[stem] || known[strings.TrimPrefix(stem, "un")])
	})
}

// isNear reports whether one of the words stands within a sentence's length of i.
func isNear(text string, i int, words map[string]bool) bool {
	return alnum.anyRun(text[max(i-nearReach, 0):min(i+nearReach, len(text))], func(run string) bool {
		for word := range wordsOf(run) {
			if words[strings.ToLower(word)] {
				return true
			}
		}
		return words[run]
	})
}

// wordsOf yields the runs of letters in a text, split where a capital starts a word: get, API, Key.
func wordsOf(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start := letter.find(text, 0); start < len(text); {
			end := upper.skip(text, start)
			if end-start <= 1 {
				end = lower.skip(text, end)
			} else if lower.at(text, end) {
				end--
			}
			if !yield(text[start:end]) {
				return
			}
			start = letter.find(text, end)
		}
	}
}

// knownLetters counts the letters of a text that are in known words, and those in other words.
func knownLetters(text string) (known, other int) {
	for word := range wordsOf(text) {
		switch {
		case len(word) < minWord:
		case isKnown(word):
			known += len(word)
		default:
			other += len(word)
		}
	}
	return known, other
}

// isMostlyKnown reports whether known words make up more than half of a text's letters and digits.
func isMostlyKnown(text string) bool {
	known, _ := knownLetters(text)
	return 2*known > alnum.count(text)
}

// isAllKnown reports whether a text has known words, no others and no digits.
func isAllKnown(text string) bool {
	known, other := knownLetters(text)
	return other == 0 && 2*known > alnum.count(text) && !digit.any(text)
}

// isOrdinary reports whether a word is one that a report would use about a password, and so is hardly the password.
// Of a compound such as case-sensitive, the last part decides.
func isOrdinary(word string) bool {
	if upper.any(word[min(1, len(word)):]) && lower.any(word) {
		return isAllKnown(word)
	}
	word = strings.ToLower(word)
	last := word[letter.skipBack(word, len(word)):]
	if wellKnown[last] || !wordChar.all(word) {
		return false
	}
	// A plural or a verb such as "hangs", but not a name such as "thomas".
	inflected := len(last) > minWord && last[len(last)-1] == 's' && strings.IndexByte("aious", last[len(last)-2]) < 0
	return isKnown(word) || isKnown(last) || len(last) < minWord || isRemark(word) || inflected ||
		hasEnding(last, wordEndings)
}

func hasEnding(word string, list []string) bool {
	tail := word[min(minWord, len(word)):]
	return slices.ContainsFunc(list, func(ending string) bool { return strings.HasSuffix(tail, ending) })
}

// isRemark reports whether the text is a state, a type, a caption, a validation message or an error code.
func isRemark(text string) bool {
	text = strings.TrimRight(text, ".!?")
	lowered := strings.ToLower(text)
	first, _, spaced := strings.Cut(lowered, " ")
	if plainWords[lowered] || openers[first] {
		return true
	}
	if !spaced && !isWords(text) {
		return false
	}
	var last string
	isSentence := spaced && upper.at(text, 0) && isAllKnown(text)
	for word := range wordsOf(text) {
		if last = strings.ToLower(word); complaints[last] || isSentence && (sentenceWords[last] || last == "password") {
			return true
		}
	}
	return len(last) > minCode && strings.HasSuffix(last, "ed") && isAllKnown(text)
}
