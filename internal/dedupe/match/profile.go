package match

import (
	"encoding/binary"
	"errors"
	"slices"
)

// Version numbers the way that Describe reads text. Raise it with any change that alters a profile or a
// fingerprint: stored ones are then made again from their reports. Another local model needs a migration instead,
// which sets the stored embeddings to null.
const Version = 4

// kind is how much a term can tell about a fault. A term of several kinds takes the greatest.
// Stored profiles hold these numbers.
type kind uint8

const (
	kindNone kind = iota
	// kindValue is a number or an id. It counts for a match when shared, and against one only as a limit.
	kindValue
	// kindPhrase and kindCommon are found only in profiles of version 2.
	kindPhrase
	kindComplaint
	kindPlain
	kindCommon
	kindWord
	kindName
	kindField
	kindCode
)

var kindWeight = [...]float64{
	kindValue: 0.9, kindComplaint: 0.2, kindPlain: 0.4, kindCommon: 1, kindWord: 1, kindName: 0.8, kindField: 1.2,
	kindCode: 0.7,
}

const (
	givenWeight = 0.15
	vagueWeight = 0.4
	maxCount    = 15
)

type term struct {
	hash   uint32
	kind   kind
	weight uint8
	// inProse and inEvidence count its whole mentions.
	inProse, inEvidence uint8
	titled              bool
	// denied marks a word that the headline negates.
	denied bool
	// vague marks a name made of complaint words, such as invalid_request.
	vague bool
	// given marks a word of the operation or domain, which every report about them may use.
	given bool
}

// worth is what a term counts for before its rarity is known.
func (t term) worth() float64 {
	worth := kindWeight[t.kind] * float64(t.weight) / weightScale
	if t.given {
		worth *= givenWeight
	}
	if t.vague {
		worth *= vagueWeight
	}
	return worth
}

// telling terms say something about the fault that its operation and status do not.
func (t term) telling() bool { return t.kind > kindPlain && !t.given && !t.vague }

// Profile is what is kept of a submission to compare later ones with. Beside its operation it holds hashes, never text.
type Profile struct {
	operation operation
	api       api
	// statuses are those that it says it got, the main one first.
	statuses []uint32
	// implied are the statuses that it describes without a number. One below 10 is a class, such as 4 for 4xx.
	implied []uint32
	// settings holds pairs: a parameter and the value that it had.
	settings []uint32
	wording  wording
	// foreign is set when its prose is not English.
	foreign bool
	// terms are ordered by hash.
	terms []term
}

// find returns the term with that hash, or the zero term.
func (p *Profile) find(sum uint32) term {
	// This is the matcher's innermost loop, so it does without the call that slices.BinarySearchFunc makes at each step.
	low, high := 0, len(p.terms)
	for low < high {
		if middle := (low + high) / 2; p.terms[middle].hash < sum {
			low = middle + 1
		} else {
			high = middle
		}
	}
	if low < len(p.terms) && p.terms[low].hash == sum {
		return p.terms[low]
	}
	return term{}
}

func (p *Profile) has(sum uint32) bool { return p.find(sum).kind != kindNone }

// isVague reports whether it says only that something failed.
func (p *Profile) isVague() bool { return !slices.ContainsFunc(p.terms, term.telling) }

// isSilent reports whether it says nothing beyond its operation.
func (p *Profile) isSilent() bool {
	return p.status() == 0 && !slices.ContainsFunc(p.terms, func(t term) bool { return !t.given })
}

func countTerms(terms []term, counts func(term) bool) int {
	count := 0
	for _, t := range terms {
		if counts(t) {
			count++
		}
	}
	return count
}

// A profile outlives its report and an upgrade, so Decode reads those of version 2 as well.
const (
	// The first byte gives the language. Version 2 began with lists about the operation instead, and so with 0 or 1.
	markEnglish  = 2
	markForeign  = 3
	formerLists  = 4
	wordingBytes = 3 * sketchBits / 8
	termBytes    = 7
	flagTitled   = 1 << 4
	flagVague    = 1 << 5
	flagGiven    = 1 << 6
	flagDenied   = 1 << 7
)

var errDamaged = errors.New("the stored profile is damaged")

// Encode returns the profile as bytes, without its operation.
func (p *Profile) Encode() []byte {
	data := append(make([]byte, 0, 2*wordingBytes+termBytes*len(p.terms)), max(markEnglish, flag(p.foreign, markForeign)))
	for _, list := range p.lists() {
		data = append(data, byte(len(*list)))
		for _, value := range *list {
			data = binary.LittleEndian.AppendUint32(data, value)
		}
	}
	for _, s := range p.wording.all() {
		for _, word := range s {
			data = binary.LittleEndian.AppendUint64(data, word)
		}
	}
	for _, t := range p.terms {
		flags := byte(t.kind) | flag(t.titled, flagTitled) | flag(t.vague, flagVague) | flag(t.given, flagGiven) |
			flag(t.denied, flagDenied)
		data = append(binary.LittleEndian.AppendUint32(data, t.hash), flags, t.weight, t.inProse<<4|t.inEvidence)
	}
	return data
}

// Decode reverses Encode.
func Decode(operation string, data []byte) (*Profile, error) {
	p := &Profile{operation: operationOf(operation)}
	lists := p.lists()
	if len(data) > 0 && data[0] >= markEnglish {
		p.foreign, data = data[0] == markForeign, data[1:]
	} else {
		lists = append(slices.Repeat([]*[]uint32{new([]uint32)}, formerLists), lists...)
	}
	for _, list := range lists {
		if len(data) == 0 || len(data) <= 4*int(data[0]) {
			return nil, errDamaged
		}
		count := data[0]
		data = data[1:]
		for range count {
			*list, data = append(*list, binary.LittleEndian.Uint32(data)), data[4:]
		}
	}
	if len(data) < wordingBytes || (len(data)-wordingBytes)%termBytes != 0 {
		return nil, errDamaged
	}
	for _, s := range p.wording.all() {
		for i := range s {
			s[i], data = binary.LittleEndian.Uint64(data), data[8:]
		}
	}
	p.terms = make([]term, 0, len(data)/termBytes)
	for b := range slices.Chunk(data, termBytes) {
		if k := min(kind(b[4]&0xF), kindCode); k != kindPhrase {
			p.terms = append(p.terms, term{
				hash: binary.LittleEndian.Uint32(b), kind: k, weight: b[5], inProse: b[6] >> 4, inEvidence: b[6] & 0xF,
				titled: b[4]&flagTitled != 0, vague: b[4]&flagVague != 0, given: b[4]&flagGiven != 0,
				denied: b[4]&flagDenied != 0,
			})
		}
	}
	return p, nil
}

func (p *Profile) lists() []*[]uint32 {
	return []*[]uint32{&p.api.host, &p.api.product, &p.statuses, &p.implied, &p.settings}
}

func flag(set bool, bit byte) byte {
	if set {
		return bit
	}
	return 0
}
