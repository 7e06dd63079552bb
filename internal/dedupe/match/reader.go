package match

import (
	"encoding/binary"
	"strings"
	"unicode"

	"earshot/internal/apispec/surface"
)

// section is a part of a submission.
type section int

const (
	inTitle section = iota
	inSummary
	inHypothesis
	inEvidence
	inSurface
)

// A title weighs little more than the rest, since many tell what the fault cost and not what it is.
var sectionWeight = [...]float32{inTitle: 1.1, inSummary: 1, inHypothesis: 0.8, inEvidence: 0.6, inSurface: 0.7}

// messageWeight lowers the words of an error payload, since an API answers many faults with one message.
const messageWeight = 0.3

// reader gathers the terms of one submission.
type reader struct {
	status string
	found  []foundTerm
	places map[uint32]int
	// masked is the text as a series of hashes, with every id and number alike.
	masked  []byte
	wording wording
	// settings holds pairs: a parameter and the value that it had.
	settings []uint32
	// implied are the statuses that the prose describes without a number.
	implied []uint32
	// headline is the section that names the fault: the title, if there is one.
	headline    section
	serverError bool
	// foreign is set when the prose is not English.
	foreign bool

	cursor
}

// cursor is the reader's state within one section.
type cursor struct {
	section                      section
	last, lastButOne, lastButTwo string
	lastHash                     uint32
	// inMessage is set within a payload's message, and inData within any other of its strings.
	inData, inMessage bool
	line              logLine
}

type foundTerm struct {
	term
	mentions float32
}

func (r *reader) read(text string, in section) {
	r.cursor = cursor{section: in}
	for tok := range tokens(text) {
		lower := strings.ToLower(tok.text)
		r.noteQuotes(tok.gap)
		r.noteSetting(tok, lower)
		r.noteSymptom(lower)
		if in == inEvidence {
			r.noteTrouble(tok, lower)
			r.noteBlamed(tok, lower)
		}
		r.follow(r.take(tok, lower))
		r.last, r.lastButOne, r.lastButTwo = lower, r.last, r.lastButOne
	}
	r.follow(1)
}

// noteQuotes follows the strings of a JSON payload.
func (r *reader) noteQuotes(gap string) {
	if !strings.ContainsAny(gap, "\"\n") {
		return
	}
	opensValue := strings.Contains(gap, `":`) && strings.HasSuffix(gap, `"`) && strings.Count(gap, `"`) == 2 && !strings.Contains(gap, "{")
	r.inMessage = opensValue && messageLabels[r.last]
	r.inData = opensValue && !r.inMessage && !codeLabels[r.last] && !fieldLabels[r.last]
}

// follow records the wording: which token came after which.
func (r *reader) follow(sum uint32) {
	pair := combine(r.lastHash, sum)
	switch r.section {
	case inSurface:
		return
	case inEvidence:
		r.wording.evidence.add(pair)
	case r.headline:
		r.wording.title.add(pair)
		r.wording.prose.add(pair)
	default:
		r.wording.prose.add(pair)
	}
	if sum != 0 || r.lastHash != 0 {
		r.masked = binary.LittleEndian.AppendUint32(r.masked, sum)
	}
	r.lastHash = sum
}

// take adds a token's terms. It returns the token's hash, or 0 if it varies between reports of one fault.
func (r *reader) take(tok token, lower string) uint32 {
	role := r.roleOf(tok, lower)
	numbered := strings.ContainsAny(lower, "0123456789")
	switch {
	case len(lower) > maxTokenBytes, lower == r.status, tok.text == "REDACTED", r.last == "redacted" && tok.gap == ":",
		strings.HasSuffix(tok.gap, "://"), r.last == "http" && tok.gap == "/":
		return 0
	case numbered && (role != kindNone || numberedName.MatchString(tok.text)):
		return r.add(lower, max(role, kindName), true)
	case isDigit(lower[0]) || surface.IsID(tok.text):
		if r.isLimit(tok, lower) {
			return r.add(amount(lower), kindValue, true)
		}
		r.add(amount(lower), kindValue, false)
		return 0
	}
	words := parts(tok.text)
	if len(words) > 1 {
		return r.takeCompound(tok, words, role)
	}
	root, k := classify(strings.Trim(lower, "_"))
	if k == kindNone || len(lower) == 1 && strings.ContainsAny(tok.gap, "'’") {
		return hash(root)
	}
	if role == kindNone && r.foreign && isGrammar(lower) && tok.text == lower {
		k = kindComplaint
	}
	// A server's error message is mostly the same whatever went wrong.
	if r.inMessage && r.serverError {
		k = min(k, kindPlain)
	}
	aside := r.section == inEvidence && role == kindNone && !r.couldNameField(tok, lower)
	return r.add(root, max(k, role), !aside && !r.inData && !r.isProperName(tok))
}

// takeCompound adds a name both whole and in parts, since prose spells it with spaces.
func (r *reader) takeCompound(tok token, words []string, role kind) uint32 {
	var whole strings.Builder
	best := kindComplaint
	for _, word := range words {
		root, k := classify(word)
		whole.WriteString(root)
		if k != kindNone {
			r.add(root, k, false)
		}
		best = max(best, k)
	}
	k := max(role, kindName)
	if role == kindNone && !strings.ContainsAny(tok.text, "_.") && tok.text == strings.ToLower(tok.text) {
		k = best // Hyphenated prose.
	} else if role == kindNone && verbMethods[words[0]] != "" {
		k = kindWord // A tool, not a field.
	}
	sum := r.add(whole.String(), k, !r.inData)
	r.found[r.places[sum]].vague = best < kindWord
	return sum
}

// isProperName spots a person, place or day, which is an example and not the fault.
func (r *reader) isProperName(tok token) bool {
	return tok.gap == " " && nameLeads[r.last] && len(tok.text) > 1 && unicode.IsUpper(rune(tok.text[0])) && unicode.IsLower(rune(tok.text[1]))
}

// add counts a mention. A whole mention is one that could fill the blank in a form letter.
func (r *reader) add(key string, k kind, whole bool) uint32 {
	sum := hash(key)
	t := r.mention(sum, k)
	switch {
	case !whole || r.section == inSurface:
	case r.section == inEvidence && k < kindName && !r.line.troubled:
		r.line.waiting = append(r.line.waiting, r.places[sum])
	default:
		t.countWhole(r.section)
	}
	return sum
}

func (t *term) countWhole(in section) {
	if in == inEvidence {
		t.inEvidence = min(t.inEvidence+1, maxCount)
	} else {
		t.inProse = min(t.inProse+1, maxCount)
	}
}

func (r *reader) mention(sum uint32, k kind) *foundTerm {
	place, known := r.places[sum]
	if !known {
		place = len(r.found)
		r.places[sum] = place
		r.found = append(r.found, foundTerm{term: term{hash: sum}})
	}
	t := &r.found[place]
	t.kind = max(t.kind, k)
	weight := sectionWeight[r.section]
	if r.inMessage {
		weight *= messageWeight
	}
	if r.inMessage && r.serverError {
		weight *= messageWeight
	}
	t.mentions += weight
	if r.section == inTitle {
		t.titled = true
	}
	if r.section == r.headline && (denials[r.last] || denials[r.lastButOne]) {
		t.denied = true
	}
	return t
}
