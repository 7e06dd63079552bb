package store

import "cmp"

// Shown returns the id of the report whose account stands for the problem: the best one, until its text is fixed.
// It is empty while the problem has no report that counts.
func (p *Problem) Shown() string {
	if p.BestID == "" {
		return ""
	}
	return cmp.Or(p.ShownID, p.BestID)
}

// TextExpired reports whether retention has deleted the report that the problem's fixed text came from.
func (p *Problem) TextExpired() bool {
	return p.ExpiredReports > 0 && (p.BestID == "" || p.TextFixed && p.ShownID == "")
}
