package match

import (
	"net/http"
	"slices"
)

// relation is how two submissions stand on one point.
type relation int

const (
	differs relation = iota
	unknown
	same
)

// wordsAcrossOperations is how many telling words a fault must share to be the same on another operation.
const wordsAcrossOperations = 5

// obstacle says why a submission cannot join a family however alike they read, or returns "". These cases are rare
// among labelled reports and common in floods, so they are rules and not features.
func obstacle(p *Profile, family []*Profile) string {
	all := func(holds func(other *Profile) bool) bool {
		return !slices.ContainsFunc(family, func(other *Profile) bool { return !holds(other) })
	}
	elsewhere := all(func(other *Profile) bool { return p.operation.link(&other.operation) == 0 })
	switch {
	case overall(p, family, compareAPIs) == differs:
		return "it is about another domain"
	case overall(p, family, compareStatuses) == differs:
		return "it has another status"
	case overall(p, family, compareCodes) == differs:
		return "it has another error code"
	case elsewhere && sharedWords(p, family) < wordsAcrossOperations &&
		all(func(other *Profile) bool { return !mayCall(p, other) && !mayCall(other, p) }):
		return "it is on another operation"
	case !elsewhere && overall(p, family, compareFields) == differs:
		return "it is about another field"
	case overall(p, family, compareSettings) == differs:
		return "it has another value of the same parameter"
	case all(func(other *Profile) bool { return contradicts(p, other) }):
		return "it says the opposite"
	case !all(func(other *Profile) bool {
		return !p.copies(other) || !elsewhere && !changesSubject(p, other, family)
	}):
		return "it has the same wording about another subject"
	}
	return ""
}

// mayCall reports whether a tool may call an endpoint that it is not named after. Then its report speaks of what the
// path names, as one about reserve_table speaks of the booking in POST /bookings.
func mayCall(tool, endpoint *Profile) bool {
	if tool.operation.path != nil || endpoint.operation.path == nil || !endpoint.operation.takes(verbOf(tool.operation.name)) {
		return false
	}
	return slices.ContainsFunc(endpoint.terms, func(t term) bool {
		theirs := tool.find(t.hash)
		return t.given && t.kind > kindPlain && theirs.telling()
	})
}

// sharedWords counts p's telling terms that the family uses too.
func sharedWords(p *Profile, family []*Profile) int {
	return countTerms(p.terms, func(t term) bool {
		return t.telling() && slices.ContainsFunc(family, func(other *Profile) bool { return other.has(t.hash) })
	})
}

// overall is "same" if any of the family agrees, and otherwise "differs" if any disagrees.
func overall(p *Profile, family []*Profile, compare func(a, b *Profile) relation) relation {
	result := unknown
	for _, other := range family {
		switch compare(p, other) {
		case same:
			return same
		case differs:
			result = differs
		case unknown:
		}
	}
	return result
}

func (p *Profile) status() uint32 {
	if len(p.statuses) == 0 {
		return 0
	}
	return p.statuses[0]
}

func compareStatuses(p, other *Profile) relation {
	a, b := p.status(), other.status()
	switch {
	case a == 0 || b == 0 || max(a, b) < http.StatusMultipleChoices:
		return unknown
	case a == b:
		return same
	case slices.Contains(p.statuses, b) || slices.Contains(other.statuses, a):
		return unknown
	}
	return differs
}

func (p *Profile) symptoms() []uint32 {
	if p.status() != 0 {
		return p.statuses[:1]
	}
	return p.implied
}

// compareSymptoms takes two of one class, such as "refused" and a 422, as neither the same nor different.
func compareSymptoms(p, other *Profile) relation {
	class := func(status uint32) uint32 {
		if status < http.StatusContinue {
			return status
		}
		return status / 100
	}
	fitting := false
	for _, a := range p.symptoms() {
		for _, b := range other.symptoms() {
			if a == b && a >= http.StatusBadRequest {
				return same
			}
			fitting = fitting || class(a) == class(b)
		}
	}
	if fitting || len(p.symptoms()) == 0 || len(other.symptoms()) == 0 {
		return unknown
	}
	return differs
}

// opposes reports whether one title denies a word that the other states.
func opposes(p, other *Profile) bool {
	return slices.ContainsFunc(p.terms, func(t term) bool {
		if !t.titled || !t.telling() {
			return false
		}
		theirs := other.find(t.hash)
		return theirs.titled && theirs.denied != t.denied
	})
}

// contradicts reports whether two headlines are much the same but for a denial.
func contradicts(p, other *Profile) bool {
	return p.wording.title.copies(&other.wording.title) && slices.ContainsFunc(p.terms, func(t term) bool {
		theirs := other.find(t.hash)
		return t.kind > kindValue && !t.given && min(t.inProse, theirs.inProse) > 0 && t.denied != theirs.denied
	})
}

func compareCodes(p, other *Profile) relation { return compareNames(p, other, isCode) }

func compareFields(p, other *Profile) relation { return compareNames(p, other, isField) }

func isCode(t term) bool { return t.kind == kindCode }

// isField takes a name in a title for the thing that the report is about.
func isField(t term) bool { return t.kind == kindField || t.kind == kindName && t.titled && !t.given }

// compareNames says "differs" when each profile names something that the other never mentions.
func compareNames(p, other *Profile, counts func(term) bool) relation {
	sharedA, aloneA := namesIn(p, other, counts)
	sharedB, aloneB := namesIn(other, p, counts)
	switch {
	case aloneA && aloneB:
		return differs
	case sharedA || sharedB:
		return same
	}
	return unknown
}

func namesIn(p, other *Profile, counts func(term) bool) (shared, alone bool) {
	for _, t := range p.terms {
		if counts(t) {
			has := other.has(t.hash)
			shared, alone = shared || has, alone || !has
		}
	}
	return shared, alone
}

// compareSettings says "differs" when a parameter that either report talks about had other values in the other.
func compareSettings(p, other *Profile) relation {
	result := unknown
	for mine := range slices.Chunk(p.settings, 2) {
		name := mine[0]
		values := other.valuesOf(name)
		if len(values) == 0 || p.find(name).inProse+other.find(name).inProse == 0 {
			continue
		}
		if !slices.ContainsFunc(p.valuesOf(name), func(value uint32) bool { return slices.Contains(values, value) }) {
			return differs
		}
		result = same
	}
	return result
}

func (p *Profile) valuesOf(name uint32) (values []uint32) {
	for i := 0; i+1 < len(p.settings); i += 2 {
		if p.settings[i] == name {
			values = append(values, p.settings[i+1])
		}
	}
	return values
}
