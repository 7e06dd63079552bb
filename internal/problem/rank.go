package problem

import (
	"math"
	"time"

	"earshot/internal/domain"
)

const (
	// rankHalfLife is the staleness that costs as much as half of a problem's sources.
	rankHalfLife = 48 * time.Hour
)

// Rank orders problems, greatest first. Doubling the sources adds 1. spreadAt is when the problem
// last gained a source, so one source that repeats itself gains nothing. Recency is added, not decayed,
// which keeps a stored rank comparable with later ones.
func Rank(c domain.Criticality, sources int64, score float64, spreadAt time.Time) float64 {
	sources = max(sources, 1)
	weight := [...]float64{domain.NotCritical: 0, domain.CriticalClaimed: 0.4, domain.CriticalVerified: 1}[c]
	return math.Log2(float64(sources)) + weight*float64(min(sources, domain.SeveralSources)) + score/2 +
		float64(spreadAt.Unix())/rankHalfLife.Seconds()
}
