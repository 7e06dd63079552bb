package match

import (
	"cmp"
	"math"
	"slices"

	"earshot/internal/domain"
)

// MaxSimilar is how many problems a verdict lists.
const MaxSimilar = 10

// The likeness needed to merge starts from baseNeed, and structure moves it.
const (
	baseNeed = 0.25
	// An operation with more than quietOperation families offers more chances to be wrong.
	quietOperation = 10
	crowdNeed      = 0.1
	maxCrowdNeed   = 0.6
	// A few words in common may be chance, so this is divided by their number.
	coincidenceNeed = 0.12
	// A family of many profiles has more words to be hit by chance, and a wrong merge into it hides more.
	breadthNeed = 0.02
	// wordsAcrossOperations is how many telling words a fault must share to be the same on another operation.
	wordsAcrossOperations = 5
	// lengthRelief lifts the likeness of a short text to a long one, which the cosine holds down.
	lengthRelief = 0.3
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
}

// Verdict is where a submission belongs.
type Verdict struct {
	// ProblemID is empty when the submission should found a problem.
	ProblemID string
	// Reason is for operators. It may quote the submission's own words, and never another's.
	Reason string
	// Similar holds up to MaxSimilar problems, best first, the joined one included.
	Similar []domain.Similar
	// Bridge holds the other problems that the submission matches well enough to suggest a merge.
	Bridge []domain.Similar
}

// fit is how well a submission suits one family.
type fit struct {
	*Family
	agreement
	likeness, need float64
	// lopsided is set when either side says only that something failed, so words cannot decide.
	lopsided bool
	// obstacle is why the two cannot be merged whatever their likeness, or is empty.
	obstacle string
	score    float64
}

func (f *fit) sure() bool { return f.obstacle == "" && !f.lopsided && f.likeness >= f.need }

// Judge decides which of the families, if any, doc joins.
func (c *Corpus) Judge(doc *Doc, families []Family) Verdict {
	query := centroid(doc.Profile)
	fits := make([]*fit, len(families))
	for i := range families {
		fits[i] = c.fit(doc, query, &families[i])
	}
	slices.SortStableFunc(fits, func(a, b *fit) int { return cmp.Compare(b.score, a.score) })

	chosen := c.surest(query, fits)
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
		Bridge:    similar(slices.DeleteFunc(others, func(f *fit) bool { return !f.sure() })),
	}
}

func (c *Corpus) fit(doc *Doc, query vector, family *Family) *fit {
	p := doc.Profile
	f := &fit{Family: family, agreement: agree(p, family.Profiles)}
	mine, theirs := float64(p.substance()), 0.0
	for _, other := range family.Profiles {
		theirs += float64(other.substance()) / float64(len(family.Profiles))
	}
	f.lopsided = (mine == 0) != (theirs == 0)
	cosine := c.cosine(query, centroid(family.Profiles...))
	f.likeness = min(1, cosine*math.Pow((max(mine, theirs)+1)/(min(mine, theirs)+1), lengthRelief))
	f.need = f.agreement.need() + min(maxCrowdNeed, crowdNeed*math.Log(max(1, c.crowd(p)/quietOperation)))
	shared := len(sharedWords(p, family.Profiles))
	f.need += breadthNeed * math.Log(float64(len(family.Profiles)))
	if min(mine, theirs) > 2 {
		f.need += coincidenceNeed / float64(max(shared, 1))
	}
	if mine+theirs == 0 && f.operation == same && f.status == same {
		f.need = 0
	}
	f.obstacle = f.agreement.obstacle()
	if f.obstacle == "" && f.operation == differs && shared < wordsAcrossOperations {
		f.obstacle = "it is on another operation"
	}

	// The rank of a suggestion also draws on the index's score, which favours rare words and recent problems.
	f.score = cosine * family.Share
	if f.operation == differs {
		f.score /= 2
	}
	if f.domain == differs || f.status == differs {
		f.score /= 2
	}
	return f
}

// shift is what differing, not knowing and agreeing on a point add to the likeness needed.
type shift [same + 1]float64

var (
	domainShift    = shift{unknown: 0.08}
	operationShift = shift{differs: 0.15, unknown: 0.05}
	statusShift    = shift{same: -0.02}
	symptomShift   = shift{differs: 0.12, same: -0.04}
	fieldShift     = shift{differs: 0.4, same: -0.02}
	settingShift   = shift{differs: 0.4}
)

// need is the likeness from which a merge is safe, given the structure.
func (a agreement) need() float64 {
	need := baseNeed + domainShift[a.domain] + operationShift[a.operation] + statusShift[a.status] + settingShift[a.setting]
	if a.status == unknown {
		need += symptomShift[a.symptom]
	}
	// Reports on two operations name two tools, and that has been counted.
	if a.operation != differs {
		need += fieldShift[a.field]
	}
	return need
}

func (a agreement) obstacle() string {
	switch {
	case a.domain == differs:
		return "it is about another domain"
	case a.status == differs:
		return "it has another status"
	case a.code == differs:
		return "it has another error code"
	case a.formLetter:
		return "it has the same wording about another subject"
	}
	return ""
}

// surest picks the family that clears its need by most. Where an operator has drawn a line between
// families that are all alike, the nearest single example decides instead.
func (c *Corpus) surest(query vector, fits []*fit) *fit {
	sure := slices.DeleteFunc(slices.Clone(fits), func(f *fit) bool { return !f.sure() })
	if len(sure) == 0 {
		return nil
	}
	lead := func(f *fit) float64 { return f.likeness - f.need }
	if len(sure) > 1 && slices.ContainsFunc(sure, func(f *fit) bool { return f.Pinned }) {
		lead = func(f *fit) float64 {
			if f.Pinned {
				return c.nearest(query, f.Profiles) + pinnedLead
			}
			return c.nearest(query, f.Profiles)
		}
	}
	return slices.MaxFunc(sure, func(a, b *fit) int { return cmp.Compare(lead(a), lead(b)) })
}

func (c *Corpus) nearest(query vector, profiles []*Profile) float64 {
	best := 0.0
	for _, p := range profiles {
		best = max(best, c.cosine(query, centroid(p)))
	}
	return best
}

// onlyPossible settles the cases that words cannot: if exactly one problem has the operation and status, that is the one.
// An observation with no text at all needs only the operation.
func onlyPossible(p *Profile, fits []*fit) *fit {
	hasText := func(p *Profile) bool { return len(p.terms) > 0 || p.status() != 0 }
	var found *fit
	for _, f := range fits {
		silent := !hasText(p) || !slices.ContainsFunc(f.Profiles, hasText)
		switch {
		case f.obstacle != "" || f.operation != same || f.domain != same || !silent && (!f.lopsided || f.status != same):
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
	query, best := centroid(doc.Profile), -1.0
	for _, f := range families {
		if likeness := unweighted.nearest(query, f.Profiles); likeness > best {
			family, best = f.Family, likeness
		}
	}
	return family, best < copyLikeness
}
