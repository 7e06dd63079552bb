package retention_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/operator/command"
	"earshot/internal/operator/command/commandtest"
	"earshot/internal/problem/retention"
)

var (
	cutOff  = time.Now().AddDate(0, 0, -90)
	longAgo = cutOff.AddDate(0, 0, -10)
)

func old(resource string) intake.Request {
	req := commandtest.Bug(resource)
	req.At = longAgo
	return req
}

func expire(t *testing.T, d *commandtest.Installation) (batches int) {
	t.Helper()
	for more := true; more; batches++ {
		var err error
		more, err = retention.Expire(t.Context(), d.DB, cutOff)
		require.NoError(t, err)
	}
	return batches
}

func count(t *testing.T, d *commandtest.Installation, from string) (n int) {
	t.Helper()
	require.NoError(t, d.DB.Pool.QueryRow(t.Context(), "SELECT count(*) FROM "+from).Scan(&n))
	return n
}

func TestLiveProblemKeepsItsCountsAndGrouping(t *testing.T) {
	d := commandtest.New(t)
	first, problem := d.File(old("orders"))
	d.File(old("orders"))
	expire(t, d)

	_, err := d.Intake.Receipt(t.Context(), domain.ReceiptID(first))
	require.ErrorIs(t, err, intake.ErrNotFound)
	assert.Zero(t, count(t, d, "reports")+count(t, d, "report_words"))
	assert.Zero(t, count(t, d, "problem_sources WHERE source <> 'expired'"), "no address is kept")
	assert.EqualValues(t, 2, d.Problem(problem).ReportCount)

	later, joined := d.File(commandtest.Bug("orders"))
	assert.Equal(t, problem, joined)
	assert.Equal(t, domain.ReceiptDuplicate, d.Receipt(later).Status)
	rejected, _ := d.File(commandtest.Bug("orders"))
	d.Run(command.Command{Action: command.RejectReport, ID: rejected})
	assert.Equal(t, 1, count(t, d, "problems WHERE report_count = 3 AND source_count = 3"), "a recount remembers what expired")
}

func TestRecentReportTakesOverFromAnExpiredBest(t *testing.T) {
	d := commandtest.New(t)
	d.File(old("orders"))
	recent, _ := d.File(commandtest.Bug("orders"))
	expire(t, d)
	assert.Equal(t, 1, count(t, d, "reports"))
	assert.Equal(t, 1, count(t, d, "problems WHERE report_count = 2 AND best_id = '"+recent+"'"))
}

func TestLongResolvedProblemGoesWhole(t *testing.T) {
	d := commandtest.New(t)
	_, dead := d.File(old("orders"))
	_, justResolved := d.File(old("refunds"))
	for _, id := range []string{dead, justResolved} {
		d.Run(command.Command{Action: command.Resolve, ID: id})
	}
	d.Exec("UPDATE problems SET resolved_at = $1 WHERE id = $2", longAgo, dead)
	expire(t, d)
	assert.Equal(t, 1, count(t, d, "problems"))
	assert.Equal(t, domain.StatusResolved, d.Problem(justResolved).Status)
	assert.Zero(t, count(t, d, "events WHERE problem_id = '"+dead+"'")+count(t, d, "deliveries WHERE subject_id = '"+dead+"'"))
}

func TestReportThatAwaitsTriageIsKept(t *testing.T) {
	d := commandtest.New(t)
	d.Submit(old("orders"))
	expire(t, d)
	assert.Equal(t, 1, count(t, d, "reports"))
}

func TestObservationsGoInBatchesAndTheirProblemWithThem(t *testing.T) {
	d := commandtest.New(t)
	var ids []string
	for range 520 {
		req := old("orders")
		req.Observation, req.Submission.Title, req.Submission.Evidence = true, "", nil
		ids = append(ids, d.Submit(req))
	}
	require.NoError(t, d.Pipeline.Observe(t.Context(), ids))
	require.Equal(t, 1, count(t, d, "problems"))
	assert.Equal(t, 3, expire(t, d), "two batches, and one that finds nothing")
	assert.Zero(t, count(t, d, "observations")+count(t, d, "problems"))
}

func TestBookkeepingHasALifetime(t *testing.T) {
	d := commandtest.New(t)
	for _, key := range []string{"stale", "fresh"} {
		d.Exec("INSERT INTO tallies VALUES ('alerts', now(), 'acme')")
		d.Run(command.Command{Action: command.AddRelease, Workspace: "acme", Version: key})
		if key == "stale" {
			d.Exec("UPDATE tallies SET at = at - interval '25 hours'")
		}
	}
	d.Exec("UPDATE releases SET released_at = released_at - interval '1 year'; UPDATE events SET at = at - interval '1 year'")
	expire(t, d)
	for _, table := range []string{"tallies", "releases WHERE version = 'fresh'", "releases"} {
		assert.Equal(t, 1, count(t, d, table), table)
	}
	assert.Zero(t, count(t, d, "events"))
}
