package route

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"earshot/internal/config"
)

var (
	// plainName is what a draft may take from an agent's text: it means nothing to a glob, to YAML or to a terminal.
	plainName = regexp.MustCompile(`^(?:[\w./@+-]|\{\w+\}){1,200}$`)
	// quotedCode finds a code where an error's body or its reader puts one.
	quotedCode = regexp.MustCompile(`\b(?:code|error|error_code)["']?\s*[:= ]\s*["']?([a-z][a-z0-9]*(?:_[a-z0-9]+)+)\b`)
	notInName  = regexp.MustCompile(`\{\w+\}|[^a-z0-9]+`)
)

// Draft is a route for people to start from, which matches a problem and others like it.
type Draft struct {
	Name  string
	Match config.Match
}

// DraftFor describes a case by its operation, its status and its error code, or else by its category.
func DraftFor(w *config.Workspace, in Case) Draft {
	s := subjectOf(in, w.Templates())
	var m config.Match
	words := []string{s.op.Method, s.op.Path}
	switch {
	case plainName.MatchString(s.op.Path):
		m.Path = []config.Glob{config.Glob(s.op.Path)}
		if s.op.Method != "" {
			m.Method = []string{s.op.Method}
		}
	case plainName.MatchString(s.op.Name):
		m.Tool, words = []config.Glob{config.Glob(s.op.Name)}, []string{s.op.Name}
	default:
		words = nil
	}
	if status := s.said.status(); status != 0 {
		m.Status = []config.Status{config.Status(strconv.Itoa(status))}
	} else if s.said.hasStatus(config.StatusTimeout) {
		m.Status = []config.Status{config.StatusTimeout}
	}
	if code := s.said.code(); plainName.MatchString(code) && s.said.hasCode(code) {
		m.ErrorCode, words = []string{code}, append(words, code)
	}
	if len(words) == 0 && in.Report.Category != "" {
		m.Category = append(m.Category, in.Report.Category)
	}
	name := strings.Fields(notInName.ReplaceAllString(strings.ToLower(strings.Join(words, " ")), " "))
	return Draft{Name: cmp.Or(strings.Join(name, "-"), "new-route"), Match: m}
}

// code returns the gateway's error code, or else the first that the agent quotes.
func (a *account) code() string {
	if code := a.gateway.Code(); code != "" {
		return code
	}
	for _, text := range a.outcomes() {
		if found := quotedCode.FindStringSubmatch(text); found != nil {
			return found[1]
		}
	}
	return ""
}

// Matches reports whether the draft would take a case, if no earlier route did.
func (d *Draft) Matches(w *config.Workspace, in Case) bool {
	_, ok := subjectOf(in, w.Templates()).fits(&d.Match)
	return ok
}

// YAML returns the draft as an item of a workspace's routes.
func (d *Draft) YAML() string {
	m := &d.Match
	var text strings.Builder
	fmt.Fprintf(&text, "- name: %q\n  match:\n", d.Name)
	text.WriteString(keyLine("method", m.Method) + keyLine("path", m.Path) + keyLine("tool", m.Tool) +
		keyLine("category", m.Category) + keyLine("status", m.Status) + keyLine("error_code", m.ErrorCode))
	text.WriteString("  # team: payments\n  # priority: high\n  # alert: {when: always}\n  # issue: {when: never}\n")
	return text.String()
}

func keyLine[T ~string](key string, values []T) string {
	if len(values) == 0 {
		return ""
	}
	return fmt.Sprintf("    %s: %q\n", key, values[0])
}
