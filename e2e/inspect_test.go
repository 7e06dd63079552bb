package e2e

import (
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/client"
)

// temporalClient connects as Temporal's own command line would.
func (w *world) temporalClient() client.Client {
	w.t.Helper()
	c, err := w.DialTemporal(w.t.Context())
	require.NoError(w.t, err)
	w.t.Cleanup(c.Close)
	return c
}

// events returns the history of a workflow's latest run.
func (w *world) events(workflowID string) *history.History {
	w.t.Helper()
	var all history.History
	events := w.temporalClient().GetWorkflowHistory(w.t.Context(), workflowID, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for events.HasNext() {
		event, err := events.Next()
		require.NoError(w.t, err)
		all.Events = append(all.Events, event)
	}
	return &all
}

// history is a workflow's history as text, with its payloads readable.
func (w *world) history(workflowID string) string { return w.events(workflowID).String() }

func (w *world) running(workflowID string) bool {
	w.t.Helper()
	described, err := w.temporalClient().DescribeWorkflowExecution(w.t.Context(), workflowID, "")
	require.NoError(w.t, err)
	return described.WorkflowExecutionInfo.Status == enums.WORKFLOW_EXECUTION_STATUS_RUNNING
}

// dump is every row of Earshot's own tables as text.
func (w *world) dump() string {
	w.t.Helper()
	rows, _ := w.db.Query(w.t.Context(), "SELECT quote_ident(tablename) FROM pg_tables WHERE schemaname = 'public'")
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(w.t, err)
	var all strings.Builder
	for _, table := range tables {
		var text string
		require.NoError(w.t, w.db.QueryRow(w.t.Context(), fmt.Sprintf("SELECT coalesce(string_agg(t::text, ''), '') FROM %s t", table)).Scan(&text))
		all.WriteString(text)
	}
	return all.String()
}

// delivery returns the state of a problem's delivery and the reason for it.
func (w *world) delivery(problemID, destination string) (state, reason string) {
	w.t.Helper()
	require.NoError(w.t, w.db.QueryRow(w.t.Context(),
		"SELECT coalesce(max(state), ''), coalesce(max(reason), '') FROM deliveries WHERE subject_id = $1 AND destination = $2",
		problemID, destination).Scan(&state, &reason))
	return state, reason
}

// awaitDelivery waits for a problem's delivery to be in a state, and returns the reason.
func (w *world) awaitDelivery(problemID, destination, state string) (reason string) {
	w.t.Helper()
	w.await(destination+" to be "+state, func() bool {
		var now string
		now, reason = w.delivery(problemID, destination)
		return now == state && reason != ""
	})
	return reason
}

// exec changes the database behind Earshot's back, to stand for time that has passed.
func (w *world) exec(sql string, args ...any) {
	w.t.Helper()
	tag, err := w.db.Exec(w.t.Context(), sql, args...)
	require.NoError(w.t, err)
	require.Positive(w.t, tag.RowsAffected(), sql)
}

// awaitParked waits for a problem's alert to be parked, and puts its next try off so that only a command can bring it about.
func (w *world) awaitParked(problemID string) {
	w.t.Helper()
	w.awaitDelivery(problemID, "slack", "parked")
	w.exec("UPDATE deliveries SET retry_at = now() + '10 minutes', resumed = resumed + 1 WHERE state = 'parked'")
	w.exec("UPDATE wakeups SET signal_at = now() WHERE subject_id = $1", problemID)
}

// awaitBanner waits for the greeting, which comes through a pipe and so may be later than the first answer.
func (w *world) awaitBanner() {
	w.t.Helper()
	w.await("the banner", func() bool { return strings.Contains(w.Output(), `"msg":"serving"`) })
}
