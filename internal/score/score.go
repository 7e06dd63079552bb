package score

import (
	"math"
	"slices"
	"strings"

	"earshot/internal/apispec/surface"
	"earshot/internal/domain"
)

// The parts of a score.
const (
	partSurface      = "surface"
	partObserved     = "observed"
	partExpected     = "expected"
	partCondition    = "condition"
	partDetails      = "details"
	partReproduction = "reproduction"
	partEvidence     = "evidence"
)

// The weight of facts that earns a whole part.
const (
	fullObservation = 3
	fullCondition   = 4
	fullDetails     = 15
	fullSteps       = 4
	fullEvidence    = 4
)

// Assess scores how far an engineer could act on a report, and says whether it is critical.
func Assess(sub domain.Submission, gw *domain.GatewayRecord) domain.Assessment {
	said := readAccount(sub)
	a := domain.Assessment{Parts: []domain.ScorePart{
		part(partSurface, 0.15, surfaceShare(sub)),
		part(partObserved, 0.25, observedShare(said, gw)),
		part(partExpected, 0.05, expectedShare(said, sub)),
		part(partCondition, 0.15, said.conditions.total()/fullCondition),
		part(partDetails, 0.15, said.details.total()/fullDetails),
		part(partReproduction, 0.10, reproductionShare(said, sub)),
		part(partEvidence, 0.15, said.evidence.total()/fullEvidence+recordShare(gw)),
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

// vagueSurfaces name no part of an API, though they are not common words.
var vagueSurfaces = strings.Fields(`app application backend cli everywhere general misc null platform product rest sdk
	site tbd undefined unknown various web website`)

func surfaceShare(sub domain.Submission) float64 {
	op := surface.Parse(sub.Surface, nil)
	isTelling := func(t token) bool {
		return !isDigits(t.text) && !slices.Contains(vagueSurfaces, t.lower) &&
			(!t.is(common) || len(nameParts(t.text)) > 1)
	}
	if len(op.Path) > 1 || sub.Tool != nil || slices.ContainsFunc(tokenize(op.Name), isTelling) {
		return 1
	}
	return 0
}

func observedShare(said *account, gw *domain.GatewayRecord) float64 {
	if said.hasStatus || gw != nil && gw.Outcome != domain.OutcomeOK {
		return 1
	}
	return said.details.total() / fullObservation
}

// expectedShare is worth only as much as the observation that it is set against.
func expectedShare(said *account, sub domain.Submission) float64 {
	if said.hasContrast || sub.Tool != nil {
		return said.details.total() / fullObservation
	}
	return 0
}

// reproductionShare gives half for saying how often a described fault happens. Only steps earn the rest.
func reproductionShare(said *account, sub domain.Submission) float64 {
	share := said.steps.total() / fullSteps
	if sub.Reproducibility != "" && (said.hasStatus || said.details.total() >= fullObservation) {
		return 0.5 + share/2
	}
	return share
}

// recordShare is what a gateway's record is worth as evidence. It shows how the call ended, not what was sent.
func recordShare(gw *domain.GatewayRecord) float64 {
	switch {
	case gw == nil:
		return 0
	case gw.Unverified || gw.Outcome == domain.OutcomeOK:
		return 0.25
	}
	return 0.5
}
