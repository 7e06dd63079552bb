package problem

import (
	"math"
	"time"

	"earshot/internal/domain"
)

// A surge is a spike only if spikeSources parties were seen within spikeWindow.
const (
	spikeSources = 3
	spikeWindow  = 10 * time.Minute
)

const (
	baselineWindow = 24 * time.Hour
	// A younger problem's usual rate is taken over this long, since it had none before it appeared.
	// So an outage that begins with a rush is a spike.
	warmUp = 3 * spikeWindow

	surgeCount, surgeRatio = 20, 5
	// The rate that ends a spike lies well under a surge, so that a rate near the line does not alert again and again.
	settledCount, settledRatio = 5, 2
)

// CountInRate adds an arrival to a problem's rate, in any order of time. Surging means that the problem is
// far above its usual rate and not already Spiking. The caller sets Spiking; CountInRate clears it once the rate has fallen.
func CountInRate(rate domain.Rate, firstSeen, at time.Time) (next domain.Rate, surging bool) {
	if at.After(rate.At) {
		rate.Recent *= decay(at.Sub(rate.At), spikeWindow)
		rate.Baseline *= decay(at.Sub(rate.At), baselineWindow)
		rate.At = at
	}
	age := rate.At.Sub(firstSeen)
	usual := usualCount(rate, age)
	if rate.Recent < max(settledCount, settledRatio*usual) {
		rate.Spiking = false
	}
	rate.Recent += decay(rate.At.Sub(at), spikeWindow)
	rate.Baseline += decay(rate.At.Sub(at), baselineWindow)
	return rate, !rate.Spiking && math.Round(rate.Recent) >= max(surgeCount, surgeRatio*usual)
}

// usualCount is what Recent would be at the problem's earlier rate. Recent arrivals are taken out of
// the baseline so that a surge does not hide itself, and a young problem's is scaled to its age.
func usualCount(rate domain.Rate, age time.Duration) float64 {
	age = max(age, warmUp)
	covered := func(window time.Duration) float64 { return window.Seconds() * (1 - decay(age, window)) }
	return max(rate.Baseline-rate.Recent, 0) * spikeWindow.Seconds() / (covered(baselineWindow) - covered(spikeWindow))
}

func decay(elapsed, window time.Duration) float64 {
	return math.Exp(-elapsed.Seconds() / window.Seconds())
}
