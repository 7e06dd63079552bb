package dashboard

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"earshot/internal/domain"
	"earshot/internal/operator/query"
)

const day = 24 * time.Hour

// visible is for every text of an agent's that a page shows.
func visible(text string) string { return domain.SpellHidden(text) }

// spellings are the words of names that people see otherwise than they are stored.
var spellings = map[string]string{
	"http": "HTTP", "api": "API", "ok": "OK", "rpc": "RPC", "mcp": "MCP", "github": "GitHub", "pagerduty": "PagerDuty",
	string(domain.EventCreated): "created",
}

// label turns a name such as "docs_mismatch" into "Docs mismatch".
func label[T ~string](name T) string {
	words := strings.Split(string(name), "_")
	for i, word := range words {
		words[i] = cmp.Or(spellings[word], word)
	}
	return capital(strings.Join(words, " "))
}

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// sentence gives an error's text a capital and a full stop.
func sentence(text string) string { return capital(strings.TrimSuffix(text, ".")) + "." }

var english = message.NewPrinter(language.English)

// number separates thousands.
func number[T int | int32 | int64](n T) string { return english.Sprintf("%d", n) }

func plural[T int | int32 | int64](n T, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

func count[T int | int32 | int64](n T, noun string) string { return number(n) + " " + plural(n, noun) }

func queueSize(n int64) string {
	if n > query.MaxQueue {
		return strconv.Itoa(query.MaxQueue) + "+"
	}
	return number(n)
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', 2, 64) }

func percent(share float64) string {
	if share > 0 && share < 0.1 {
		return fmt.Sprintf("%.1f%%", 100*share)
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// roughDuration rounds a duration down to its largest unit.
func roughDuration(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", max(d/time.Second, 0))
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%dh", d/time.Hour)
	}
	return fmt.Sprintf("%dd", d/day)
}

func age(at time.Time) string {
	if since := time.Since(at); since >= time.Minute {
		return roughDuration(since) + " ago"
	}
	return "just now"
}

func stamp(at time.Time) string { return at.UTC().Format(time.RFC3339) }

// link returns a path with a query of names and values in turn.
func link(path string, pairs ...string) string { return relink(path, nil, pairs...) }

// relink changes some parameters of a query. An empty value removes its name.
func relink(path string, values url.Values, pairs ...string) string {
	changed := url.Values{}
	maps.Copy(changed, values)
	for i := 0; i < len(pairs); i += 2 {
		changed.Set(pairs[i], pairs[i+1])
	}
	maps.DeleteFunc(changed, func(name string, _ []string) bool { return changed.Get(name) == "" })
	if len(changed) == 0 {
		return path
	}
	return path + "?" + changed.Encode()
}

func problemPath(id string) string { return "/problems/" + id }

func reportPath(id string) string { return "/reports/" + id }

// sparkPath draws a bar for each period with any activity, three units apart and at most 20 high.
func sparkPath(week query.Activity) string {
	peak := slices.Max(week[:])
	var path strings.Builder
	for i, n := range week {
		if n > 0 {
			// A lone report stays a short bar.
			fmt.Fprintf(&path, "M%d 21v-%d", 3*i+1, 2+18*n/max(peak, 4))
		}
	}
	return path.String()
}
