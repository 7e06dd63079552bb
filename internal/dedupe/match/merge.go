package match

import (
	"slices"

	"earshot/internal/domain"
)

// mergeLead is how much more it takes to merge two problems than to join one, since a mistake hides more.
const mergeLead = 1.6

// Duplicates returns the other problems that now look like the same fault as this one, best first.
func (c *Corpus) Duplicates(problemID, workspace string) []domain.Similar {
	var duplicates []*Comparison
	exemplars := c.byProblem[problemID]
	for i, e := range exemplars {
		if slices.ContainsFunc(exemplars[:i], func(earlier *Exemplar) bool { return sameFamily(earlier, e) }) {
			continue
		}
		subject, all := c.compare(c.familyOf(e, Scope{}), Scope{Workspace: workspace})
		duplicates = append(duplicates, filter(all, func(m *Comparison) bool { return m.isDuplicate(subject) })...)
	}
	return similar(duplicates)
}

func (m *Comparison) isDuplicate(subject *group) bool {
	lead := mergeLead * one(m.Features[groupSizes] > 0)
	return m.margin() >= lead && !subject.vague && !m.family.vague &&
		!isBlocked(subject, m.family) && !isBlocked(m.family, subject)
}

// isBlocked reports whether half or more of one group's members could not join the other.
func isBlocked(from, to *group) bool {
	blocked := 0
	for _, p := range from.profiles {
		if obstacle(p, to.profiles) != "" {
			blocked++
		}
	}
	return 2*blocked >= len(from.profiles)
}
