package store

import "earshot/internal/domain"

// Sync returns what was last agreed with the delivery's present issue.
func (d *Delivery) Sync() domain.IssueSync {
	if d.IssueSync == nil || d.IssueSync.Issue != d.URL {
		return domain.IssueSync{Issue: d.URL}
	}
	return *d.IssueSync
}
