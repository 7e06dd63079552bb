package intake

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"earshot/internal/config"
	"earshot/internal/store"
)

func TestOneSourceCannotTakeEveryPlaceToWaitOrToQueue(t *testing.T) {
	f := setup(t, config.Default())
	var leave func()
	for range maxWaitersOfASource {
		_, leave = f.ReserveWait("ip:a", time.Second)
	}
	wait, _ := f.ReserveWait("ip:a", time.Second)
	assert.Zero(t, wait)
	wait, _ = f.ReserveWait("ip:b", time.Second)
	assert.Equal(t, time.Second, wait)
	leave()
	wait, _ = f.ReserveWait("ip:a", time.Second)
	assert.Equal(t, time.Second, wait)

	for range maxUnderWay {
		_, leave, _ = f.senders.enter("ip:a")
	}
	_, err := f.Submit(t.Context(), report("ip:a"))
	require.ErrorIs(t, err, ErrUnavailable)
	f.submit(report("ip:b"))
	leave()
	f.submit(report("ip:a"))
}

func TestNoDayOfRequestsPassesTheStorageAllowanceByMoreThanOne(t *testing.T) {
	const largest = 3_000_000
	budget := config.Default().Limits.Budget
	rapid.Check(t, func(t *rapid.T) {
		var window store.Budget
		start, spent := time.Now(), 0
		step := time.Duration(rapid.IntRange(10, 600).Draw(t, "seconds")) * time.Second
		c := cost{bytes: rapid.IntRange(1, largest).Draw(t, "bytes"), short: rapid.Bool().Draw(t, "short")}
		for at := start; at.Before(start.Add(24 * time.Hour)); at = at.Add(step) {
			err := spendStorage(&window, budget, c, at)
			if err == nil {
				spent += c.bytes
				continue
			}
			limited, ok := errors.AsType[*RateLimitError](err)
			if !ok || spendStorage(new(window), budget, c, at.Add(limited.RetryAfter)) != nil {
				t.Fatalf("waiting as long as it says is not enough: %v", err)
			}
		}
		require.LessOrEqual(t, spent, budget.Megabytes()*1e6+c.bytes)
	})
}
