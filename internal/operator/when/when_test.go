package when_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"earshot/internal/operator/when"
)

var now = time.Date(2026, 3, 31, 14, 0, 0, 0, time.UTC)

func TestSpellingsOfOneMoment(t *testing.T) {
	for want, spellings := range map[time.Time][]string{
		now: {
			"now", "2026-03-31T14:00:00Z", "2026-03-31t14:00:00.000z", " 2026-03-31 14:00 ", "2026-03-31T14:00",
			"2026-03-31T16:00:00+02:00", "2026-03-31T16:00:00 02:00", "2026-03-31 09:00:00 -0500", "2026-03-31 14:00:00+00",
			"2026-03-31 14:00 UTC", "Tue, 31 Mar 2026 14:00:00 GMT", "March 31, 2026 2:00 pm", "1774965600", "1774965600000",
		},
		now.Add(-14 * time.Hour): {"today", "2026-03-31", "2026/3/31", "20260331", "31 mar 2026", "Mar 31, 2026", "14h", "-14H", "13h60m", "14 hours ago"},
		now.AddDate(0, 0, -7):    {"7d", "1w", "1 week ago", "7 days"},
	} {
		for _, text := range spellings {
			got, err := when.Start(text, now)
			require.NoError(t, err, text)
			require.Equal(t, want, got.UTC(), text)
		}
	}
}

func TestADateEndsWithItsDayAndASpanCanLookAhead(t *testing.T) {
	end, err := when.End("yesterday", now)
	require.NoError(t, err)
	require.Equal(t, now.Add(-14*time.Hour-time.Microsecond), end)
	later, err := when.Future("in 1.5 days", now)
	require.NoError(t, err)
	require.Equal(t, now.Add(36*time.Hour), later)
}

func TestAmbiguousTimesAreRefused(t *testing.T) {
	for _, text := range []string{"", "soon", "03/04/2026", "2026-02-30", "5", "5ms", "3 months", "2026-03-31 14:00 EST"} {
		_, err := when.Start(text, now)
		require.ErrorIs(t, err, when.ErrUnreadable, text)
	}
}
