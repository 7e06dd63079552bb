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
func Observe(p domain.Rate, firstSeen, at time.Time, n int) (next domain.Rate, surging bool) {
	if at.After(p.At) {
		p.Recent *= decay(at.Sub(p.At), SpikeWindow)
		p.Baseline *= decay(at.Sub(p.At), baselineWindow)
		p.At = at
	}
	age := p.At.Sub(firstSeen)
	usual := usualCount(p, age)
	if p.Recent < max(settledCount, settledRatio*usual) {
		p.Spiking = false
	}
	p.Recent += float64(n) * decay(p.At.Sub(at), SpikeWindow)
	p.Baseline += float64(n) * decay(p.At.Sub(at), baselineWindow)
	return p, !p.Spiking && math.Round(p.Recent) >= max(surgeCount, surgeRatio*usual)
}

// usualCount is what Recent would be at the problem's earlier rate. Recent arrivals are taken out of
// the baseline so that a surge does not hide itself, and a young problem's is scaled to its age.
func usualCount(p domain.Rate, age time.Duration) float64 {
	age = max(age, warmUp)
	covered := func(window time.Duration) float64 { return window.Seconds() * (1 - decay(age, window)) }
	return max(p.Baseline-p.Recent, 0) * SpikeWindow.Seconds() / (covered(baselineWindow) - covered(SpikeWindow))
}

func decay(elapsed, window time.Duration) float64 {
	return math.Exp(-elapsed.Seconds() / window.Seconds())
}
