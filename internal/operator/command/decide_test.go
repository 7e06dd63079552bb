package command_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/operator/command/commandtest"
	"earshot/internal/operator/refusal"
	"earshot/internal/store"
)

type cmd = command.Command

var bug = commandtest.Bug

func open(t *testing.T) *commandtest.Installation {
	t.Helper()
	t.Parallel()
	return commandtest.New(t)
}

func requireRefused(t *testing.T, d *commandtest.Installation, who auth.Principal, c cmd, code refusal.Code) {
	t.Helper()
	_, err := d.Commands.Run(t.Context(), who, c)
	require.NotNil(t, refusal.As(err), "%s: %v", c.Action, err)
	require.Equal(t, code, refusal.As(err).Code, "%s: %v", c.Action, err)
}

func TestEveryCommandIsAuditedOnceHoweverOftenItIsRepeated(t *testing.T) {
	d := open(t)
	first, problem := d.File(bug("orders"))
	second, _ := d.File(bug("orders"))
	_, other := d.File(bug("refunds"))
	token := d.Run(cmd{Action: command.CreateToken, Name: "ci", Role: "viewer", Workspace: "acme"}).ID
	// Other tests have these. The workflow audits a request to a report, retrying needs something parked,
	// a token's name is refused the second time, and every request to erase is recorded.
	covered := map[command.Action]bool{
		command.AskReport: true, command.RetryProblem: true, command.RetryParked: true, command.CreateToken: true,
		command.EraseReport: true, command.EraseSource: true,
	}
	for _, c := range []cmd{
		{Action: command.AcceptReport, ID: second},
		{Action: command.SetProblemStatus, ID: problem, Status: "Open"},
		{Action: command.AcceptProblem, ID: problem},
		{Action: command.SetReportStatus, ID: first, Status: "resolved"},
		{Action: command.RejectReport, ID: second, Reason: "Not ours"},
		{Action: command.RestoreReport, ID: second},
		{Action: command.Snooze, ID: problem, Until: "2d", Count: 5},
		{Action: command.Unsnooze, ID: problem},
		{Action: command.SetWorkaround, ID: problem, Text: "Send USD"},
		{Action: command.Assign, ID: problem, Assignee: "bob"},
		{Action: command.Note, ID: problem, Text: "Only in EUR"},
		{Action: command.Edit, ID: problem, Title: new("Orders fail"), Priority: new(domain.PriorityHigh), ReportID: second},
		{Action: command.AskProblem, ID: problem},
		{Action: command.Resolve, ID: problem, NextRelease: true},
		{Action: command.AddRelease, Workspace: "acme", Version: "1.2"},
		{Action: command.Ignore, ID: problem},
		{Action: command.Reopen, ID: problem},
		{Action: command.DismissSuggestion, ID: problem, ProblemID: other},
		{Action: command.SplitReport, ID: second},
		{Action: command.MarkDuplicate, ID: second, ProblemID: other},
		{Action: command.Merge, ID: other, Into: problem},
		{Action: command.Reassign, ID: problem, Workspace: "platform"},
		{Action: command.RejectProblem, ID: problem},
		{Action: command.UndoProblem, ID: problem},
		{Action: command.RejectReport, ID: first},
		{Action: command.UndoReport, ID: first},
		{Action: command.Pause},
		{Action: command.Resume},
		{Action: command.Block, Source: "192.0.2.9"},
		{Action: command.Unblock, Source: "ip:192.0.2.9"},
		{Action: command.RevokeToken, ID: token},
	} {
		const audited = "SELECT count(*) FROM events WHERE actor = 'ann'"
		before := d.Count(audited)
		require.True(t, d.Run(c).Changed, c.Action)
		after := d.Count(audited)
		require.Greater(t, after, before, c.Action)
		require.False(t, d.Run(c).Changed, c.Action)
		require.Equal(t, after, d.Count(audited), c.Action)
		covered[c.Action] = true
	}
	require.Len(t, covered, len(command.Specs()))
}

func TestAcceptingAnswersTheFirstReportsWaitAndItsRequestForEvidence(t *testing.T) {
	d := open(t)
	thin := bug("orders")
	thin.Submission.Title, thin.Submission.Summary, thin.Submission.Evidence = "broken", "", nil
	report, problem := d.File(thin)
	require.Equal(t, domain.ReceiptNeedsEvidence, d.Receipt(report).Status)

	require.Equal(t, domain.StatusReviewed, d.Run(cmd{Action: command.AcceptReport, ID: " " + strings.ToUpper(report)}).Status)
	require.Equal(t, domain.ReceiptAccepted, d.Receipt(report).Status)
	require.Equal(t, "Accepted by ann", d.Problem(problem).LastAction)
	require.Equal(t, 1, d.Count("SELECT count(*) FROM outbox WHERE job = 'wake' AND subject_id = $1", report))
}

func TestAReportInTheBacklogCanBeDecided(t *testing.T) {
	d := open(t)
	good, spam := d.Submit(bug("orders")), d.Submit(bug("refunds"))
	require.NotEmpty(t, d.Run(cmd{Action: command.AcceptReport, ID: good}).ProblemID)
	d.Run(cmd{Action: command.RejectReport, ID: spam})
	require.NoError(t, d.Pipeline.Triage(t.Context(), spam))
	require.Equal(t, domain.ReceiptRejected, d.Receipt(spam).Status)
	require.Nil(t, d.Report(spam).ProblemID)

	d.Run(cmd{Action: command.RestoreReport, ID: spam})
	require.Equal(t, 1, d.Count("SELECT count(*) FROM outbox WHERE job = 'triage' AND subject_id = $1", spam))
	require.NoError(t, d.Pipeline.Triage(t.Context(), spam))
	require.NotNil(t, d.Report(spam).ProblemID)
}

func TestRejectingOneReportLeavesTheOthers(t *testing.T) {
	d := open(t)
	first, problem := d.File(bug("orders"))
	second, _ := d.File(bug("orders"))

	d.Run(cmd{Action: command.RejectReport, ID: first, Reason: "Ask ann@example.com\x00\r\nfirst"})
	require.Equal(t, "Ask [REDACTED:email]\nfirst", *d.Receipt(first).Reason)
	require.Equal(t, domain.ReceiptDuplicate, d.Receipt(second).Status)
	third, joined := d.File(bug("orders"))
	require.Equal(t, problem, joined)
	require.EqualValues(t, 2, d.Problem(problem).ReportCount)

	outcomes, err := d.Commands.RunAll(t.Context(), commandtest.Admin, cmd{Action: command.RejectReport}, []string{second, "fb_nope", third})
	require.NoError(t, err)
	require.Equal(t, refusal.CodeNotFound, outcomes[1].Refusal.Code)
	require.Equal(t, domain.ResolutionRejected, d.Problem(problem).Resolution)
	_, fresh := d.File(bug("orders"))
	require.NotEqual(t, problem, fresh)

	d.Run(cmd{Action: command.Reopen, ID: problem})
	require.Equal(t, domain.ReceiptDuplicate, d.Receipt(third).Status)
	require.Equal(t, domain.ReceiptRejected, d.Receipt(first).Status)
	require.EqualValues(t, 1, d.Problem(problem).ReportCount)
}

func TestAFixWaitsForItsProductionRelease(t *testing.T) {
	d := open(t)
	report, problem := d.File(bug("orders"))
	d.Run(cmd{Action: command.Resolve, ID: problem, NextRelease: true})
	d.File(bug("orders"))
	require.True(t, d.Problem(problem).AwaitingRelease)

	require.Zero(t, d.Run(cmd{Action: command.AddRelease, Workspace: "acme", Version: "2.0", Environment: "staging"}).Count)
	require.Zero(t, d.Run(cmd{Action: command.AddRelease, Workspace: "beta", Version: "2.0"}).Count)
	require.Zero(t, d.Run(cmd{Action: command.AddRelease, Workspace: "acme", Version: "1.9", ReleasedAt: "yesterday"}).Count)
	require.EqualValues(t, 1, d.Run(cmd{Action: command.AddRelease, Workspace: "Acme", Version: "2.0", Environment: " PROD"}).Count)
	require.Equal(t, "2.0", *d.Receipt(report).KnownIssue.FixedIn)

	late := bug("orders")
	late.At = time.Now().Add(time.Second)
	d.File(late)
	require.Equal(t, domain.StatusOpen, d.Problem(problem).Status)
}

func TestASnoozeEndsAtItsCount(t *testing.T) {
	d := open(t)
	_, problem := d.File(bug("orders"))
	d.Run(cmd{Action: command.Snooze, ID: problem, Count: 2})
	d.File(bug("orders"))
	require.Equal(t, &domain.Snooze{UntilCount: 3}, d.Problem(problem).Snooze)
	d.File(bug("orders"))
	require.Nil(t, d.Problem(problem).Snooze)
}

func TestARequestForEvidenceIsPendingUntilItsWorkflowAppliesIt(t *testing.T) {
	d := open(t)
	report, problem := d.File(bug("orders"))
	ask := cmd{Action: command.AskProblem, ID: problem, Message: "Send the request id", Types: []domain.EvidenceType{"Log-Excerpt"}}
	require.True(t, d.Run(ask).Pending)
	next, _ := d.File(bug("orders"))
	require.Equal(t, []domain.EvidenceType{domain.EvidenceLog}, d.Receipt(next).EvidenceRequest.Types)

	// Asking the report the same joins the request that is on its way.
	ask.Action, ask.ID = command.AskReport, report
	entry, err := d.DB.LastPendingAsk(t.Context(), report)
	require.NoError(t, err)
	require.False(t, d.Run(ask).Changed)
	_, err = d.Pipeline.RequestEvidence(t.Context(), report, entry.ID)
	require.NoError(t, err)
	require.False(t, d.Run(ask).Pending)
	require.Equal(t, "Send the request id", d.Receipt(report).EvidenceRequest.Message)
}

func TestBadCommandsAreRefusedWithTheirCause(t *testing.T) {
	d := open(t)
	report, problem := d.File(bug("orders"))
	full := bug("refunds")
	for i := 1; i < domain.MaxEvidence; i++ {
		full.Submission.Evidence = append(full.Submission.Evidence, domain.Evidence{Type: domain.EvidenceLog, Content: strings.Repeat("x", i)})
	}
	fullReport, resolved := d.File(full)
	d.Run(cmd{Action: command.Resolve, ID: resolved})
	d.Run(cmd{Action: command.CreateToken, Name: "ci", Role: "agent", Workspace: "acme"})
	for code, commands := range map[refusal.Code][]cmd{
		refusal.CodeInvalid: {
			{Action: command.RejectReport, ID: report, Reason: strings.Repeat("é", command.MaxText+1)},
			{Action: command.AskReport, ID: report, Types: []domain.EvidenceType{"video"}},
			{Action: command.SetReportStatus, ID: report, Status: "done"},
			{Action: command.Snooze, ID: problem, Until: "yesterday"},
			{Action: command.Snooze, ID: problem, Count: -1},
			{Action: command.Merge, ID: problem, Into: problem},
			{Action: command.Merge, ID: problem},
			{Action: command.Reassign, ID: problem, Workspace: "nobody"},
			{Action: command.AddRelease, Version: "1"},
			{Action: command.AddRelease, Workspace: "acme", Commit: "../../x"},
			{Action: command.Block, Source: "someone"},
			{Action: command.CreateToken, Workspace: "acme", Name: "Admin", Role: "viewer"},
			{Action: command.CreateToken, Workspace: "acme", Name: "earshot", Role: "viewer"},
		},
		refusal.CodeConflict: {
			{Action: command.AskReport, ID: fullReport},
			{Action: command.Snooze, ID: resolved},
			{Action: command.CreateToken, Name: "CI", Role: "viewer", Workspace: "acme"},
		},
		refusal.CodeNotFound: {
			{Action: command.Resolve, ID: report},
			{Action: command.Merge, ID: problem, Into: "prb_\x00"},
			{Action: command.Pause, Workspace: "nobody"},
			{Action: "problem.delete", ID: problem},
		},
	} {
		for _, c := range commands {
			requireRefused(t, d, commandtest.Admin, c, code)
		}
	}
}

func TestResolvingTouchesAsFewRowsHoweverManyReports(t *testing.T) {
	d := open(t)
	_, problem := d.File(bug("orders"))
	// One problem is compared with itself, because a scan of a small table reads more rows for a later problem.
	grow := func(from, to int) {
		d.Exec(`INSERT INTO reports (id, workspace, origin, source, via, received_at, body, problem_id)
			SELECT 'fb_' || lpad(n::text, 30, '0'), 'acme', 'acme', 'ip:192.0.2.1', 'http', now(), '{}', $1
			FROM generate_series($2::int, $3::int) n`, problem, from, to)
		d.Exec("UPDATE problems SET report_count = $2 WHERE id = $1", problem, to)
		d.Exec("ANALYZE reports")
	}

	touched := func() (rows int) {
		// Postgres counts the rows that this connection has read and written, in every table.
		const count = `SELECT sum(seq_tup_read + coalesce(idx_tup_fetch, 0) + n_tup_ins + n_tup_upd + n_tup_del) FROM pg_stat_xact_user_tables`
		// It is rolled back, so that both commands meet the same tables.
		tx, err := d.DB.Pool.Begin(t.Context())
		require.NoError(t, err)
		var before int
		require.NoError(t, tx.QueryRow(t.Context(), count).Scan(&before))
		err = d.Commands.RunIn(t.Context(), store.New(tx), commandtest.Admin, cmd{Action: command.Resolve, ID: problem})
		require.NoError(t, err)
		require.NoError(t, tx.QueryRow(t.Context(), count).Scan(&rows))
		require.NoError(t, tx.Rollback(t.Context()))
		return rows - before
	}
	grow(2, 2000)
	few := touched()
	require.Positive(t, few)
	grow(2001, 100_000)
	require.Equal(t, few, touched())
	d.Run(cmd{Action: command.Resolve, ID: problem})
	require.Equal(t, domain.StatusResolved, d.Report("fb_"+strings.Repeat("0", 25)+"99999").Status)
}
