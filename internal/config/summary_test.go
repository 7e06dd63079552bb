package config_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"earshot/internal/config"
)

func TestASummaryStaysDueAcrossMidnight(t *testing.T) {
	due := time.Date(2026, 3, 31, 23, 59, 0, 0, time.UTC)
	for since, want := range map[time.Duration]time.Time{-time.Second: due.AddDate(0, 0, -1), 0: due, 2 * time.Minute: due} {
		got, on := config.Summary{At: "23:59"}.On(due.Add(since))
		assert.True(t, on)
		assert.Equal(t, want, got, since)
	}
}
