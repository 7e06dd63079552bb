package command_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/operator/command/commandtest"
	"earshot/internal/operator/query"
	"earshot/internal/operator/refusal"
)

func undoOf(action command.Action) command.Action { return command.Action(action.Subject() + ".undo") }

// applyAsks does what reports' workflows do with the requests for evidence in the outbox.
func applyAsks(t *testing.T, d *commandtest.Installation) {
	t.Helper()
	var entries []int64
	var reports []string
	require.NoError(t, d.DB.Pool.QueryRow(t.Context(),
		"SELECT array_agg(id), array_agg(subject_id) FROM outbox WHERE job = 'request-evidence'").Scan(&entries, &reports))
	for i, entry := range entries {
		_, err := d.Pipeline.RequestEvidence(t.Context(), reports[i], entry)
		require.NoError(t, err)
	}
}

func requireNoUndo(t *testing.T, d *commandtest.Installation, action command.Action, id, reason string) {
	t.Helper()
	_, err := d.Commands.Run(t.Context(), commandtest.Admin, cmd{Action: undoOf(action), ID: id})
	require.NotNil(t, refusal.As(err), err)
	require.ErrorContains(t, err, reason)
}

func TestUndoingAMergeKeepsWhatArrivedMeanwhile(t *testing.T) {
	d := open(t)
	_, orders := d.File(bug("orders"))
	report, refunds := d.File(bug("refunds"))
	d.Run(cmd{Action: command.AcceptProblem, ID: refunds})
	d.Run(cmd{Action: command.SetWorkaround, ID: refunds, Text: "Send USD"})
	d.Run(cmd{Action: command.MarkDuplicate, ID: report, ProblemID: orders})
	d.File(bug("orders"))

	d.Run(cmd{Action: command.UndoReport, ID: report})
	survivor, merged := d.Problem(orders), d.Problem(refunds)
	require.Equal(t, []int64{2, 2, 1}, []int64{survivor.ReportCount, survivor.SourceCount, merged.ReportCount})
	require.Nil(t, survivor.AcceptedAt)
	require.Equal(t, []string{"", "Send USD"}, []string{survivor.Workaround, merged.Workaround})
	_, joined := d.File(bug("refunds"))
	require.Equal(t, refunds, joined)
}

func TestSplittingOffALoneDuplicateGivesItsProblemBack(t *testing.T) {
	d := open(t)
	_, orders := d.File(bug("orders"))
	report, refunds := d.File(bug("refunds"))
	d.Run(cmd{Action: command.AcceptProblem, ID: refunds})
	d.Run(cmd{Action: command.SetWorkaround, ID: refunds, Text: "Send USD"})
	d.Run(cmd{Action: command.MarkDuplicate, ID: report, ProblemID: orders})

	require.Equal(t, refunds, d.Run(cmd{Action: command.SplitReport, ID: report}).ProblemID)
	survivor, own := d.Problem(orders), d.Problem(refunds)
	require.Equal(t, []domain.Status{domain.StatusOpen, domain.StatusReviewed}, []domain.Status{survivor.Status, own.Status})
	require.Equal(t, []string{"", "Send USD"}, []string{survivor.Workaround, own.Workaround})
	require.Equal(t, []int64{1, 1}, []int64{survivor.ReportCount, own.ReportCount})
	require.Equal(t, domain.ReceiptAccepted, d.Receipt(report).Status)
}

func TestReportsThatAreSplitOffTogetherMakeOneProblem(t *testing.T) {
	d := open(t)
	reports := make([]string, 5)
	var home string
	for i := range reports {
		reports[i], home = d.File(bug("orders"))
	}
	split, err := d.Commands.RunAll(t.Context(), commandtest.Admin, cmd{Action: command.SplitReport}, reports[:3])
	require.NoError(t, err)
	require.EqualValues(t, 3, d.Problem(split[0].Result.ProblemID).ReportCount)
	_, joined := d.File(bug("orders"))
	require.Equal(t, split[0].Result.ProblemID, joined)

	undone, err := d.Commands.RunAll(t.Context(), commandtest.Admin, cmd{Action: command.UndoReport, UndoID: split[0].Result.UndoID}, reports[:3])
	require.NoError(t, err)
	for _, outcome := range undone {
		require.Nil(t, outcome.Refusal)
	}
	require.EqualValues(t, 6, d.Problem(home).ReportCount)
	require.Equal(t, domain.ReceiptAccepted, d.Receipt(reports[0]).Status)
	require.Equal(t, home, d.Problem(joined).MergedInto)
}

func TestUndoWithdrawsARequestForEvidenceFromEveryAgent(t *testing.T) {
	d := open(t)
	first, problem := d.File(bug("orders"))
	for _, applied := range []bool{false, true} {
		_, err := d.Commands.Commit(t.Context(), commandtest.Admin, cmd{Action: command.AskProblem, ID: problem})
		require.NoError(t, err)
		if applied {
			applyAsks(t, d)
		}
		later, _ := d.File(bug("orders"))
		require.Equal(t, domain.ReceiptNeedsEvidence, d.Receipt(later).Status)

		d.Run(cmd{Action: command.UndoProblem, ID: problem})
		applyAsks(t, d)
		require.Equal(t, domain.ReceiptAccepted, d.Receipt(first).Status)
		require.Equal(t, domain.ReceiptDuplicate, d.Receipt(later).Status)
		require.Equal(t, domain.StatusOpen, d.Problem(problem).Status)
	}
}

func TestUndoIsRefusedWithTheReason(t *testing.T) {
	d := open(t)
	_, problem := d.File(bug("orders"))
	requireNoUndo(t, d, command.Resolve, problem, "no such recent command")

	d.Run(cmd{Action: command.Resolve, ID: problem})
	d.File(bug("orders"))
	requireNoUndo(t, d, command.Resolve, problem, "is now open")

	d.Run(cmd{Action: command.Resolve, ID: problem})
	d.Run(cmd{Action: command.Reopen, ID: problem})
	d.File(bug("orders"))
	requireNoUndo(t, d, command.Reopen, problem, "reported again")

	snoozed := d.Run(cmd{Action: command.Snooze, ID: problem})
	bob := auth.Grant("bob", "acme", domain.RoleOperator)
	_, err := d.Commands.Run(t.Context(), bob, cmd{Action: command.SetWorkaround, ID: problem, Text: "Retry"})
	require.NoError(t, err)
	requireNoUndo(t, d, command.Snooze, problem, "bob has since run workaround")
	_, err = d.Commands.Run(t.Context(), bob, cmd{Action: command.UndoProblem, ID: problem})
	require.NoError(t, err)
	undoSnooze := cmd{Action: command.UndoProblem, ID: problem, UndoID: snoozed.UndoID}
	requireRefused(t, d, auth.Grant("eve", "beta", domain.RoleOperator), undoSnooze, refusal.CodeNotFound)
	require.True(t, d.Run(undoSnooze).Changed)

	d.Run(cmd{Action: command.Ignore, ID: problem})
	d.Exec("UPDATE commands SET at = at - interval '61 minutes'")
	requireNoUndo(t, d, command.Ignore, problem, "more than 60 minutes ago")
}

func TestUndoBringsBackNoErasedText(t *testing.T) {
	d := open(t)
	erased, problem := d.File(bug("secrets"))
	d.File(bug("secrets"))
	_, other := d.File(bug("orders"))
	d.Run(cmd{Action: command.Edit, ID: problem, Title: new("Our words")})
	d.Run(cmd{Action: command.MarkDuplicate, ID: erased, ProblemID: other})
	const quoting = "SELECT count(*) FROM changed_rows c WHERE c::text LIKE '%Creating secrets%'"
	require.Positive(t, d.Count(quoting))

	d.Run(cmd{Action: command.EraseReport, ID: erased})
	require.Zero(t, d.Count(quoting))
	requireNoUndo(t, d, command.Edit, problem, "erased since")
}

func TestWhoeverHandedAProblemOverCanTakeItBackUntilTheOtherWorkspaceActs(t *testing.T) {
	d := open(t)
	report, problem := d.File(bug("orders"))
	al := auth.Grant("al", "acme", domain.RoleOperator)
	handOver, undo := cmd{Action: command.Reassign, ID: problem, Workspace: "platform"}, cmd{Action: command.UndoProblem, ID: problem}
	_, err := d.Commands.Run(t.Context(), al, handOver)
	require.NoError(t, err)
	meanwhile, _ := d.File(bug("orders"))
	_, err = d.Commands.Run(t.Context(), al, undo)
	require.NoError(t, err)
	require.Equal(t, []string{meanwhile, report}, reportsIn(t, d, "acme", query.Filter{}))
	require.Empty(t, reportsIn(t, d, "platform", query.Filter{}))

	_, err = d.Commands.Run(t.Context(), al, handOver)
	require.NoError(t, err)
	d.Run(cmd{Action: command.AcceptProblem, ID: problem})
	requireRefused(t, d, al, undo, refusal.CodeConflict)
}
