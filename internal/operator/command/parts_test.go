package command_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/operator/command/commandtest"
	"earshot/internal/operator/query"
	"earshot/internal/store/trends"
)

// reportsIn returns the ids of the reports that a viewer of one workspace finds.
func reportsIn(t *testing.T, d *commandtest.Installation, workspace string, f query.Filter) (ids []string) {
	t.Helper()
	page, err := d.Queries.Reports(t.Context(), auth.Grant("vi", workspace, domain.RoleViewer), f)
	require.NoError(t, err)
	for _, report := range page.Data {
		require.Equal(t, workspace, report.Workspace)
		ids = append(ids, report.ID)
	}
	return ids
}

func TestReportsFollowAMergeAndAHandOverWithoutBeingRewritten(t *testing.T) {
	d := open(t)
	first, orders := d.File(bug("orders"))
	second, refunds := d.File(bug("refunds"))
	stays, _ := d.File(bug("invoices"))
	const rowVersions = `SELECT sum(xmin::text::bigint) FROM reports WHERE id IN ($1, $2)`
	written := d.Count(rowVersions, first, second)

	d.Run(cmd{Action: command.Merge, ID: refunds, Into: orders})
	d.Run(cmd{Action: command.Reassign, ID: orders, Workspace: "beta"})
	require.Equal(t, written, d.Count(rowVersions, first, second))
	third, joined := d.File(bug("refunds"))
	require.Equal(t, orders, joined)
	require.Equal(t, orders, *d.Receipt(second).ProblemID)

	for _, f := range []query.Filter{
		{}, {Problem: orders}, {Q: orders}, {Q: "fails"}, {Status: []domain.Status{domain.StatusOpen}}, {Snoozed: new(false)},
	} {
		require.ElementsMatch(t, []string{first, second, third}, reportsIn(t, d, "beta", f), f)
		require.Subset(t, []string{stays}, reportsIn(t, d, "acme", f), f)
	}
	require.Equal(t, []string{second}, reportsIn(t, d, "beta", query.Filter{Limit: 1, Cursor: third}))
	_, err := d.Queries.Report(t.Context(), auth.Grant("al", "acme", domain.RoleViewer), second)
	require.Error(t, err)
	for workspace, want := range map[string]int{"acme": 0, "beta": 1} {
		found, err := d.Queries.Problems(t.Context(), auth.Grant("vi", workspace, domain.RoleViewer), query.Filter{Q: "refunds"})
		require.NoError(t, err)
		require.Len(t, found.Data, want, workspace)
	}

	d.Run(cmd{Action: command.EraseReport, ID: second})
	require.NoError(t, trends.Fold(t.Context(), d.DB, time.Now()))
	for workspace, want := range map[string]int{"acme": 1, "beta": 2} {
		require.Equal(t, want, d.Count("SELECT sum(reports) FROM trend_hours WHERE workspace = $1", workspace))
	}
}

func TestResolvingClosesEveryRequestForEvidence(t *testing.T) {
	d := open(t)
	_, problem := d.File(bug("orders"))
	d.Run(cmd{Action: command.AcceptProblem, ID: problem})
	d.Exec(`UPDATE problems SET evidence_request = '{"message": "Logs?", "expires_at": "2999-01-01T00:00:00Z"}'`)
	oldest, _ := d.File(bug("orders"))
	d.Exec(`INSERT INTO reports (id, workspace, origin, source, via, received_at, body, problem_id, evidence_request, evidence_due_at)
		SELECT 'fb_z' || n, workspace, origin, source, via, now(), body, problem_id, evidence_request, evidence_due_at + interval '1 day'
		FROM reports, generate_series(1, 300) n WHERE id = $1`, oldest)
	require.Equal(t, domain.ReceiptNeedsEvidence, d.Receipt(oldest).Status)

	d.Run(cmd{Action: command.Resolve, ID: problem})
	require.Equal(t, domain.ReceiptDuplicate, d.Receipt(oldest).Status)
	d.Run(cmd{Action: command.Reopen, ID: problem})
	require.Equal(t, domain.ReceiptDuplicate, d.Receipt(oldest).Status)
	require.Nil(t, d.Report(oldest).EvidenceRequest)
}

func TestReopeningBringsReportsBackOrIsRefused(t *testing.T) {
	d := open(t)
	report, problem := d.File(bug("orders"))
	for _, closing := range []command.Action{command.Ignore, command.Resolve} {
		for _, action := range []command.Action{command.RejectProblem, closing, command.Reopen} {
			d.Run(cmd{Action: action, ID: problem})
		}
		require.EqualValues(t, 1, d.Problem(problem).ReportCount, closing)
	}
	d.Run(cmd{Action: command.RejectReport, ID: report})
	d.Run(cmd{Action: command.SetReportStatus, ID: report, Status: domain.StatusOpen})
	require.False(t, d.Report(report).Rejected)
	require.Equal(t, domain.StatusOpen, d.Problem(problem).Status)

	d.Run(cmd{Action: command.EraseReport, ID: report})
	_, err := d.Commands.Run(t.Context(), commandtest.Admin, cmd{Action: command.Reopen, ID: problem})
	require.ErrorContains(t, err, "no reports left")
}

func TestANewerReportReopensTheFixedProblemThatItIsPutInto(t *testing.T) {
	for _, whole := range []bool{true, false} {
		d := commandtest.New(t)
		_, fixed := d.File(bug("orders"))
		_, older := d.File(bug("invoices"))
		d.Run(cmd{Action: command.Resolve, ID: fixed})
		d.Run(cmd{Action: command.Merge, ID: older, Into: fixed})
		require.Equal(t, domain.ResolutionFixed, d.Problem(fixed).Resolution)

		d.File(bug("refunds"))
		report, newer := d.File(bug("refunds"))
		if whole {
			d.Run(cmd{Action: command.Merge, ID: newer, Into: fixed})
		} else {
			d.Run(cmd{Action: command.MarkDuplicate, ID: report, ProblemID: fixed})
		}
		require.Equal(t, domain.StatusOpen, d.Problem(fixed).Status)
		require.Nil(t, d.Receipt(report).KnownIssue)
	}
}
