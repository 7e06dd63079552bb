package store

import (
	"cmp"

	"earshot/internal/domain"
)

// Shown returns the id of the report whose account stands for the problem: the best one, until its text is frozen.
// It is empty while the problem has no report that counts.
func (p *Problem) Shown() string {
	if p.BestID == "" {
		return ""
	}
	return cmp.Or(p.ShownID, p.BestID)
}

// TextExpired reports whether retention has deleted the report that the problem's frozen text came from.
func (p *Problem) TextExpired() bool {
	return p.ExpiredReports > 0 && (p.BestID == "" || p.TextFrozen && p.ShownID == "")
}

// PriorityInForce returns the priority that an operator chose, or else the route's.
func (p *Problem) PriorityInForce() domain.Priority {
	return cmp.Or(p.Priority, p.Route.Priority, domain.PriorityNormal)
}

// Submissions counts the problem's reports and observations together.
func (p *Problem) Submissions() int64 { return p.ReportCount + p.ObservationCount }
