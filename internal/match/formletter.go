package match

import "slices"

// A form letter is one text sent about many faults with only the subject changed. Its copies are more
// alike than any two accounts of one fault, so they are told apart by what differs, however little.

const (
	// copyOverlap is the share of word pairs from which one text is a copy of another.
	copyOverlap = 0.6
	// titleWords is how many telling words two titles share when they name one fault.
	titleWords = 2
	// blankWords is the most that fills a blank. A longer change is another remark.
	blankWords = 2
)

func (s *sketch) copies(other *sketch) bool { return s.overlap(other) >= copyOverlap }

// changesSubject reports whether a copy swaps the original's subject for one that is new to its family.
func changesSubject(p, original *Profile, family []*Profile) bool {
	// Unlike logs differ in many words, so of those only the fields and codes are counted.
	likeLogs := p.wording.evidence.copies(&original.wording.evidence)
	count := func(t term) uint8 {
		if likeLogs || t.kind >= kindField {
			return t.inProse + t.inEvidence
		}
		return t.inProse
	}
	added, removed := surplus(p, original, count), surplus(original, p, count)
	if titlesAgree(p, original) {
		if !p.wording.title.copies(&original.wording.title) {
			retold := func(t term) bool { return t.titled && t.kind < kindName }
			added, removed = slices.DeleteFunc(added, retold), slices.DeleteFunc(removed, retold)
		}
		if isRemark(added) && isRemark(removed) {
			return false
		}
	}
	if len(added) == 0 || len(removed) == 0 {
		return false
	}
	return !slices.ContainsFunc(family, func(other *Profile) bool {
		return !slices.ContainsFunc(added, func(t term) bool { return count(other.find(t.hash)) <= count(original.find(t.hash)) })
	})
}

// surplus lists the possible subjects that p mentions more often than other does.
func surplus(p, other *Profile, count func(term) uint8) (terms []term) {
	for _, t := range p.terms {
		if t.kind >= kindPlain && count(t) > count(other.find(t.hash)) {
			terms = append(terms, t)
		}
	}
	return terms
}

func titlesAgree(p, other *Profile) bool {
	shared := 0
	for _, t := range p.terms {
		if t.titled && t.telling() && other.find(t.hash).titled {
			shared++
		}
	}
	return shared >= titleWords
}

func isRemark(terms []term) bool {
	return len(terms) > blankWords && !slices.ContainsFunc(terms, func(t term) bool { return t.titled || t.kind >= kindName })
}
