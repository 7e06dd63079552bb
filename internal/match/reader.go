package match

import (
	"encoding/binary"
	"strings"
	"unicode"

	"earshot/internal/surface"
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
var sectionWeight = [...]float32{inTitle: 1.3, inSummary: 1, inHypothesis: 0.8, inEvidence: 0.7, inSurface: 0.7}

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

	// The state within the section being read.
	section                      section
	last, lastButOne, lastButTwo string
	lastHash                     uint32
	lastRoot                     string
	inData, inMessage            bool
}

type foundTerm struct {
	term
	word     string
	mentions float32
}

func (r *reader) read(text string, in section) {
	r.section, r.last, r.lastButOne, r.lastHash, r.lastRoot, r.inData, r.inMessage = in, "", "", 0, "", false, false
	for tok := range tokens(text) {
		lower := strings.ToLower(tok.text)
		if strings.ContainsAny(tok.gap, "\"\n") {
			opensValue := strings.Contains(tok.gap, `":`) && strings.HasSuffix(tok.gap, `"`) && strings.Count(tok.gap, `"`) == 2 &&
				!strings.Contains(tok.gap, "{")
			r.inMessage = opensValue && messageLabels[r.last]
			r.inData = opensValue && !r.inMessage && !codeLabels[r.last] && !fieldLabels[r.last]
		}
		r.noteSetting(tok, lower)
		r.noteSymptom(lower)
		r.follow(r.take(tok, lower))
		r.last, r.lastButOne, r.lastButTwo = lower, r.last, r.lastButOne
	}
	r.follow(1)
}

// follow records the wording: which token came after which.
func (r *reader) follow(sum uint32) {
	pair := combine(r.lastHash, sum)
	switch r.section {
	case inSurface:
		return
	case inEvidence:
		r.wording.evidence.add(pair)
	case inTitle:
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
	previous := r.lastRoot
	r.lastRoot = ""
	role := r.roleOf(tok, lower)
	numbered := strings.ContainsAny(lower, "0123456789")
	switch {
	case len(lower) > maxTokenBytes, lower == r.status, tok.text == "REDACTED", r.last == "redacted" && tok.gap == ":",
		strings.HasSuffix(tok.gap, "://"):
		return 0
	case numbered && (role != kindNone || numberedName.MatchString(tok.text)):
		return r.add(lower, lower, max(role, kindName), true)
	case isDigit(lower[0]) || surface.IsID(tok.text):
		r.add(amount(lower), lower, kindValue, false)
		return 0
	}
	words := parts(tok.text)
	if len(words) > 1 {
		return r.takeCompound(tok, words, role)
	}
	root, k := meaning(strings.Trim(lower, "_"))
	if k == kindNone || len(lower) == 1 && strings.ContainsAny(tok.gap, "'’") {
		return hash(root)
	}
	if previous != "" && tok.gap == " " && r.section != inEvidence {
		r.add(previous+root, r.last+" "+lower, kindPhrase, false)
	}
	r.lastRoot = root
	return r.add(root, lower, max(k, role), !r.inData && !r.isProperName(tok))
}

// takeCompound adds a name both whole and in parts, since prose spells it with spaces.
func (r *reader) takeCompound(tok token, words []string, role kind) uint32 {
	var whole strings.Builder
	best := kindComplaint
	for _, word := range words {
		root, k := meaning(word)
		whole.WriteString(root)
		if k != kindNone {
			r.add(root, word, k, false)
		}
		best = max(best, k)
	}
	k := max(role, kindName)
	if role == kindNone && !strings.ContainsAny(tok.text, "_.") && tok.text == strings.ToLower(tok.text) {
		k = best // Hyphenated prose.
	} else if role == kindNone && verbMethods[words[0]] != "" {
		k = kindWord // A tool, not a field.
	}
	sum := r.add(whole.String(), tok.text, k, !r.inData)
	r.found[r.places[sum]].vague = best < kindWord
	return sum
}

// isProperName spots a person, place or day, which is an example and not the fault.
func (r *reader) isProperName(tok token) bool {
	return tok.gap == " " && nameLeads[r.last] && len(tok.text) > 1 && unicode.IsUpper(rune(tok.text[0])) && unicode.IsLower(rune(tok.text[1]))
}

// add counts a mention. A whole mention is one that could fill the blank in a form letter.
func (r *reader) add(key, word string, k kind, whole bool) uint32 {
	sum := hash(key)
	place, known := r.places[sum]
	if !known {
		place = len(r.found)
		r.places[sum] = place
		r.found = append(r.found, foundTerm{term: term{hash: sum}, word: word})
	}
	t := &r.found[place]
	t.kind = max(t.kind, k)
	weight := sectionWeight[r.section]
	if r.inMessage {
		weight *= messageWeight
	}
	t.mentions += weight
	t.titled = t.titled || r.section == inTitle
	switch {
	case !whole || r.section == inSurface:
	case r.section == inEvidence:
		t.inEvidence = min(t.inEvidence+1, maxCount)
	default:
		t.inProse = min(t.inProse+1, maxCount)
	}
	return sum
}

var troubleMarks = []string{"rror", "RROR", "xception", "panic", "FATAL", "ailed"}

// excerpt cuts a long log down to its start, the first sign of trouble after that, and its end.
func excerpt(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	third := limit / 3
	middle := text[third : len(text)-third]
	first := len(middle)
	for _, mark := range troubleMarks {
		if at := strings.Index(middle[:first], mark); at >= 0 {
			first = at
		}
	}
	from := max(0, min(first-third/4, len(middle)-third))
	pieces := []string{text[:third], middle[from : from+third], text[len(text)-third:]}
	for i, piece := range pieces {
		// The words at the cuts may be halves.
		pieces[i] = strings.TrimFunc(piece, isWordRune)
	}
	return strings.Join(pieces, "\n")
}
