// Package when reads times as people write them. A time with no zone is in the zone of now.
package when

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// ErrUnreadable says what would have been understood.
var ErrUnreadable = errors.New("write a date (2026-03-31), a time (2026-03-31T14:00:00Z), a span (90m, 12h, 7d), today, yesterday or tomorrow")

var (
	dates = []string{"2006-1-2", "2006/1/2", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "Mon 2 Jan 2006"}
	// Parsing accepts a fraction after the seconds without being told.
	clocks = []string{"15:04:05", "15:04", "3:04PM", "3:04 PM"}
	zones  = []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700"}

	utcName = regexp.MustCompile(` ?(UTC|GMT)$`)
	// A "+" that was not escaped in a URL arrives as a space.
	lostPlus = regexp.MustCompile(`(:\d\d(?:\.\d+)?) (\d\d:?\d\d)$`)
	epoch    = regexp.MustCompile(`^\d{10}(\d{3})?$`)
	span     = regexp.MustCompile(`^(\d{1,6}(?:\.\d+)?) ?([A-Z]+) ?`)
	units    = map[time.Duration][]string{
		time.Second: {"S", "SEC", "SECOND"}, time.Minute: {"M", "MIN", "MINUTE"}, time.Hour: {"H", "HR", "HOUR"},
		day: {"D", "DAY"}, 7 * day: {"W", "WK", "WEEK"},
	}
)

// Start reads the start of a range. A span such as "7d" counts back from now.
func Start(text string, now time.Time) (time.Time, error) {
	t, _, err := parse(text, now, -1)
	return t, err
}

// End reads the last moment of a range. A date covers its whole day.
func End(text string, now time.Time) (time.Time, error) {
	t, wholeDay, err := parse(text, now, -1)
	if wholeDay {
		t = t.AddDate(0, 0, 1).Add(-time.Microsecond)
	}
	return t, err
}

// Future reads a time to come. A span such as "7d" counts on from now.
func Future(text string, now time.Time) (time.Time, error) {
	t, _, err := parse(text, now, 1)
	return t, err
}

func parse(text string, now time.Time, direction time.Duration) (t time.Time, wholeDay bool, err error) {
	text = strings.Join(strings.Fields(strings.ToUpper(strings.ReplaceAll(text, ",", " "))), " ")
	if days, ok := map[string]int{"YESTERDAY": -1, "TODAY": 0, "TOMORROW": 1}[text]; ok {
		return time.Date(now.Year(), now.Month(), now.Day()+days, 0, 0, 0, 0, now.Location()), true, nil
	}
	if text == "NOW" {
		return now, false, nil
	}
	if epoch.MatchString(text) {
		ms, err := strconv.ParseInt((text + "000")[:13], 10, 64)
		return time.UnixMilli(ms), false, err
	}
	if strings.HasSuffix(text, " AGO") || strings.HasPrefix(text, "-") {
		direction = -1
	}
	if d, ok := parseSpan(strings.TrimPrefix(strings.TrimSuffix(strings.TrimLeft(text, "+-"), " AGO"), "IN ")); ok {
		return now.Add(direction * d), false, nil
	}
	return parseCalendar(lostPlus.ReplaceAllString(utcName.ReplaceAllString(text, "Z"), "$1+$2"), now.Location())
}

func parseSpan(text string) (time.Duration, bool) {
	var total float64
	for first := true; first || text != ""; first = false {
		part := span.FindStringSubmatch(text)
		if part == nil {
			return 0, false
		}
		n, err := strconv.ParseFloat(part[1], 64)
		unit := unitNamed(part[2])
		if err != nil || unit == 0 {
			return 0, false
		}
		total, text = total+n*float64(unit), text[len(part[0]):]
	}
	const century = 100 * 365 * day
	return time.Duration(min(total, float64(century))), true
}

func unitNamed(name string) time.Duration {
	for unit, names := range units {
		for _, known := range names {
			// "ms" is not the plural of "m".
			if name == known || len(known) > 1 && name == known+"S" {
				return unit
			}
		}
	}
	return 0
}

func parseCalendar(text string, location *time.Location) (time.Time, bool, error) {
	for _, date := range dates {
		if t, err := time.ParseInLocation(date, text, location); err == nil {
			return t, true, nil
		}
		for _, clock := range clocks {
			for _, zone := range zones {
				for _, separator := range []string{"T", " "} {
					if t, err := time.ParseInLocation(date+separator+clock+zone, text, location); err == nil {
						return t, false, nil
					}
				}
			}
		}
	}
	return time.Time{}, false, ErrUnreadable
}
