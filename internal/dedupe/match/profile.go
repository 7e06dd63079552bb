package match

import (
	"encoding/binary"
	"errors"
)

// Version numbers the way that Describe reads text. Raise it with any change that alters a profile or a
// fingerprint: stored profiles are then made again from their reports.
const Version = 2

// kind is how much a term can tell about a fault. A term of several kinds takes the greatest.
type kind uint8

const (
	kindNone kind = iota
	// Values (numbers, ids), and phrases and themes, count for a match when shared, and never against one.
	kindValue
	kindPhrase
	kindComplaint
	kindPlain
	kindCommon
	kindWord
	kindName
	kindField
	kindCode
)

const maxCount = 15

type term struct {
	hash   uint32
	kind   kind
	weight uint8
	// inProse and inEvidence count its whole mentions.
	inProse, inEvidence uint8
	titled              bool
	// denied marks a word that the title negates.
	denied bool
	// vague marks a name made of everyday words, such as invalid_request.
	vague bool
	// given marks a word of the operation or domain, which every report about them may use.
	given bool
}

// Profile is what is kept of a submission to compare later ones with. It holds hashes, never text.
type Profile struct {
	place place
	// statuses are those that it says it got, the main one first.
	statuses []uint32
	// implied are the statuses that it describes without a number. One below 10 is a class, such as 4 for 4xx.
	implied []uint32
	// settings holds pairs: a parameter and the value that it had.
	settings []uint32
	wording  wording
	// terms are ordered by hash.
	terms []term
}

// The encoding is shared by all versions, so that a profile outlives its report and an upgrade.
const (
	wordingBytes = 3 * sketchBits / 8
	termBytes    = 7
	flagTitled   = 1 << 4
	flagVague    = 1 << 5
	flagGiven    = 1 << 6
	flagDenied   = 1 << 7
)

var errDamaged = errors.New("the stored profile is damaged")

// Encode returns the profile as bytes.
func (p *Profile) Encode() []byte {
	data := make([]byte, 0, 2*wordingBytes+termBytes*len(p.terms))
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
		flags := byte(t.kind) | flag(t.titled, flagTitled) | flag(t.vague, flagVague) | flag(t.given, flagGiven) | flag(t.denied, flagDenied)
		data = append(binary.LittleEndian.AppendUint32(data, t.hash), flags, t.weight, t.inProse<<4|t.inEvidence)
	}
	return data
}

// Decode reverses Encode.
func Decode(data []byte) (*Profile, error) {
	p := &Profile{}
	for _, list := range p.lists() {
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
	p.terms = make([]term, len(data)/termBytes)
	for i := range p.terms {
		b := data[i*termBytes:]
		p.terms[i] = term{
			hash: binary.LittleEndian.Uint32(b), kind: min(kind(b[4]&0xF), kindCode), weight: b[5], inProse: b[6] >> 4, inEvidence: b[6] & 0xF,
			titled: b[4]&flagTitled != 0, vague: b[4]&flagVague != 0, given: b[4]&flagGiven != 0,
			denied: b[4]&flagDenied != 0,
		}
	}
	return p, nil
}

func (p *Profile) lists() []*[]uint32 {
	return []*[]uint32{&p.place.method, &p.place.path, &p.place.name, &p.place.nouns, &p.place.host, &p.place.product, &p.statuses, &p.implied, &p.settings}
}

func flag(set bool, bit byte) byte {
	if set {
		return bit
	}
	return 0
}
