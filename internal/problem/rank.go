package problem

import (
	"math"
	"time"

	"earshot/internal/domain"
)

const (
	// rankHalfLife is the staleness that costs as much as half of a problem's sources.
	rankHalfLife = 48 * time.Hour
	// severalSources is how many it takes for criticality to count in full.
	severalSources = 3
)

// Rank orders problems, greatest first, in units of "twice the sources". spreadAt is when the problem
// last gained a source, so one source that repeats itself gains nothing. Recency is added, not decayed,
// which keeps a stored rank comparable with later ones.
func Rank(c domain.Criticality, sources int64, score float64, spreadAt time.Time) float64 {
	sources = max(sources, 1)
	weight := [...]float64{domain.NotCritical: 0, domain.CriticalClaimed: 0.4, domain.CriticalVerified: 1}[c]
	return math.Log2(float64(sources)) + weight*float64(min(sources, severalSources)) + score/2 +
		float64(spreadAt.Unix())/rankHalfLife.Seconds()
}
