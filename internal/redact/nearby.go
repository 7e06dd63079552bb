package redact

import (
	"slices"
	"strings"

	"earshot/internal/english"
)

const (
	// nearReach is how far on either side of a name its value is sought, and nearNames past how many other names.
	nearReach = 100
	nearNames = 2
)

var (
	// citingWords lead up to the value in a message, a call or a command: "API key provided: abc", fill("abc").
	citingWords = english.Set(`provided given supplied received sent used presented specified passed submitted entered
		typed tried got gave is was as with using use set to from and or but value entry string str time date input header
		parameter invalid incorrect wrong bad expired revoked unknown valid found recognized recognised rejected refused
		malformed disabled mismatch match exist exists verified failed error format short long weak matching matches
		taken registered expected equal accept verify decode parse body old new one mine current default echo fill
		type byte keys parameters params args bindings --body --value --secret-string`)
	// ownerWords say that what follows them is something else's: "the key is not valid for account 8Hq2…".
	ownerWords = strings.Fields(`id ids request trace span account user username client order customer tenant project
		workspace org app commit sha hash fingerprint version build cursor etag kid nonce ref reference job run code
		name named called host server database model device agent pod node image region ticket issue policy class
		method file path url role plan sku ssid on in for at by of`)

	// wordBreak parts the words that are tried, and wordSign is what no ordinary word has.
	wordBreak = newClass(spaceChars + quoteChars + ",;:=()[]{}<>|")
	wordPart  = wordBreak.inverse()
	wordSign  = newClass(digitChars + "!@#$%^&*" + quoteChars)
	labelGap  = newClass(" \t:=>-([<" + quoteChars)
)

// findNearby finds the values that no structure ties to their names: in a message, a command or code. A word that the
// name's own sentence cites is judged more readily than one that is merely near.
func (s *scan) findNearby() {
	marked := map[int]bool{}
	for n, f := range s.looseNames {
		from, to := max(f.start-nearReach, 0), min(f.end+nearReach, len(s.text))
		if n > nearNames {
			from = max(from, s.looseNames[n-nearNames-1].end)
		}
		if n+nearNames+1 < len(s.looseNames) {
			to = min(to, s.looseNames[n+nearNames+1].start)
		}
		for i := wordSign.find(s.text[:to], from); i < to; i = wordSign.find(s.text[:to], i) {
			start, end := s.wordAt(i, from, to)
			if start < f.end && f.start < end {
				i = wordPart.skip(s.text[:to], i+1) // That is the name itself, or a string around it.
				continue
			}
			if i = max(end, i+1); end-start < minCode && (end == start || !f.role.isPersonal()) || marked[start] {
				continue
			}
			if l, ok := newCandidate(s.text, f, start, end).link(); ok {
				r := f.role
				if (r == loginHint || r == secretName) && strings.HasSuffix(s.text[:start], " / ") {
					r = passwordName // A login such as "ann / secret1".
				}
				done := s.markValue(r, l)
				i, marked[start] = max(i, done), done > 0
			}
		}
	}
}

// wordAt returns the string that a quote at i opens, or else the word around i. It is empty if that is no value, or
// starts before from.
func (s *scan) wordAt(i, from, to int) (start, end int) {
	text := s.text
	if quote[text[i]] {
		end = s.quotedEnd(i, i+glance)
		opens := (!alnum.at(text, i-1) || text[i-1] == 'b' && !alnum.at(text, i-2)) &&
			!wordBreak.at(text, i+1) && quote.at(text, end) && !alnum.at(text, end+1)
		if !opens || strings.ContainsAny(text[i+1:end], ":={[\"\n") || strings.Count(text[i:end], " ") > 3 {
			return i, i
		}
		return i + 1, end
	}
	start = from + wordPart.skipBack(text[from:], i-from)
	if wordPart.at(text, start-1) || text[start] == '/' {
		end = wordBreak.find(text[:to], i)
		return end, end
	}
	end = wordBreak.find(text, i)
	if amp := strings.LastIndexByte(text[i:end], '&'); amp >= 0 && strings.IndexByte("=[", byteAt(text, end)) >= 0 {
		end = i + amp // The next field of a form.
	} else if assigner.at(text, end) && alnum.at(text, quote.skip(text, end+1)) {
		return end, end // A label.
	}
	if user := lower.skip(text, start); byteAt(text, user) == '%' || byteAt(text, user) == '/' && upper.at(text, user+1) {
		start = user + 1 // A login such as ann/Secret.
	}
	return start, start + len(strings.TrimRight(text[start:padding.skip(text, end)], ".?"))
}

// candidate is a word near a name, with the label before it.
type candidate struct {
	text       string
	name       field
	start, end int
	// lead is the text before the label, and gap is what stands between it and the word.
	lead, label, gap string
}

func newCandidate(text string, name field, start, end int) candidate {
	label, from := wordUpTo(text, start, labelGap)
	return candidate{text, name, start, end, text[:from], label, text[from+len(label) : start]}
}

// link says how firmly the word belongs to the name, if at all.
func (c candidate) link() (link, bool) {
	l := link{strength: nearby, separator: c.start, value: c.start, name: c.name.start}
	quoted := quote.at(c.text, c.start-1) && quote.at(c.text, c.end)
	if quoted {
		l.value--
	} else if !c.wantsNumber() {
		l.end = c.end
	}
	startsMessage := quoted && c.isSubject() && (c.label == "" || c.isValue() || assigner.any(c.gap))
	if !startsMessage && c.isAnothers() {
		return l, false
	}
	if startsMessage || c.isMember() ||
		c.isCited() && inOneSentence(c.text, min(c.name.end, c.end), max(c.name.start, c.start)) {
		// What follows "secret" in quotes is more often its name.
		isNamed := c.followsName() && strings.ContainsAny(c.gap, " (") && c.name.role != chosenName
		l.strength, l.announced = cited, quoted && (startsMessage || isNamed || c.isValue() || c.followsName() && c.isSubject())
	}
	return l, l.strength == cited || !c.wantsNumber()
}

// isAnothers reports whether the word is a key, or the value of another field or thing.
func (c candidate) isAnothers() bool {
	if c.label == "" {
		return strings.HasPrefix(c.text[c.end:], `":`)
	}
	isField := assigner.any(c.gap) && !c.isMember() && !c.isCited() && !c.followsUser() && !c.inProse()
	isUser := c.label == "as" && c.name.role == loginHint
	return !c.followsName() && (isField || isUser || endsInAny(strings.TrimRight(c.label, digitChars), ownerWords))
}

// isCited reports whether a sentence presents the word as a value. Any number may follow "with" or "to".
func (c candidate) isCited() bool {
	label := strings.ToLower(c.label)
	switch {
	case c.followsName() || c.isSubject() || c.isValue():
		return true
	case c.wantsNumber():
		return citingWords[label] && !sentenceWords[label] && label != "error" || label == "is" || label == "was" ||
			label == "as" || strings.Contains(c.gap, "->")
	case label == "":
		return !strings.HasSuffix(c.gap, "[") && c.gap != "=("
	}
	return citingWords[label] || c.followsUser() && c.name.role == passwordName
}

func (c candidate) wantsNumber() bool { return c.name.role.isPersonal() || c.name.role == codeName }

func (c candidate) isValue() bool { return endsInAny(c.label, valueWords) }

// followsName reports whether the label is the name itself. What follows "login" is the user.
func (c candidate) followsName() bool {
	overlaps := len(c.lead) < c.name.end && c.name.start < len(c.lead)+len(c.label)
	return overlaps && (c.name.role != loginHint || strings.HasPrefix(c.label, "-"))
}

// followsUser reports whether the label is a user: "wrong password for ann: abc", "ann:abc".
func (c candidate) followsUser() bool {
	return c.gap == ": " && strings.HasSuffix(c.lead, "for ") || c.gap == ":" && !wordPart.at(c.lead, len(c.lead)-1)
}

// inProse reports whether the label ends a clause, and so names no field: "no key for this resource: abc".
func (c candidate) inProse() bool {
	return strings.HasSuffix(c.lead, " ") && letter.at(c.lead, len(c.lead)-2) && !strings.Contains(c.gap, "=")
}

// isMember reports whether the word is in an object that the name heads: "token": {"refresh": …}.
func (c candidate) isMember() bool {
	if c.name.end > c.start || c.name.role == loginHint {
		return false
	}
	between := c.text[c.name.end:c.start]
	inside := strings.TrimLeft(between, quoteChars+" :=>")
	_, isGroup := cutSuffixFold(c.text[:c.name.end], "secrets")
	holds := endsInAny(c.label, memberWords) || len(c.label) < minWord && c.label != "id" && c.label != "at"
	return (isGroup || strings.HasPrefix(inside, "{") && holds) && !strings.Contains(between, "}")
}

// memberWords end the members of such an object that hold its secret. So do tags of a letter or two: {"S": …}.
var memberWords = append(strings.Fields("access refresh plaintext key number primary secondary"), valueWords...)

// predicates follow a value that a message starts with: "'abc' is not a valid token".
var predicates = []string{" is not ", " is too ", " is your ", " is an invalid ", " does not match "}

func (c candidate) isSubject() bool {
	rest := c.text[quote.skip(c.text, c.end):]
	return slices.ContainsFunc(predicates, func(p string) bool { return strings.HasPrefix(rest, p) })
}

// inOneSentence reports whether no line, sentence or member of an object ends between from and to.
func inOneSentence(text string, from, to int) bool {
	for i := from; i < to; i++ {
		switch c := text[i]; {
		case c == '\n' && alnum.any(text[from:i]) && text[i-1] != ':', c == '}', c == ';',
			c == '.' && blank.at(text, i+1), c == ',' && quote[text[i-1]] && startsMember(text[i+1:]):
			return false
		}
	}
	return true
}

// startsMember reports whether the text starts with a quoted key and its colon.
func startsMember(text string) bool {
	key := blank.skip(text, 0)
	return quote.at(text, key) && byteAt(text, nameChar.skip(text, key+1)+1) == ':'
}
