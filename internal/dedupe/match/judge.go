package match

import (
	"cmp"
	"math"
	"slices"

	"earshot/internal/domain"
)

// MaxSimilar is how many problems a verdict lists.
const MaxSimilar = 10

const (
	// pinnedLead lets an operator's example win a near tie.
	pinnedLead = 0.02
	// copyLikeness is where a profile would teach its family nothing.
	copyLikeness = 0.9
)

// Family is a bounded set of profiles of one fault. A problem has one, and one more for each merge or move into it.
type Family struct {
	Candidate
	ProblemID string
	Profiles  []*Profile
	// Pinned is set when an operator put one of the profiles there.
	Pinned bool
	// Closed is set when its problem is resolved or snoozed. Joining would silence or reopen, so it takes a sure match.
	Closed bool
}

// Verdict is where a submission belongs.
type Verdict = domain.Match

// Judge decides which of the families, if any, doc joins.
func (c *Corpus) Judge(doc *Doc, families []Family) Verdict { return fitted.judge(c, doc, families) }

func (weights *signs) judge(c *Corpus, doc *Doc, families []Family) Verdict {
	q := c.query(doc.Profile)
	fits := q.compare(doc.Profile, families)
	for _, f := range fits {
		f.weigh(weights)
		if f.Closed && f.obstacle == "" && (doc.Vague || !f.certain()) {
			f.obstacle = "it is closed or snoozed, and the match is not sure"
		}
	}
	slices.SortStableFunc(fits, func(a, b *fit) int { return cmp.Compare(b.score, a.score) })

	chosen := q.surest(fits)
	if chosen == nil {
		chosen = onlyPossible(doc.Profile, fits)
	}
	if chosen == nil {
		return Verdict{Reason: explainFounding(fits), Similar: similar(fits)}
	}
	chosen.score = max(chosen.score, fits[0].score)
	others := slices.DeleteFunc(fits, func(f *fit) bool { return f.ProblemID == chosen.ProblemID })
	return Verdict{
		ProblemID: chosen.ProblemID,
		Reason:    c.explainJoining(doc, chosen),
		Similar:   similar(append([]*fit{chosen}, others...)),
		Bridge:    similar(slices.DeleteFunc(others, func(f *fit) bool { return !f.sureAlone() })),
		Sure:      chosen.certain() && !doc.Vague,
		Clear:     chosen.clear(),
	}
}

// surest picks the family that clears its need by most. Where an operator has drawn a line between
// families that are all alike, the nearest single example decides instead.
func (q query) surest(fits []*fit) *fit {
	alike := slices.DeleteFunc(slices.Clone(fits), func(f *fit) bool { return !f.sureAlone() })
	lead := func(f *fit) float64 { return f.likeness - f.need }
	switch {
	case len(alike) > 1 && slices.ContainsFunc(alike, func(f *fit) bool { return f.Pinned }):
		lead = func(f *fit) float64 { return q.nearest(f.Profiles) + pinnedLead*one(f.Pinned) }
	case !slices.ContainsFunc(alike, (*fit).sure):
		return nil
	}
	return slices.MaxFunc(alike, func(a, b *fit) int { return cmp.Compare(lead(a), lead(b)) })
}

// onlyPossible settles the cases that words cannot: if exactly one problem has the operation and status, that is the one.
// An observation with no text at all needs only the operation. A vague report attracts no specific one.
func onlyPossible(p *Profile, fits []*fit) *fit {
	hasText := func(p *Profile) bool { return len(p.terms) > 0 || p.status() != 0 }
	var found *fit
	for _, f := range fits {
		silent := !hasText(p) || !slices.ContainsFunc(f.Profiles, hasText)
		vague := f.lopsided && p.substance() == 0 && f.status == same
		switch {
		case f.obstacle != "" || f.operation != same || f.domain != same || !silent && !vague:
		case found == nil:
			found = f
		case found.ProblemID != f.ProblemID:
			return nil
		}
	}
	return found
}

// similar lists each problem once, in the order given.
func similar(fits []*fit) []domain.Similar {
	var list []domain.Similar
	for _, f := range fits {
		listed := slices.ContainsFunc(list, func(s domain.Similar) bool { return s.ProblemID == f.ProblemID })
		if !listed && len(list) < MaxSimilar {
			list = append(list, domain.Similar{ProblemID: f.ProblemID, Score: math.Round(f.score*1000) / 1000})
		}
	}
	return list
}

// Home returns the family, among one problem's, that doc is most like, and whether doc would teach it anything.
func Home(doc *Doc, families []Family) (family int64, novel bool) {
	var unweighted Corpus
	q, best := unweighted.query(doc.Profile), -1.0
	for _, f := range families {
		if likeness := q.nearest(f.Profiles); likeness > best {
			family, best = f.Family, likeness
		}
	}
	return family, best < copyLikeness
}
