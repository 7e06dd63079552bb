package score

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"earshot/internal/apispec/surface"
	"earshot/internal/domain"
)

// The parts of a score.
const (
	partSurface      = "surface"
	partObserved     = "observed"
	partExpected     = "expected"
	partDetails      = "details"
	partReproduction = "reproduction"
	partEvidence     = "evidence"
)

// Assess scores how far an engineer could act on a report, and says whether it is critical.
func Assess(sub domain.Submission, gw *domain.GatewayRecord) domain.Assessment {
	r := read(sub, gw)
	a := domain.Assessment{Parts: []domain.ScorePart{
		part(partSurface, 0.15, r.surface()),
		part(partObserved, 0.25, r.observed()),
		part(partExpected, 0.10, r.expected()),
		part(partDetails, 0.20, r.details()),
		part(partReproduction, 0.05, r.reproduction()),
		part(partEvidence, 0.25, r.evidence()),
	}}
	for _, p := range a.Parts {
		a.Score = round(a.Score + p.Earned)
	}
	a.Hints = hints(sub, a.Parts)
	a.Criticality, a.CriticalReason = Criticality(sub, gw)
	a.AuthFailure = a.Criticality > domain.NotCritical && isAuthFailure(sub, gw)
	return a
}

func part(name string, most, share float64) domain.ScorePart {
	return domain.ScorePart{Name: name, Earned: round(most * min(share, 1)), Max: most}
}

func round(score float64) float64 { return math.Round(score*100) / 100 }

// reading is a report's facts. Most parts look at all of them together, so that copying text from one
// field to another earns nothing. Each of its methods returns the share of a part that is earned.
type reading struct {
	sub domain.Submission
	gw  *domain.GatewayRecord
	// named is what the surface states, said adds the agent's prose, and all adds its evidence.
	named, said, all facts
	// doubted is what the surface and the prose may or may not state.
	doubted facts
	// headline is 1 for a title that says something in particular.
	headline float64
}

func read(sub domain.Submission, gw *domain.GatewayRecord) *reading {
	r, topic := &reading{sub: sub, gw: gw}, topicOf(sub.Surface)
	r.named.read(sub.Surface, topic, &r.doubted)
	r.named.read(sub.Domain, topic, &r.doubted)
	r.said = r.named.clone()
	prose := []string{sub.Title, sub.Summary, sub.Hypothesis}
	if sub.Tool != nil {
		// The title and summary of such a report are Earshot's arrangement of these.
		prose = []string{sub.Tool.Expected, sub.Tool.Actual}
	} else if isHeadline(sub.Title) {
		r.headline = 1
	}
	for _, text := range prose {
		r.said.read(text, topic, &r.doubted)
	}
	r.all = r.said.clone()
	for _, evidence := range sub.Evidence {
		r.all.read(evidence.Content, topic, new(facts))
	}
	return r
}

func (r *reading) surface() float64 {
	op := surface.Parse(r.sub.Surface, nil)
	telling := slices.ContainsFunc(strings.Fields(op.Name), func(word string) bool {
		return !vagueSurfaces[word] && strings.ContainsFunc(word, unicode.IsLetter)
	})
	switch {
	case len(op.Path) > 1, r.sub.Tool != nil:
		return 1
	case !telling:
		return 0
	case r.named.count(factName) > 0, r.sub.Kind != "" && r.sub.Kind != domain.KindOther:
		return 1
	}
	return 0.8
}

func (r *reading) stated(kind factKind) float64 { return r.all.beyond(kind, &r.named) }

func (r *reading) observed() float64 {
	if r.stated(factStatus) > 0 || r.gw != nil && r.gw.Outcome != domain.OutcomeOK {
		return 1
	}
	some := func(kind factKind, most float64) float64 { return min(r.stated(kind), most) }
	// Names and measurements tell what happened in any language.
	return 0.6*(r.stated(factSymptom)+r.stated(factDenial)) + 0.3*some(factAction, 1) + 0.5*some(factMeasure, 1) + 0.5*some(factName, 1) +
		0.15*some(factSubject, 4) + 0.7*r.headline
}

// expected is worth only as much as the observation that it is set against.
func (r *reading) expected() float64 {
	if r.stated(factContrast) > 0 || r.sub.Tool != nil {
		return r.observed()
	}
	return 0
}

func (r *reading) details() float64 {
	return 0.4*(r.stated(factName)+r.stated(factMeasure)) + 0.2*min(r.stated(factSubject), 4) + 0.35*r.headline
}

func (r *reading) reproduction() float64 {
	if r.sub.Reproducibility != "" || r.gw != nil {
		return 1
	}
	return 0
}

// evidence goes by what the evidence adds to the prose, not by its size, count or declared type.
// Were doubted facts not taken off, noise in the prose would make the evidence seem to add them.
func (r *reading) evidence() float64 {
	added := func(kind factKind) float64 { return r.all.beyond(kind, &r.said, &r.doubted) }
	share := 0.5*(added(factStatus)+added(factName)+added(factMeasure)) +
		0.2*(added(factSymptom)+added(factSubject)+min(added(factSyntax), 2))
	switch {
	case r.gw == nil:
		return share
	case r.gw.Unverified || r.gw.Outcome == domain.OutcomeOK:
		return share + 0.5
	}
	return 1
}
