package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"earshot/e2e/rig"
	"earshot/integrations/slack/slacktest"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
)

func TestADatabaseThatKeepsDroppingOutParksNothing(t *testing.T) {
	rig.Slow(t, "fault")
	w := newWorld(t, setup{errorsExpected: true})
	w.checkNothingIsParked(w.dropConnections("problems"))
}

func TestAFullDiskParksNothing(t *testing.T) {
	rig.Slow(t, "fault")
	w := newWorld(t, setup{errorsExpected: true})
	w.checkNothingIsParked(w.failInserts("problems", "RAISE disk_full"))
}

func (w *world) checkNothingIsParked(failed func() int, mend func()) {
	t := w.t
	report := w.submit(defect(1))
	observation := field[domain.Receipt](t, w.call(http.StatusCreated, http.MethodPost, "/api/v1/observations",
		`{"surface": "GET /v1/other", "domain": "api.acme.example", "agent_vendor": "a", "agent_product": "b"}`), "receipt")
	w.await("more attempts than an ordinary failure gets", func() bool { return failed() > 14 })
	assert.NotContains(t, w.Output(), "a workflow failed")
	assert.Zero(t, w.count("SELECT count(*) FROM outbox WHERE failures >= 5"))

	mend()
	w.triaged(report.ID)
	w.triaged(observation.ID)
}

func TestAStuckWorkflowIsReplaced(t *testing.T) {
	rig.Slow(t, "fault")
	w := newWorld(t, setup{outsideTemporal: true, before: func(w *world) { w.Args = []string{"serve", "--role", "api"} }})
	report := w.submit(defect(1))
	_, err := w.temporalClient().ExecuteWorkflow(t.Context(),
		client.StartWorkflowOptions{ID: "report/" + *report.FeedbackID, TaskQueue: "nobody-polls-this"}, "Report")
	require.NoError(t, err)
	require.NoError(t, w.newServer("worker").Start())
	w.await("the lapsed leases to have it replaced", func() bool {
		_, err := w.db.Exec(t.Context(), "UPDATE outbox SET ready_at = now() WHERE leased AND failures < 2")
		require.NoError(t, err)
		return w.receipt(report.ID).TriagedAt != nil
	})
}

func (w *world) parked() query.Parked {
	w.t.Helper()
	return field[query.Parked](w.t, w.call(http.StatusOK, http.MethodGet, "/ops/v1/parked", nil), "data")
}

func TestAProblemThatCannotBePlannedIsParkedAndShown(t *testing.T) {
	rig.Slow(t, "fault")
	w := newWorld(t, setup{errorsExpected: true})
	stuck := *w.file(wish(1)).ProblemID
	w.idle()
	_, err := w.db.Exec(t.Context(), "ALTER TABLE deliveries ADD CONSTRAINT poison CHECK (subject_id <> '"+stuck+"') NOT VALID")
	require.NoError(t, err)
	w.command("/problems/"+stuck+"/accept", "")
	w.await("parking", func() bool {
		_, err := w.db.Exec(t.Context(), "UPDATE wakeups SET overdue_at = now() WHERE NOT leased AND failures BETWEEN 1 AND 4")
		require.NoError(t, err)
		return len(w.parked().Jobs) == 1
	})
	assert.Contains(t, w.parked().Jobs[0].Error, "poison")
	w.file(defect(2))
	w.issues(1)

	_, err = w.db.Exec(t.Context(), "ALTER TABLE deliveries DROP CONSTRAINT poison")
	require.NoError(t, err)
	w.command("/retry", "")
	w.issues(2)
}

func TestAWriteThatAlwaysFailsBlocksNoOther(t *testing.T) {
	rig.Slow(t, "fault")
	w := newWorld(t, setup{errorsExpected: true})
	stuck := *w.file(wish(1)).ProblemID
	w.idle()
	_, err := w.db.Exec(t.Context(), "ALTER TABLE deliveries ADD CONSTRAINT poison CHECK (subject_id <> '"+stuck+"' OR writing_until IS NULL)")
	require.NoError(t, err)
	w.command("/problems/"+stuck+"/accept", "")
	w.file(defect(2))
	assert.Contains(t, w.awaitDelivery(stuck, "github", "parked"), "poison")
	w.issues(1)
	require.Len(t, w.parked().Deliveries, 1)

	_, err = w.db.Exec(t.Context(), "ALTER TABLE deliveries DROP CONSTRAINT poison")
	require.NoError(t, err)
	w.command("/problems/"+stuck+"/retry", "")
	w.issues(2)
}

func TestAThrottledEditOrSearchHoldsUpNoAlert(t *testing.T) {
	rig.Slow(t, "fault")
	w := newWorld(t, setup{})
	w.slack.Inject(slacktest.Fault{Method: slacktest.Update, RetryAfter: 50 * time.Minute, Times: 1})
	w.slack.Inject(slacktest.Fault{Method: slacktest.History, RetryAfter: 50 * time.Minute, Times: 1})
	first := *w.file(critical(1)).ProblemID
	w.await("the alert", func() bool { return len(w.slack.All()) == 1 })
	w.command("/problems/"+first+"/resolve", "")
	w.await("the throttled edit", func() bool { return len(w.slack.Calls(slacktest.Update)) == 1 })
	w.slack.Inject(slacktest.Fault{Method: slacktest.PostMessage, Act: true, Drop: true, Times: 1})
	w.file(critical(2))
	w.await("the throttled search", func() bool { return len(w.slack.Calls(slacktest.History)) == 1 })

	w.file(critical(3))
	w.await("another problem's alert", func() bool { return len(w.slack.All()) == 3 })
	w.file(critical(1), from(1)...)
	w.await("the alert for the regression of the problem whose edit waits", func() bool { return len(w.slack.All()) == 4 })
	assert.Len(t, w.slack.Calls(slacktest.Update), 1)
}

func TestAlertsGoOnAfterTheClockStepsBack(t *testing.T) {
	rig.Slow(t, "fault")
	w := newWorld(t, setup{publishing: map[string]string{"storm_alerts": "2"}})
	w.file(critical(1))
	w.file(critical(2))
	w.alerts(2)
	w.issues(2)
	// To Earshot, a clock that steps back an hour is every stored time moving on by an hour.
	_, err := w.db.Exec(t.Context(), `DO $$ DECLARE c record; BEGIN
		FOR c IN SELECT table_name, string_agg(format('%1$I = %1$I + interval ''1 hour''', column_name), ', ') AS shifts
			FROM information_schema.columns WHERE table_schema = 'public' AND data_type = 'timestamp with time zone'
			AND table_name NOT LIKE 'trend%' AND table_name <> 'problem_hours' GROUP BY 1
		LOOP EXECUTE format('UPDATE %I SET %s', c.table_name, c.shifts); END LOOP; END $$`)
	require.NoError(t, err)

	w.file(critical(3))
	assert.Contains(t, w.alerts(3)[2].Shown(), critical(3).Content.Title, "its own alert, and no storm")
	w.issues(3)
	w.file(critical(1), from(1)...)
	w.await("an edit of counts", func() bool { return strings.Contains(w.slack.Messages(channel)[0].Shown(), "2 reports") })
}
