package store

import "context"

// GetReportRow reads a report as it now stands: in the problem that its own was merged into, in that problem's
// workspace, and without a request for evidence that a resolution has closed.
func (q *Queries) GetReportRow(ctx context.Context, id string) (Report, error) {
	row, err := q.ReadReport(ctx, id)
	return row.current(), err
}

// LockReportRow is GetReportRow, and holds the report until the transaction ends.
func (q *Queries) LockReportRow(ctx context.Context, id string) (Report, error) {
	row, err := q.ReadReportForUpdate(ctx, id)
	return ReadReportRow(row).current(), err
}

func (row ReadReportRow) current() Report {
	r := row.Report
	if row.Workspace == nil {
		return r
	}
	r.Workspace = *row.Workspace
	if *row.MergedInto != "" {
		r.ProblemID = row.MergedInto
	}
	if row.RequestsClosedAt != nil && r.AskedAt.Before(*row.RequestsClosedAt) {
		r.EvidenceRequest, r.EvidenceDueAt = nil, nil
	}
	return r
}
