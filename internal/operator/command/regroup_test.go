package command_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/operator/command/commandtest"
	"earshot/internal/operator/refusal"
	"earshot/internal/store"
)

func TestMergesChainAndStick(t *testing.T) {
	d := open(t)
	report, orders := d.File(bug("orders"))
	_, refunds := d.File(bug("refunds"))
	_, invoices := d.File(bug("invoices"))
	d.Run(cmd{Action: command.AcceptProblem, ID: orders})
	d.Run(cmd{Action: command.SetWorkaround, ID: orders, Text: "Send USD"})

	d.Run(cmd{Action: command.Merge, ID: orders, Into: refunds})
	require.Equal(t, invoices, d.Run(cmd{Action: command.Merge, ID: refunds, Into: invoices}).ProblemID)
	require.Equal(t, invoices, d.Problem(orders).MergedInto)
	require.Equal(t, invoices, *d.Receipt(report).DuplicateOf)
	require.Equal(t, "Send USD", *d.Receipt(report).KnownIssue.Workaround)
	require.NotNil(t, d.Problem(invoices).AcceptedAt)
	_, joined := d.File(bug("orders"))
	require.Equal(t, invoices, joined)
	require.EqualValues(t, 4, d.Problem(invoices).ReportCount)

	requireRefused(t, d, commandtest.Admin, cmd{Action: command.Merge, ID: invoices, Into: orders}, refusal.CodeConflict)
	requireRefused(t, d, commandtest.Admin, cmd{Action: command.Reopen, ID: orders}, refusal.CodeConflict)
}

func TestAThinReportThatIsMergedAwayIsNoLongerAskedForEvidence(t *testing.T) {
	d := open(t)
	_, into := d.File(bug("orders"))
	thin := bug("refunds")
	thin.Submission.Title, thin.Submission.Summary, thin.Submission.Evidence = "broken", "", nil
	report, problem := d.File(thin)
	require.Equal(t, domain.ReceiptNeedsEvidence, d.Receipt(report).Status)
	d.Run(cmd{Action: command.Merge, ID: problem, Into: into})
	require.Equal(t, domain.ReceiptDuplicate, d.Receipt(report).Status)
}

func TestOppositeMergesAtOnceLeaveOneProblem(t *testing.T) {
	d := open(t)
	_, a := d.File(bug("orders"))
	_, b := d.File(bug("refunds"))
	var group sync.WaitGroup
	for _, c := range []cmd{{Action: command.Merge, ID: a, Into: b}, {Action: command.Merge, ID: b, Into: a}} {
		group.Go(func() {
			if _, err := d.Commands.Run(t.Context(), commandtest.Admin, c); err != nil {
				assert.NotNil(t, refusal.As(err), err)
			}
		})
	}
	group.Wait()
	require.Equal(t, 1, d.Count("SELECT count(*) FROM problems WHERE status = 'open' AND report_count = 2"))
	require.Equal(t, 1, d.Count("SELECT count(*) FROM problems WHERE resolution = 'merged' AND report_count = 0"))
}

func TestASplitUndoesAWrongDuplicateForLaterReportsToo(t *testing.T) {
	d := open(t)
	_, orders := d.File(bug("orders"))
	report, emptied := d.File(bug("refunds"))
	require.Equal(t, orders, d.Run(cmd{Action: command.MarkDuplicate, ID: report, ProblemID: orders}).ProblemID)
	require.Equal(t, orders, d.Problem(emptied).MergedInto)
	require.Equal(t, domain.ReceiptDuplicate, d.Receipt(report).Status)

	fresh := d.Run(cmd{Action: command.SplitReport, ID: report}).ProblemID
	require.Equal(t, domain.ReceiptAccepted, d.Receipt(report).Status)
	require.Equal(t, "refunds", d.Problem(fresh).RouteName)
	require.Equal(t, "POST /v1/refunds", d.Problem(fresh).Operation)
	for resource, want := range map[string]string{"refunds": fresh, "orders": orders} {
		_, joined := d.File(bug(resource))
		require.Equal(t, want, joined)
		require.EqualValues(t, 2, d.Problem(want).ReportCount)
	}
	require.Empty(t, d.Problem(fresh).Suggestions)
}

func TestWhoMayHandAProblemToWhom(t *testing.T) {
	d := open(t)
	platform := auth.Grant("pat", domain.PlatformWorkspace, domain.RoleOperator)
	acme := auth.Grant("al", "acme", domain.RoleOperator)
	unsure := bug("refunds")
	unsure.Submission.Blame = domain.BlameUnknown
	report, problem := d.File(unsure)
	handTo := func(workspace string) cmd { return cmd{Action: command.Reassign, ID: problem, Workspace: workspace} }

	requireRefused(t, d, acme, handTo("acme"), refusal.CodeNotFound)
	requireRefused(t, d, platform, handTo("beta"), refusal.CodeForbidden)
	_, err := d.Commands.Run(t.Context(), platform, handTo(""))
	require.NoError(t, err)
	require.Equal(t, "acme", d.Report(report).Workspace)
	require.Equal(t, "C0REFUNDS", d.Problem(problem).Route.Channel)
	_, joined := d.File(unsure)
	require.Equal(t, problem, joined)

	requireRefused(t, d, acme, handTo("beta"), refusal.CodeForbidden)
	_, err = d.Commands.Run(t.Context(), acme, handTo("platform"))
	require.NoError(t, err)
	require.Equal(t, "platform", d.Report(report).Workspace)
	require.Zero(t, d.Count("SELECT count(*) FROM deliveries WHERE workspace <> 'platform'"))

	unsure.Submission.Domain = "api.beta.example"
	_, betas := d.File(unsure)
	requireRefused(t, d, platform, cmd{Action: command.Merge, ID: betas, Into: problem}, refusal.CodeConflict)
	_, acmes := d.File(bug("orders"))
	requireRefused(t, d, acme, cmd{Action: command.Merge, ID: acmes, Into: problem}, refusal.CodeNotFound)
}

func TestBlockingRejectsWhatTheSourceSentToThatWorkspace(t *testing.T) {
	d := open(t)
	from := func(resource, host string) (string, string) {
		req := bug(resource)
		req.Source, req.Submission.Domain = "ip:2001:db8::/64", host
		return d.File(req)
	}
	honest, shared := d.File(bug("orders"))
	from("orders", "api.acme.example")
	spam, own := from("pills", "api.acme.example")
	elsewhere, _ := from("pills", "api.beta.example")
	seen := bug("orders")
	seen.Observation, seen.Source, seen.Submission.Evidence = true, "ip:2001:db8::/64", nil
	seen.Submission.Title = ""
	require.NoError(t, d.Pipeline.Observe(t.Context(), []string{d.Submit(seen)}))

	result, err := d.Commands.Run(t.Context(), auth.Grant("al", "acme", domain.RoleOperator), cmd{Action: command.Block, Source: "2001:DB8::17"})
	require.NoError(t, err)
	require.EqualValues(t, 2, result.Count)
	require.Equal(t, domain.ReceiptRejected, d.Receipt(spam).Status)
	require.Equal(t, domain.ResolutionRejected, d.Problem(own).Resolution)
	require.EqualValues(t, 1, d.Problem(shared).SourceCount)
	require.Zero(t, d.Count("SELECT sum(observation_count) FROM problems"))
	require.Equal(t, domain.ReceiptAccepted, d.Receipt(honest).Status)
	require.Equal(t, domain.ReceiptAccepted, d.Receipt(elsewhere).Status)

	later, _ := from("casino", "api.acme.example")
	require.Equal(t, domain.ReceiptRejected, d.Receipt(later).Status)
	requireRefused(t, d, commandtest.Admin, cmd{Action: command.RestoreReport, ID: later}, refusal.CodeConflict)
}

func TestResumingWakesADeliveryThatWasJustBeingPaused(t *testing.T) {
	d := open(t)
	d.File(bug("orders"))
	d.Run(cmd{Action: command.Pause})
	var resuming sync.WaitGroup
	require.NoError(t, d.DB.InTx(t.Context(), func(publisher *store.Queries) error {
		paused, err := publisher.IsPaused(t.Context(), "acme")
		require.NoError(t, err)
		require.True(t, paused)
		resuming.Go(func() {
			_, err := d.Commands.Run(t.Context(), commandtest.Admin, cmd{Action: command.Resume})
			assert.NoError(t, err)
		})
		require.Eventually(t, func() bool {
			return d.Count("SELECT count(*) FROM pauses") == 0 ||
				d.Count("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'") > 0
		}, time.Minute, time.Millisecond)
		_, err = publisher.Conn().Exec(t.Context(), `WITH planned AS (UPDATE wakeups SET signal_at = NULL)
			UPDATE deliveries SET state = 'paused'`)
		return err
	}))
	resuming.Wait()
	require.Zero(t, d.Count("SELECT count(*) FROM wakeups WHERE signal_at IS NULL"))
}

func TestRetryFindsAWebhookWhoseNameHasCapitals(t *testing.T) {
	d := open(t)
	_, problem := d.File(bug("orders"))
	const webhook = "webhook:acme/OnCall"
	d.Exec("INSERT INTO deliveries (subject_id, destination, workspace, state) VALUES ($1, $2, 'acme', 'parked')", problem, webhook)
	require.EqualValues(t, 1, d.Run(cmd{Action: command.RetryProblem, ID: problem, Destination: webhook}).Count)
}

func TestRetryAndResumeMakeOnlyTheirOwnWorkDue(t *testing.T) {
	d := open(t)
	_, problem := d.File(bug("orders"))
	other := bug("orders")
	other.Submission.Domain = "api.beta.example"
	d.File(other)
	d.Submit(bug("refunds"))
	const due = "SELECT count(*) FROM deliveries JOIN wakeups USING (subject_id) WHERE signal_at IS NOT NULL AND retry_at IS NULL"

	d.Exec("UPDATE deliveries SET state = 'parked', retry_at = now() + '1 hour'")
	d.Exec("UPDATE wakeups SET signal_at = NULL")
	d.Exec("UPDATE outbox SET failures = 5, ready_at = now() + '1 hour'")
	require.EqualValues(t, 1, d.Run(cmd{Action: command.RetryProblem, ID: problem, Destination: "Slack"}).Count)
	require.Equal(t, 1, d.Count(due))
	require.EqualValues(t, 3, d.Run(cmd{Action: command.RetryParked, Workspace: "acme"}).Count)
	require.Equal(t, 2, d.Count(due))
	require.Zero(t, d.Count("SELECT count(*) FROM outbox WHERE ready_at > now()"))

	d.Run(cmd{Action: command.Pause})
	d.Exec("UPDATE deliveries SET state = 'paused', retry_at = NULL")
	d.Exec("UPDATE wakeups SET signal_at = NULL")
	requireRefused(t, d, commandtest.Admin, cmd{Action: command.Resume, Workspace: "acme"}, refusal.CodeConflict)
	requireRefused(t, d, auth.Grant("al", "acme", domain.RoleAdmin), cmd{Action: command.Resume, Workspace: "*"}, refusal.CodeForbidden)
	d.Run(cmd{Action: command.Resume})
	require.Equal(t, 4, d.Count(due))
}
