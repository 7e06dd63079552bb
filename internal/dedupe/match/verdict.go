package match

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"earshot/internal/domain"
)

// MaxSimilar is how many problems a verdict lists.
const MaxSimilar = 10

const (
	// MaxExemplars is how many exemplars a problem gains by itself. Merges and moves bring their own.
	MaxExemplars = 8
	// copyCosine is where a submission would add nothing to a family.
	copyCosine = 0.9
	// pinnedLead lets an operator's example win a near tie.
	pinnedLead = 0.02

	notSure = "it is closed or snoozed, and the match is not sure"
)

// Identical returns the verdict for a submission whose text an exemplar has, if one does.
// An operator's example comes first, and then the newest.
func (c *Corpus) Identical(doc *Doc, scope Scope) (domain.Match, bool) {
	var best *Exemplar
	for _, e := range slices.Concat(c.byFingerprint[doc.Fingerprint], scope.Pending) {
		if e.Fingerprint != doc.Fingerprint || !e.admits(scope.Workspace) || e.Closed && doc.Vague {
			continue
		}
		if best == nil || cmp.Or(cmp.Compare(one(e.Pinned), one(best.Pinned)), byID(e, best)) > 0 {
			best = e
		}
	}
	if best == nil {
		return domain.Match{}, false
	}
	return domain.Match{
		ProblemID: best.ProblemID, Repeat: true, Sure: !doc.Vague,
		Similar: []domain.Similar{{ProblemID: best.ProblemID, Score: 1}},
		Reason:  "Same operation, status and wording, apart from ids and numbers.",
	}, true
}

// Find decides which problem, if any, a submission joins.
func (c *Corpus) Find(doc *Doc, scope Scope) domain.Match {
	if found, ok := c.Identical(doc, scope); ok {
		return found
	}
	scope.quick = doc.sub.Title == "" && doc.sub.Tool == nil
	subject, all := c.compareDoc(doc, scope)
	alike := filter(all, func(m *Comparison) bool { return m.passesAlone() && m.refusal(subject) == "" })
	chosen := choose(subject, all, alike)
	if chosen == nil {
		apart := domain.Match{Reason: explainApart(subject, all), Similar: similar(all)}
		if len(all) > 0 && all[0].margin() >= 0 && all[0].refusal(subject) == notSure {
			apart.ClosedProblemID = all[0].ProblemID
		}
		return apart
	}
	isOther := func(m *Comparison) bool { return m.ProblemID != chosen.ProblemID }
	_, novel := NearestFamily(doc, c.Exemplars(chosen.ProblemID, scope))
	// A vague exemplar would only blur a problem that is not.
	novel = novel && (!doc.Vague || chosen.family.vague)
	return domain.Match{
		ProblemID: chosen.ProblemID, Sure: chosen.isSure(subject), Novel: novel, Reason: chosen.explain(subject),
		Similar: similar(append([]*Comparison{chosen}, all...)), MergeCandidates: similar(filter(alike, isOther)),
	}
}

func filter(all []*Comparison, keep func(*Comparison) bool) []*Comparison {
	return slices.DeleteFunc(slices.Clone(all), func(m *Comparison) bool { return !keep(m) })
}

func (m *Comparison) isSure(subject *group) bool {
	// That a tool calls an endpoint with which its name shares nothing is always a guess.
	unlinked := m.Features[across] > 0 && m.Features[operationLink] == 0
	return m.Odds >= m.scorer.Sure && !subject.vague && !m.family.vague && !unlinked
}

// refusal says why a submission cannot join a family on its score, or returns "".
func (m *Comparison) refusal(subject *group) string {
	if why := obstacle(subject.profiles[0], m.family.profiles); why != "" {
		return why
	}
	switch {
	case subject.vague != m.family.vague:
		return "one of the two says too little to be sure"
	case m.first().Closed && !m.isSure(subject):
		return notSure
	}
	return ""
}

// choose picks the best of the families that are alike, if it passes. Where an operator has drawn a line between
// them, the nearest single example decides instead.
func choose(subject *group, all, alike []*Comparison) *Comparison {
	if len(alike) < 2 || !slices.ContainsFunc(alike, (*Comparison).pinned) {
		if len(alike) > 0 && alike[0].margin() >= 0 {
			return alike[0]
		}
		return onlyPossible(subject, all)
	}
	nearestExample := func(m *Comparison) (best float64) {
		for _, other := range m.family.members {
			best = max(best, overlapOf(subject.members[0], other).cosine+pinnedLead*one(other.Pinned))
		}
		return best
	}
	return slices.MaxFunc(alike, func(a, b *Comparison) int { return cmp.Compare(nearestExample(a), nearestExample(b)) })
}

// onlyPossible settles what no score can. A vague submission joins the vague problem of its operation and status, or
// else the only problem that has them. Where one side has no text at all, the operation is enough.
func onlyPossible(subject *group, all []*Comparison) *Comparison {
	p := subject.profiles[0]
	possible := filter(all, func(m *Comparison) bool {
		silent := p.isSilent() || !slices.ContainsFunc(m.family.profiles, func(p *Profile) bool { return !p.isSilent() })
		return (silent || subject.vague && overall(p, m.family.profiles, compareStatuses) == same) &&
			m.Features[operationLink] >= closeLink && !m.first().Closed &&
			overall(p, m.family.profiles, compareAPIs) == same && obstacle(p, m.family.profiles) == ""
	})
	if at := slices.IndexFunc(possible, func(m *Comparison) bool { return m.family.vague && m.Features[sameStatus] > 0 }); at >= 0 {
		return possible[at]
	}
	if len(similar(possible)) != 1 {
		return nil
	}
	return possible[0]
}

// similar lists each problem once, in the order given.
func similar(all []*Comparison) []domain.Similar {
	var list []domain.Similar
	for _, m := range all {
		listed := slices.ContainsFunc(list, func(s domain.Similar) bool { return s.ProblemID == m.ProblemID })
		if !listed && len(list) < MaxSimilar {
			list = append(list, domain.Similar{ProblemID: m.ProblemID, Score: math.Round(chance(m.Odds)*1000) / 1000})
		}
	}
	return list
}

// chance turns log odds into a probability.
func chance(odds float64) float64 { return 1 / (1 + math.Exp(-odds)) }

// explain quotes no agent, since a verdict passes through Temporal.
func (m *Comparison) explain(subject *group) string {
	points := []string{"Possibly the same operation"}
	if m.Features[operationLink]+m.Features[across] == 0 {
		points[0] = "Another operation"
	} else if m.Features[operationLink] >= closeLink {
		points[0] = "Same operation"
	}
	if m.Features[sameStatus] > 0 {
		points = append(points, fmt.Sprintf("same status %d", subject.profiles[0].status()))
	}
	if m.Features[sameCode] > 0 {
		points = append(points, "same error code")
	}
	if subject.vague || m.family.vague {
		return strings.Join(points, ", ") + ", and too little said to tell them apart."
	}
	points = append(points, fmt.Sprintf("%d telling words in common", sharedWords(subject.profiles[0], m.family.profiles)))
	return fmt.Sprintf("%s. %s.", strings.Join(points, ", "), m.explainScore())
}

func (m *Comparison) explainScore() string {
	by := "words alone"
	if m.Embedded {
		by = "meaning and words"
	}
	return fmt.Sprintf("Likeness %.2f by %s, where %.2f is needed", chance(m.Odds), by, chance(m.scorer.Join))
}

func explainApart(subject *group, all []*Comparison) string {
	if len(all) == 0 {
		return "No earlier problem is like it."
	}
	if why := all[0].refusal(subject); why != "" {
		return fmt.Sprintf("The nearest problem is %s, but %s.", all[0].ProblemID, why)
	}
	return fmt.Sprintf("The nearest problem is %s. %s.", all[0].ProblemID, all[0].explainScore())
}

// NearestFamily returns the family that a submission is most like among one problem's exemplars, or 0 if there are none, and
// whether the problem should keep it as another. An observation lacks a report's title and evidence, so it stands in for none.
func NearestFamily(doc *Doc, exemplars []*Exemplar) (family int64, novel bool) {
	if len(exemplars) >= MaxExemplars {
		return 0, false
	}
	var unweighted Corpus
	weigh := func(e *Exemplar) member { return member{Exemplar: e, words: unweighted.weighWords(e.Profile)} }
	subject, best := weigh(&Exemplar{Profile: doc.Profile}), -1.0
	novel = true
	for _, e := range exemplars {
		other := weigh(e)
		cosine := overlapOf(subject, other).cosine / max(1e-9, math.Sqrt(subject.mass()*other.mass()))
		if cosine = max(cosine, one(e.Fingerprint == doc.Fingerprint)); cosine > best {
			family, best = e.Family, cosine
		}
		novel = novel && (cosine < copyCosine || e.Observation)
	}
	return family, novel
}
