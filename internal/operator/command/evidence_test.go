package command_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/operator/command/commandtest"
	"earshot/internal/problem"
	"earshot/internal/store"
)

// askedByProblem files reports that each inherit the problem's open request.
func askedByProblem(d *commandtest.Installation, n int) (problemID string, reportIDs []string) {
	first := bug("orders")
	first.Via = domain.ViaGateway // It cannot attach, so only later reports are asked.
	_, problemID = d.File(first)
	d.Run(cmd{Action: command.AskProblem, ID: problemID, Types: []domain.EvidenceType{"HTTP log", "error_trace"}})
	for range n {
		id, _ := d.File(bug("orders"))
		reportIDs = append(reportIDs, id)
	}
	return problemID, reportIDs
}

func TestResolvingEndsTheRequestsThatDuplicatesHold(t *testing.T) {
	d := open(t)
	problemID, ids := askedByProblem(d, 3)
	require.Equal(t, []domain.EvidenceType{domain.EvidenceHTTPSummary, domain.EvidenceStderr}, d.Receipt(ids[2]).EvidenceRequest.Types)
	d.Run(cmd{Action: command.Resolve, ID: problemID})
	for _, id := range ids {
		require.Equal(t, domain.ReceiptDuplicate, d.Receipt(id).Status)
	}
}

func TestOnlyTheFirstAnswerToAStandingRequestIsAnnounced(t *testing.T) {
	d := open(t)
	_, ids := askedByProblem(d, 3)
	for _, id := range ids {
		_, err := d.Intake.Attach(t.Context(), id, []domain.Evidence{{Type: domain.EvidenceOther, Content: "It still fails."}})
		require.NoError(t, err)
		require.NoError(t, d.Pipeline.Triage(t.Context(), id))
		require.Equal(t, domain.ReceiptDuplicate, d.Receipt(id).Status)
	}
	require.Equal(t, 1, d.Count("SELECT count(*) FROM events WHERE kind = $1 AND announce", domain.EventEvidenceAttached))
}

func TestAReportMatchedJustBeforeARejectionReopensItsProblem(t *testing.T) {
	d := open(t)
	_, problemID := d.File(bug("orders"))
	late, _ := d.File(bug("invoices"))
	d.Run(cmd{Action: command.RejectProblem, ID: problemID})
	require.NoError(t, d.DB.InTx(t.Context(), func(q *store.Queries) error {
		change, err := problem.Lock(t.Context(), q, problemID)
		require.NoError(t, err)
		report, err := q.GetReportRow(t.Context(), late)
		require.NoError(t, err)
		change.AddReport(&report)
		return problem.SaveArrivals(t.Context(), q, []*problem.Change{change})
	}))
	require.Equal(t, domain.StatusOpen, d.Problem(problemID).Status)
}

func TestSimilarNamesNoProblemOfAnotherWorkspace(t *testing.T) {
	d := open(t)
	_, given := d.File(bug("orders"))
	report, _ := d.File(bug("orders"))
	d.Run(cmd{Action: command.SplitReport, ID: report})
	d.Run(cmd{Action: command.Reassign, ID: given, Workspace: domain.PlatformWorkspace})
	require.Equal(t, given, d.Report(report).Similar[0].ProblemID)
	seen, err := d.Queries.Report(t.Context(), auth.Grant("vic", "acme", domain.RoleViewer), report)
	require.NoError(t, err)
	require.Empty(t, seen.Similar)
}

func TestAskingADuplicateEndsTheFirstReportsWaitForAnOperator(t *testing.T) {
	d := open(t)
	first, problemID := d.File(bug("orders"))
	duplicate, _ := d.File(bug("orders"))
	_, err := d.Commands.Commit(t.Context(), auth.Grant("oncall", "acme", domain.RoleOperator), cmd{Action: command.AskReport, ID: duplicate})
	require.NoError(t, err)
	entry, err := d.DB.LastPendingAsk(t.Context(), duplicate)
	require.NoError(t, err)
	_, err = d.Pipeline.RequestEvidence(t.Context(), duplicate, entry.ID)
	require.NoError(t, err)
	require.Equal(t, domain.StatusReviewed, d.Problem(problemID).Status)
	require.Equal(t, 1, d.Count("SELECT count(*) FROM outbox WHERE job = 'wake' AND subject_id = $1", first))
}
