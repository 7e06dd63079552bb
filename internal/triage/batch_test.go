package triage_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"earshot/bench/workload"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/intake/protocol"
	"earshot/internal/operator/command/commandtest"
	"earshot/internal/problem"
	"earshot/internal/store"
)

// outcome describes every problem without its id.
func outcome(t *testing.T, d *commandtest.Installation) (described []string) {
	t.Helper()
	require.NoError(t, d.DB.Pool.QueryRow(t.Context(), `
		SELECT array_agg((
			ARRAY(SELECT r.received_at FROM reports r WHERE r.problem_id = p.id ORDER BY r.id),
			report_count, source_count, title, score, criticality, agents, first_seen, last_seen, route,
			(SELECT sum(reports) FROM problem_hours h WHERE h.problem_id = p.id),
			(SELECT count(*) FROM exemplars e WHERE e.problem_id = p.id),
			ARRAY(SELECT kind FROM events e WHERE e.problem_id = p.id ORDER BY kind)
		)::text ORDER BY first_seen) FROM problems p`).Scan(&described))
	return described
}

func TestBatchesOfAnySizeGiveTheSameProblems(t *testing.T) {
	start := time.Now().Add(-time.Hour).Truncate(time.Second)
	fileIn := func(size int) []string {
		d, stream := commandtest.New(t), workload.NewStream(workload.API{}, 0, 7)
		var ids []string
		for i := range 120 {
			body, err := json.Marshal(stream.Report(stream.Next()))
			require.NoError(t, err)
			sub, err := protocol.ParseFeedback(body)
			require.NoError(t, err)
			ids = append(ids, d.Submit(intake.Request{
				Submission: sub, Via: domain.ViaHTTP, Source: domain.CustomerSource(fmt.Sprint(i % 7)), At: start.Add(time.Duration(i) * time.Second),
			}))
		}
		for batch := range slices.Chunk(ids, size) {
			left, err := d.Pipeline.FileTogether(t.Context(), batch)
			require.NoError(t, err)
			require.Empty(t, left)
		}
		return outcome(t, d)
	}
	oneByOne := fileIn(1)
	require.Greater(t, len(oneByOne), 3)
	assert.Equal(t, oneByOne, fileIn(9))
	assert.Equal(t, oneByOne, fileIn(120))
}

func TestABatchLeavesOutWhatIsTriagedOrNeedsTheGatewaysRecord(t *testing.T) {
	d := commandtest.New(t)
	triaged, _ := d.File(commandtest.Bug("orders"))
	status, outage := 503, commandtest.Bug("invoices")
	outage.Gateway = &domain.GatewayRecord{Method: "POST", Path: "/v1/invoices", Outcome: domain.OutcomeHTTPError, StatusCode: &status}
	alone := d.Submit(outage)
	left, err := d.Pipeline.FileTogether(t.Context(), []string{triaged, alone, d.Submit(commandtest.Bug("orders"))})
	require.NoError(t, err)
	assert.Equal(t, []string{triaged, alone}, left)
	assert.Equal(t, 2, d.Count("SELECT sum(report_count) FROM problems"))
	assert.Equal(t, 1, d.Count("SELECT count(*) FROM outbox"))
}

func TestALockedProblemHoldsUpNoOtherReport(t *testing.T) {
	d := commandtest.New(t)
	_, busy := d.File(commandtest.Bug("orders"))
	stuck, free := d.Submit(commandtest.Bug("orders")), d.Submit(commandtest.Bug("refunds"))
	var waiting errgroup.Group
	require.NoError(t, d.DB.InTx(t.Context(), func(q *store.Queries) error {
		_, err := problem.Lock(t.Context(), q, busy)
		require.NoError(t, err)
		waiting.Go(func() error { return d.Pipeline.Triage(t.Context(), stuck) })
		require.Eventually(t, func() bool {
			return d.Count("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'") > 0
		}, time.Minute, 5*time.Millisecond)
		return d.Pipeline.Triage(t.Context(), free)
	}))
	require.NoError(t, waiting.Wait())
	assert.Equal(t, 2, d.Count("SELECT report_count FROM problems WHERE id = $1", busy))
}

func TestObservationsFiledTwiceAtOnceCountOnce(t *testing.T) {
	d := commandtest.New(t)
	var ids []string
	for i := range 40 {
		seen := commandtest.Bug([]string{"orders", "refunds"}[i%2])
		seen.Observation = true
		ids = append(ids, d.Submit(seen))
	}
	var workers errgroup.Group
	for range 3 {
		workers.Go(func() error { return d.Pipeline.Observe(t.Context(), ids) })
	}
	require.NoError(t, workers.Wait())
	assert.Equal(t, 2, d.Count("SELECT count(*) FROM problems WHERE observation_count = 20 AND source_count = 20"))
	assert.Equal(t, 2, d.Count("SELECT count(*) FROM problems"))
}

func TestOnlyTheFirstReportOfABatchTakesOverTheFailedCalls(t *testing.T) {
	d := commandtest.New(t)
	call := recorded(500, "", "Creating an order failed")
	call.Observation, call.Via = true, domain.ViaGateway
	require.NoError(t, d.Pipeline.Observe(t.Context(), []string{d.Submit(call)}))
	first, second := recorded(500, giftWrap, giftWrapSummary), recorded(500, coupons, couponsSummary)
	first.At = time.Now()
	second.At = first.At.Add(time.Millisecond)
	ids := []string{d.Submit(first), d.Submit(second)}

	left, err := d.Pipeline.FileTogether(t.Context(), ids)
	require.NoError(t, err)
	for _, id := range left {
		require.NoError(t, d.Pipeline.Triage(t.Context(), id))
	}
	assert.EqualValues(t, 1, d.Problem(*d.Report(ids[0]).ProblemID).ObservationCount)
	assert.NotEqual(t, d.Report(ids[0]).ProblemID, d.Report(ids[1]).ProblemID, "two faults can hide behind one 500")
}
