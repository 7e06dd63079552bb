package problem

import (
	"math"
	"time"

	"earshot/internal/domain"
)

// A surge is a spike only if SpikeSources parties were seen within SpikeWindow.
const (
	SpikeSources = 3
	SpikeWindow  = 10 * time.Minute
)

const (
	baselineWindow = 24 * time.Hour
	// A younger problem's usual rate is taken over this long, since it had none before it appeared.
	// So an outage that begins with a rush is a spike.
	warmUp = 3 * SpikeWindow

	surgeCount, surgeRatio = 20, 5
	// The rate that ends a spike lies well under a surge, so that a rate near the line does not alert again and again.
	settledCount, settledRatio = 5, 2
)

// Observe adds n arrivals to a problem's rate, in any order of time. Surging means that the problem is
// far above its usual rate and not already Spiking. The caller sets Spiking; Observe clears it once the rate has fallen.
func Observe(rate domain.Rate, firstSeen, at time.Time, n int) (next domain.Rate, surging bool) {
	if at.After(rate.At) {
		rate.Recent *= decay(at.Sub(rate.At), SpikeWindow)
		rate.Baseline *= decay(at.Sub(rate.At), baselineWindow)
		rate.At = at
	}
	age := rate.At.Sub(firstSeen)
	usual := usualCount(rate, age)
	if rate.Recent < max(settledCount, settledRatio*usual) {
		rate.Spiking = false
	}
	rate.Recent += float64(n) * decay(rate.At.Sub(at), SpikeWindow)
	rate.Baseline += float64(n) * decay(rate.At.Sub(at), baselineWindow)
	return rate, !rate.Spiking && math.Round(rate.Recent) >= max(surgeCount, surgeRatio*usual)
}

// usualCount is what Recent would be at the problem's earlier rate. Recent arrivals are taken out of
// the baseline so that a surge does not hide itself, and a young problem's is scaled to its age.
func usualCount(rate domain.Rate, age time.Duration) float64 {
	age = max(age, warmUp)
	covered := func(window time.Duration) float64 { return window.Seconds() * (1 - decay(age, window)) }
	return max(rate.Baseline-rate.Recent, 0) * SpikeWindow.Seconds() / (covered(baselineWindow) - covered(SpikeWindow))
}

func decay(elapsed, window time.Duration) float64 {
	return math.Exp(-elapsed.Seconds() / window.Seconds())
}
