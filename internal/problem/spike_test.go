package problem_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"earshot/internal/domain"
	"earshot/internal/problem"
)

var epoch = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

// traffic plays arrivals to one problem, and marks each surge as a spike as the pipeline does.
type traffic struct {
	rate domain.Rate
	now  time.Duration
}

func (tr *traffic) spikes(perHour int, length time.Duration) int {
	spikes := 0
	for end := tr.now + length; tr.now < end; tr.now += time.Hour / time.Duration(perHour) {
		var surging bool
		if tr.rate, surging = problem.CountInRate(tr.rate, epoch, epoch.Add(tr.now)); surging {
			tr.rate.Spiking = true
			spikes++
		}
	}
	return spikes
}

func TestSteadyTrafficSpikesOnlyIfItBeginsAsARush(t *testing.T) {
	for perHour, atFirst := range map[int]int{1: 0, 100: 0, 150: 0, 5000: 1} {
		var tr traffic
		assert.Equal(t, atFirst, tr.spikes(perHour, 10*time.Minute), perHour)
		assert.Zero(t, tr.spikes(perHour, 48*time.Hour), perHour)
	}
}

func TestSpikeAlertsOnceAndAgainAfterACalm(t *testing.T) {
	var tr traffic
	assert.Zero(t, tr.spikes(6, 24*time.Hour))
	assert.Equal(t, 1, tr.spikes(600, time.Hour))
	assert.Zero(t, tr.spikes(6, 5*time.Minute)+tr.spikes(600, 20*time.Minute), "a pause is no calm")
	assert.Zero(t, tr.spikes(6, 3*time.Hour))
	assert.False(t, tr.rate.Spiking)
	assert.Equal(t, 1, tr.spikes(600, 30*time.Minute))
}

func TestSpikeIsMeasuredAgainstTheProblemsOwnRate(t *testing.T) {
	var busy traffic
	busy.spikes(600, 24*time.Hour)
	doubled, tenfold := busy, busy
	assert.Zero(t, doubled.spikes(1200, 2*time.Hour))
	assert.Equal(t, 1, tenfold.spikes(6000, 48*time.Hour), "a lasting rise is one spike")

	var quiet traffic
	quiet.spikes(1, 24*time.Hour)
	assert.Zero(t, quiet.spikes(600, time.Minute), "ten arrivals are too few")
}

func TestFirstBurstOfANewProblemIsOneSpike(t *testing.T) {
	var tr traffic
	assert.Equal(t, 1, tr.spikes(60_000, time.Minute)+tr.spikes(6, 2*time.Hour))
}

func TestOrderOfArrivalsDoesNotMatter(t *testing.T) {
	play := func(seconds []int) (p domain.Rate) {
		for _, s := range seconds {
			p, _ = problem.CountInRate(p, epoch, epoch.Add(time.Duration(s)*time.Second))
		}
		return p
	}
	rapid.Check(t, func(t *rapid.T) {
		seconds := rapid.SliceOfN(rapid.IntRange(0, 100_000), 1, 50).Draw(t, "seconds")
		a, b := play(seconds), play(rapid.Permutation(seconds).Draw(t, "shuffled"))
		require.Equal(t, a.At, b.At)
		require.InDelta(t, a.Recent, b.Recent, 1e-6)
		require.InDelta(t, a.Baseline, b.Baseline, 1e-6)
	})
}

func TestRank(t *testing.T) {
	yesterday := epoch.Add(-24 * time.Hour)
	noisy := problem.Rank(domain.CriticalClaimed, 1, 1, epoch)
	assert.Less(t, noisy, problem.Rank(domain.NotCritical, 3, 0, yesterday))
	assert.Less(t, noisy, problem.Rank(domain.NotCritical, 2, 0, epoch))
	assert.Less(t, problem.Rank(domain.CriticalVerified, 1, 1, epoch), problem.Rank(domain.NotCritical, 3, 0, epoch))

	base := problem.Rank(domain.CriticalClaimed, 4, 0.5, yesterday)
	assert.Greater(t, problem.Rank(domain.CriticalVerified, 4, 0.5, yesterday), base)
	assert.Less(t, problem.Rank(domain.NotCritical, 4, 0.5, yesterday), base)
	assert.Greater(t, problem.Rank(domain.CriticalClaimed, 5, 0.5, yesterday), base)
	assert.Greater(t, problem.Rank(domain.CriticalClaimed, 4, 0.6, yesterday), base)
	assert.Greater(t, problem.Rank(domain.CriticalClaimed, 4, 0.5, epoch), base)
	assert.Less(t, problem.Rank(domain.CriticalVerified, 1000, 1, epoch.AddDate(0, -1, 0)), base, "last month's outage has sunk")
}
