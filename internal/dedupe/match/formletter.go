package match

import "slices"

// A form letter is one text sent about many faults with only the subject changed. Its copies are more
// alike than any two accounts of one fault, so they are told apart by what differs, however little.

const (
	// copyOverlap is the share of word pairs from which one text is a copy of another.
	copyOverlap = 0.6
	// retoldOverlap is the least that two wordings of one text share.
	retoldOverlap = 0.2
	// titleWords is how many telling words two titles share when they name one fault.
	titleWords = 2
	// blankWords is the most that fills a blank. A longer change is another remark.
	blankWords = 2
)

func (s *sketch) copies(other *sketch) bool { return s.overlap(other) >= copyOverlap }

// copies reports whether one submission's prose is a copy of another's. In another language a subject can take many
// more tokens, so less of the text stays the same.
func (p *Profile) copies(other *Profile) bool {
	const foreignOverlap = 0.45
	return p.wording.prose.copies(&other.wording.prose) ||
		p.foreign && other.foreign && p.wording.prose.overlap(&other.wording.prose) >= foreignOverlap
}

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
	c := change{surplus(p, original, count), surplus(original, p, count)}
	sameLogs := likeLogs && !c.has(func(t term) bool { return p.find(t.hash).inEvidence != original.find(t.hash).inEvidence })
	if sameLogs && shareLoggedSubject(p, original) {
		c.drop(isPlain)
	}
	// In another language, words that two titles share may be everyday ones.
	if !p.foreign && titlesAgree(p, original) {
		c.dropRetelling(p.wording.title.copies(&original.wording.title), sameLogs)
	}
	// Two calls of a tool can expect the very same, and get quite different things.
	if p.isUntitled() && original.isUntitled() && p.wording.title.overlap(&original.wording.title) >= retoldOverlap {
		c.dropRewording(shareName(p, original))
	}
	if len(c.added) == 0 || len(c.removed) == 0 {
		return false
	}
	return !slices.ContainsFunc(family, func(other *Profile) bool {
		return !slices.ContainsFunc(c.added, func(t term) bool { return count(other.find(t.hash)) <= count(original.find(t.hash)) })
	})
}

// change holds the possible subjects that a copy adds to its original, and those that it removes.
type change struct{ added, removed []term }

func (c *change) has(is func(term) bool) bool {
	return slices.ContainsFunc(c.added, is) || slices.ContainsFunc(c.removed, is)
}

func (c *change) drop(is func(term) bool) {
	c.added, c.removed = slices.DeleteFunc(c.added, is), slices.DeleteFunc(c.removed, is)
}

// dropRetelling leaves out what two accounts of one fault may differ in, given that their titles name one fault.
func (c *change) dropRetelling(titleCopied, sameLogs bool) {
	paraphrase := sameLogs && max(len(c.added), len(c.removed)) > blankWords
	if !titleCopied {
		c.drop(func(t term) bool { return t.titled && isPlain(t) })
	}
	isAside := func(t term) bool { return !t.titled && isPlain(t) }
	onlyAsides := !c.has(func(t term) bool { return !isAside(t) })
	if onlyAsides && (paraphrase || min(len(c.added), len(c.removed)) > blankWords) {
		*c = change{}
	}
	// A log names a field in one word, so where each has several of its own, they are chatter.
	isLogged := func(t term) bool { return t.inProse == 0 && isAside(t) }
	if min(countTerms(c.added, isLogged), countTerms(c.removed, isLogged)) > 1 {
		c.drop(isLogged)
	}
}

// dropRewording is for observations, which have no title to say what they are about. Plain words that are too many
// for a blank are another wording. Where both name the same field, so is any change but one word for another.
func (c *change) dropRewording(sameName bool) {
	if longest := max(len(c.added), len(c.removed)); longest > blankWords || sameName && longest > 1 {
		c.drop(isPlain)
	}
}

func isPlain(t term) bool { return t.kind != kindValue && t.kind < kindName }

// shareLoggedSubject reports whether both reports talk of a field or name that their evidence shows too.
func shareLoggedSubject(p, other *Profile) bool {
	return slices.ContainsFunc(p.terms, func(t term) bool { return t.inEvidence > 0 && isSharedName(t, other) })
}

func shareName(p, other *Profile) bool {
	return slices.ContainsFunc(p.terms, func(t term) bool { return isSharedName(t, other) })
}

func isSharedName(t term, other *Profile) bool {
	return (t.kind == kindField || t.kind == kindName) && t.telling() && t.inProse > 0 && other.find(t.hash).inProse > 0
}

// surplus lists the possible subjects that p mentions more often than other does. Of the values, only limits count.
func surplus(p, other *Profile, count func(term) uint8) (terms []term) {
	// The operations have been compared, so a name in one path and not the other is no subject.
	otherSpelling := p.operation.key() != other.operation.key()
	for _, t := range p.terms {
		if t.kind != kindComplaint && (!t.given || !otherSpelling) && count(t) > count(other.find(t.hash)) {
			terms = append(terms, t)
		}
	}
	return terms
}

func (p *Profile) isUntitled() bool {
	return !slices.ContainsFunc(p.terms, func(t term) bool { return t.titled })
}

func titlesAgree(p, other *Profile) bool {
	return countTerms(p.terms, func(t term) bool { return t.titled && t.telling() && other.find(t.hash).titled }) >= titleWords
}
