package config

import (
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"earshot/internal/domain"
)

// Match is a set of conditions, all of which must hold. Each holds if any of its values does.
type Match struct {
	Domain      []string          `yaml:"domain"`
	Method      []string          `yaml:"method"`
	Path        []Glob            `yaml:"path"`
	Tool        []Glob            `yaml:"tool"`
	Category    []domain.Category `yaml:"category"`
	Severity    []domain.Severity `yaml:"severity"`
	Critical    *bool             `yaml:"critical"`
	Criticality []string          `yaml:"criticality"`
	Agent       []Glob            `yaml:"agent"`
	Status      []Status          `yaml:"status"`
	Text        []string          `yaml:"text"`
	ErrorCode   []string          `yaml:"error_code"`
}

// NotCritical is the value of Match.Criticality for a problem that is neither claimed nor verified.
const NotCritical = "none"

// Glob is a pattern in which * stands for part of a segment and ** for any number of segments.
// A segment such as {id} or :id is a parameter, and stands for any one segment.
type Glob string

var parameter = regexp.MustCompile(`\{[^{},/]*\}|(/):[^/]+`)

// Matches reports whether the text fits the pattern, whatever its case.
func (g Glob) Matches(text string) bool {
	return doublestar.MatchUnvalidated(g.pattern(), strings.ToLower(text))
}

func (g Glob) pattern() string {
	pattern := strings.ToLower(string(g))
	if strings.ContainsAny(pattern, "{:") {
		pattern = parameter.ReplaceAllString(pattern, "$1*")
	}
	return pattern
}

// Status is an HTTP status such as "503", or a class such as "5xx", or StatusTimeout.
type Status string

// StatusTimeout stands for a call that got no answer.
const StatusTimeout Status = "timeout"

// Matches reports whether the code is that status or of that class.
func (s Status) Matches(code int) bool {
	return code >= 100 && strings.HasPrefix(strconv.Itoa(code), strings.TrimSuffix(string(s), "xx"))
}

var statusForm = regexp.MustCompile(`^([1-5](\d\d|xx)|timeout)$`)

func (l *loader) checkMatch(key string, m *Match) {
	l.checkDomains(key+".domain", m.Domain)
	checkEnums(l, key+".method", m.Method, []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE"})
	checkEnums(l, key+".category", m.Category, domain.Categories)
	checkEnums(l, key+".severity", m.Severity, domain.Severities)
	checkEnums(l, key+".criticality", m.Criticality,
		[]string{domain.CriticalVerified.Basis(), domain.CriticalClaimed.Basis(), NotCritical})
	for i, path := range m.Path {
		if !strings.HasPrefix(string(path), "/") && !strings.HasPrefix(string(path), "**") {
			l.fault(item(key+".path", i), "must start with / (a method goes under the key method)")
		} else if path != "/" {
			m.Path[i] = Glob(strings.TrimSuffix(string(path), "/"))
		}
	}
	l.checkGlobs(key+".path", m.Path)
	l.checkGlobs(key+".tool", m.Tool)
	l.checkGlobs(key+".agent", m.Agent)
	for i, status := range m.Status {
		m.Status[i] = Status(strings.ToLower(string(status)))
		if !statusForm.MatchString(string(m.Status[i])) {
			l.fault(item(key+".status", i), "must be an HTTP status such as 503, a class such as 5xx, or timeout")
		}
	}
	for i, text := range m.Text {
		if strings.TrimFunc(text, domain.IsWordBreak) == "" {
			l.fault(item(key+".text", i), "must have a letter or a digit")
		}
	}
	for i, code := range m.ErrorCode {
		if strings.TrimFunc(code, domain.IsWordBreak) == "" || strings.ContainsAny(code, " \t\n*") {
			l.fault(item(key+".error_code", i), "must be one whole code, such as key_expired (words go under the key text)")
		}
	}
}

func (l *loader) checkGlobs(key string, globs []Glob) {
	for i, glob := range globs {
		if glob == "" || !doublestar.ValidatePattern(glob.pattern()) {
			l.fault(item(key, i), "is not a glob: it is empty, or a bracket or brace is not closed")
		}
	}
}

// isEmpty counts an empty list as no condition, as routing does.
func (m *Match) isEmpty() bool {
	for _, condition := range reflect.ValueOf(*m).Fields() {
		if !condition.IsNil() && (condition.Kind() != reflect.Slice || condition.Len() > 0) {
			return false
		}
	}
	return true
}
