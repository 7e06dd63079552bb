package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Error lists everything that is wrong with the settings. It names keys and variables, and does not
// quote their values, since a secret may have been pasted into any of them.
type Error struct {
	Faults []string
	files  stamps
}

func (e *Error) Error() string {
	return "the settings are not valid:\n  " + strings.Join(e.Faults, "\n  ")
}

type fault struct {
	line int
	key  string
	text string
}

// fault records what is wrong with a key or variable. Only the first fault of each is worth telling.
func (l *loader) fault(key, format string, args ...any) {
	if !l.faulted[key] {
		l.faulted[key] = true
		l.faults = append(l.faults, fault{l.lineOf(key), key, fmt.Sprintf(format, args...)})
	}
}

func (l *loader) warn(key, format string, args ...any) {
	l.cfg.warnings = append(l.cfg.warnings, l.describe(fault{l.lineOf(key), key, fmt.Sprintf(format, args...)}))
}

// lineOf returns the line of a key or, if the file lacks it, of the nearest key around it.
func (l *loader) lineOf(key string) int {
	for key != "" {
		if line, ok := l.lines[key]; ok {
			return line
		}
		key = key[:max(strings.LastIndexAny(key, ".["), 0)]
	}
	return 0
}

func (l *loader) written(key string) bool { return l.lines[key] > 0 }

func (l *loader) describe(f fault) string {
	text := strings.TrimSpace(f.key + " " + f.text)
	if f.line == 0 {
		return text
	}
	return fmt.Sprintf("%s:%d: %s", filepath.Base(l.cfg.Env.ConfigPath), f.line, text)
}

func (l *loader) err() error {
	if len(l.faults) == 0 {
		return nil
	}
	slices.SortStableFunc(l.faults, func(a, b fault) int { return cmp.Compare(a.line, b.line) })
	err := &Error{files: l.cfg.files}
	for _, f := range l.faults {
		err.Faults = append(err.Faults, l.describe(f))
	}
	return err
}

func item(key string, i int) string { return fmt.Sprintf("%s[%d]", key, i) }

// closest returns the known word that a misspelt one most resembles, or "".
func closest(word string, known []string) string {
	best, least := "", min(len(word)/3, 3)+1
	for _, candidate := range known {
		if d := editDistance(strings.ToLower(word), strings.ToLower(candidate)); d < least {
			best, least = candidate, d
		}
	}
	return best
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
