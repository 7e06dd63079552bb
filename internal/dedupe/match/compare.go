package match

import (
	"net/http"
	"slices"
)

// agreement is how a submission stands to a family on each point of structure.
type agreement struct {
	domain, operation, status, code, field, setting relation
	// symptom is judged only where the statuses settle nothing.
	symptom kinship
	// opposite is set when its title denies what the family's titles state, or the reverse.
	opposite bool
	// formLetter is set when it copies one of the family's texts and changes the subject.
	formLetter bool
}

func agree(p *Profile, family []*Profile) agreement {
	a := agreement{
		domain:    overall(p, family, func(a, b *Profile) relation { return a.place.domain(&b.place) }),
		operation: overall(p, family, func(a, b *Profile) relation { return a.place.operation(&b.place) }),
		status:    overall(p, family, compareStatuses),
		code:      overall(p, family, func(a, b *Profile) relation { return compareNames(a, b, isCode) }),
		field:     overall(p, family, func(a, b *Profile) relation { return compareNames(a, b, isField) }),
		setting:   overall(p, family, compareSettings),
		opposite:  opposes(p, family),
	}
	if a.status == unknown {
		for _, other := range family {
			a.symptom = max(a.symptom, compareSymptoms(p, other))
		}
	}
	a.formLetter = slices.ContainsFunc(family, func(other *Profile) bool {
		return p.wording.prose.copies(&other.wording.prose) && (a.operation == differs || changesSubject(p, other, family))
	})
	return a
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

// kinship is how close two symptoms are. A family takes the greatest of its profiles'.
type kinship int

const (
	untoldSymptom kinship = iota
	// nearSymptom is two failures of one class, such as "forbidden" and a 401.
	nearSymptom
	otherSymptom
	// fittingSymptom is one within the other, such as a 422 and "refused".
	fittingSymptom
	sameSymptom
)

func (p *Profile) symptoms() []uint32 {
	if p.status() != 0 {
		return p.statuses[:1]
	}
	return p.implied
}

func compareSymptoms(p, other *Profile) kinship {
	class := func(status uint32) uint32 {
		if status < http.StatusContinue {
			return status
		}
		return status / 100
	}
	var equal, near, fitting bool
	for _, a := range p.symptoms() {
		for _, b := range other.symptoms() {
			failures := min(a, b) >= http.StatusBadRequest
			equal = equal || failures && a == b
			near = near || failures && class(a) == class(b)
			fitting = fitting || class(a) == class(b)
		}
	}
	switch {
	case equal:
		return sameSymptom
	case near:
		return nearSymptom
	case fitting:
		return fittingSymptom
	case len(p.symptoms()) > 0 && len(other.symptoms()) > 0:
		return otherSymptom
	}
	return untoldSymptom
}

// opposes reports whether a word of p's title is in the family's titles only with the other sign.
func opposes(p *Profile, family []*Profile) bool {
	return slices.ContainsFunc(p.terms, func(t term) bool {
		return t.titled && t.telling() && differs == overall(p, family, func(_, other *Profile) relation {
			switch theirs := other.find(t.hash); {
			case !theirs.titled:
				return unknown
			case theirs.denied == t.denied:
				return same
			}
			return differs
		})
	})
}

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
