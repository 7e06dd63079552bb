package config

import (
	"cmp"
	"time"
)

// On returns when the summary last came due, as of now, or false if it is off.
func (s Summary) On(now time.Time) (time.Time, bool) {
	clock, err := time.Parse("15:04", cmp.Or(s.At, "09:00"))
	if err != nil {
		return time.Time{}, false
	}
	zone, err := time.LoadLocation(s.Timezone)
	if err != nil {
		return time.Time{}, false
	}
	year, month, day := now.In(zone).Date()
	due := func(day int) time.Time { return time.Date(year, month, day, clock.Hour(), clock.Minute(), 0, 0, zone) }
	if due(day).After(now) {
		return due(day - 1), true
	}
	return due(day), true
}
