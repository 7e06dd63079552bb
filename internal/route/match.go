package route

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"earshot/internal/apispec/surface"
	"earshot/internal/config"
	"earshot/internal/domain"
)

// subject is a case as conditions see it.
type subject struct {
	Case
	op surface.Operation
	// paths and tools are each spelling that a glob may have been written for.
	paths, tools []string
	said         *account
}

func subjectOf(in Case, templates *surface.Templates) *subject {
	s := &subject{Case: in, said: accountOf(in)}
	text := in.Report.Surface
	if gw := in.Gateway; gw != nil {
		s.tools = append(s.tools, gw.Tool)
		if gw.Path != "" {
			text = gw.Method + " " + gw.Path
		}
	}
	if in.Report.Tool != nil {
		s.tools = append(s.tools, in.Report.Tool.Name)
	}
	s.op = surface.Parse(text, templates)
	plain := surface.Parse(text, nil)
	s.paths = []string{s.op.Path, plain.Path}
	// Parsing takes a segment such as 2024-01-01 for an id, but a glob may spell it out.
	for word := range strings.FieldsSeq(text) {
		if u, err := url.Parse(word); err == nil && plain.Path != "" && strings.HasPrefix(u.Path, "/") {
			s.paths = append(s.paths, path.Clean(u.Path))
			break
		}
	}
	s.tools = append(s.tools, s.op.Name, plain.Name)
	return s
}

// condition is one key of a match. Its text names the configured value that held, never the agent's.
type condition struct {
	key        string
	set, holds bool
	value      string
}

func anyOf[T ~string](key string, values []T, holds func(T) bool) condition {
	c := condition{key: key, set: len(values) > 0}
	if i := slices.IndexFunc(values, holds); i >= 0 {
		c.holds, c.value = true, string(values[i])
	}
	return c
}

func oneOf[T ~string](key string, values []T, actual T) condition {
	return anyOf(key, values, func(value T) bool { return value == actual })
}

func anyGlob(key string, globs []config.Glob, texts ...string) condition {
	return anyOf(key, globs, func(glob config.Glob) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return text != "" && glob.Matches(text) })
	})
}

// conditions returns those that the match sets.
func (s *subject) conditions(m *config.Match) []condition {
	agent, critical := s.Report.Agent, s.Criticality != domain.NotCritical
	return slices.DeleteFunc([]condition{
		anyOf("domain", m.Domain, func(pattern string) bool { return config.Covers(pattern, config.Host(s.Report.Domain)) }),
		oneOf("method", m.Method, s.op.Method),
		anyGlob("path", m.Path, s.paths...),
		anyGlob("tool", m.Tool, s.tools...),
		oneOf("category", m.Category, s.Report.Category),
		oneOf("severity", m.Severity, cmp.Or(s.Report.Severity, impliedSeverity(s.Report.Tool))),
		{"critical", m.Critical != nil, m.Critical != nil && *m.Critical == critical, strconv.FormatBool(critical)},
		oneOf("criticality", m.Criticality, cmp.Or(s.Criticality.Basis(), config.NotCritical)),
		anyGlob("agent", m.Agent, agent.Name(), agent.Vendor, agent.Product),
		anyOf("status", m.Status, s.said.hasStatus),
		anyOf("error_code", m.ErrorCode, s.said.hasCode),
		anyOf("text", m.Text, s.said.hasPhrase),
	}, func(c condition) bool { return !c.set })
}

// fits reports whether every condition holds, and says which held or which is the first to fail.
func (s *subject) fits(m *config.Match) (why string, ok bool) {
	var held []string
	for _, c := range s.conditions(m) {
		if !c.holds {
			return c.key + " does not match", false
		}
		held = append(held, c.key+" "+c.value)
	}
	return cmp.Or(strings.Join(held, ", "), "everything"), true
}

// impliedSeverity lets routes match a give_feedback call that gave no severity. It is never shown as the agent's word.
func impliedSeverity(tool *domain.ToolFeedback) domain.Severity {
	switch {
	case tool == nil:
		return ""
	case tool.Category == domain.ToolOther:
		return domain.SeverityLow
	case tool.Category == domain.ToolWrongShape:
		return domain.SeverityMedium
	}
	return domain.SeverityHigh
}
