package when_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"earshot/internal/operator/when"
)

func FuzzTimes(f *testing.F) {
	for _, seed := range []string{"7d", "12 hours", "2026-03-01", "2026-03-01T10:00:00+02:00", "1 Mar 2026", "yesterday", "9999999999w", "9999-12-31"} {
		f.Add(seed)
	}
	now := time.Date(2026, time.March, 10, 12, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		start, startErr := when.Start(text, now)
		end, endErr := when.End(text, now)
		if startErr == nil && endErr == nil {
			assert.False(t, end.Before(start), "%s to %s", start, end)
		}
		if future, err := when.Future(text, now); err == nil {
			_, err := json.Marshal(future.UTC())
			assert.NoError(t, err, "a snooze's end is stored as JSON")
		}
	})
}
