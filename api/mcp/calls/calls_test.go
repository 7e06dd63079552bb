package calls_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"earshot/api/mcp/calls"
	"earshot/internal/domain"
	"earshot/internal/store"
	"earshot/internal/store/notify"
	"earshot/internal/store/pgtest"
)

// process starts a recorder with its own connection for notifications, as each API process has.
func process(t *testing.T, db *store.DB) (recorder *calls.Recorder, stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	hub := notify.NewHub(db.Pool)
	listening, unsubscribe := hub.Subscribe("ready")
	defer unsubscribe()
	recorder, err := calls.NewRecorder(ctx, db, hub, strings.NewReplacer("secret", "[hidden]").Replace)
	require.NoError(t, err)
	var running sync.WaitGroup
	running.Go(func() { hub.Run(ctx) })
	running.Go(func() { recorder.Run(ctx) })
	<-listening
	stop = func() { cancel(); running.Wait(); recorder.Close() }
	t.Cleanup(stop)
	return recorder, stop
}

func call(caller, tool string, status int, age time.Duration) calls.Call {
	outcome := domain.OutcomeOK
	if status >= 400 {
		outcome = domain.OutcomeHTTPError
	}
	return calls.Call{Workspace: "acme", Caller: caller, Agent: "mcp/test", At: time.Now().Add(-age), GatewayRecord: domain.GatewayRecord{
		Deployment: "shop", Tool: tool, Outcome: outcome, StatusCode: &status, LatencyMS: int64(status),
	}}
}

func latest(t *testing.T, r *calls.Recorder, caller string, tools ...string) *domain.GatewayRecord {
	t.Helper()
	record, err := r.Latest(t.Context(), calls.Query{
		Workspace: "acme", Deployment: "shop", Caller: caller, Tools: tools, ReportKey: []byte("one report"),
	})
	require.NoError(t, err)
	if record == nil {
		return nil
	}
	return &record.GatewayRecord
}

func TestLatestPrefersTheCallersOwnRecentFailure(t *testing.T) {
	r, _ := process(t, pgtest.Store(t))
	r.Add(call("ann", "pay", 502, 2*time.Minute))
	r.Add(call("ann", "pay", 503, time.Minute))
	r.Add(call("ann", "pay", 200, 0))
	r.Add(call("ann", "list", 500, 11*time.Minute))
	r.Add(call("ann", "list", 204, time.Minute))
	r.Add(call("bob", "list", 500, 0))
	r.Add(call("bob", "my-secret", 500, 0))

	require.Equal(t, 503, latest(t, r, "ann", "pay").Status())
	require.Equal(t, "pay", latest(t, r, "ann", "shop.PAY", "PAY").Tool)
	require.Equal(t, 204, latest(t, r, "ann", "list").Status())
	require.Nil(t, latest(t, r, "bob", "pay"))
	require.Equal(t, "my-[hidden]", latest(t, r, "bob", "my-secret").Tool)
}

func TestLatestSeesASuccessThatAnotherProcessStillHolds(t *testing.T) {
	db := pgtest.Store(t)
	first, _ := process(t, db)
	second, _ := process(t, db)
	for status := 200; status < 220; status++ {
		first.Add(call("ann", "pay", status, 0))
		require.Equal(t, status, latest(t, second, "ann", "pay").Status())
	}
}

func TestADeadProcessIsStruckOff(t *testing.T) {
	t.Parallel()
	db := pgtest.Store(t)
	require.NoError(t, db.MarkCallWriterFlushed(t.Context(), "killed", time.Now().Add(-time.Second)))
	r, stop := process(t, db)
	require.Nil(t, latest(t, r, "ann", "pay"))
	stop()
	writers, err := db.CallWritersBehind(t.Context(), time.Now().Add(time.Hour), "")
	require.NoError(t, err)
	require.Empty(t, writers)
}

func TestCallsSurviveAFailedWriteAndRollUp(t *testing.T) {
	db := pgtest.Store(t)
	r, stop := process(t, db)
	_, err := db.Pool.Exec(t.Context(), "ALTER TABLE call_hours RENAME TO away")
	require.NoError(t, err)
	r.Add(call("ann", "pay", 500, 0))
	r.Add(call("ann", "pay", 200, 0))
	require.Error(t, r.Flush(t.Context()))
	_, err = db.Pool.Exec(t.Context(), "ALTER TABLE away RENAME TO call_hours")
	require.NoError(t, err)
	r.Add(call("bob", "pay", 200, 0))
	r.Add(call("bob", "old", 200, 48*time.Hour))
	stop()

	totals := func(workspace string, age time.Duration) []store.CallsByToolRow {
		rows, err := db.CallsByTool(t.Context(), store.CallsByToolParams{
			Since: time.Now().Add(-age), Until: time.Now(), Workspaces: []string{workspace}, MaxRows: 10,
		})
		require.NoError(t, err)
		return rows
	}
	pay := []store.CallsByToolRow{{Workspace: "acme", Deployment: "shop", Tool: "pay", Calls: 3, Failures: 1, MeanLatencyMs: 300}}
	require.Equal(t, pay, totals("acme", time.Hour))
	require.Empty(t, totals("other", time.Hour))
	require.Len(t, totals("*", 72*time.Hour), 2)

	deleted, err := db.ExpireCalls(t.Context(), time.Now().Add(-24*time.Hour), 100)
	require.NoError(t, err)
	require.EqualValues(t, 2, deleted, "one call and its hour")
	require.Equal(t, pay, totals("*", 72*time.Hour))
}

func TestAQuotaIsSharedOutlivesARestartAndEndsWithItsMonth(t *testing.T) {
	db := pgtest.Store(t)
	first, stop := process(t, db)
	idle, _ := process(t, db)
	now := time.Now()
	for range 3 {
		require.True(t, first.Admit("acme", "shop", 3, now))
	}
	require.False(t, first.Admit("acme", "shop", 3, now))
	require.True(t, first.Admit("acme", "other", 3, now))
	stop()

	restarted, _ := process(t, db)
	require.False(t, restarted.Admit("acme", "shop", 3, now))
	latest(t, restarted, "ann", "pay") // Waits until the idle process has checked in.
	require.False(t, idle.Admit("acme", "shop", 3, now))
	require.True(t, restarted.Admit("acme", "shop", 4, now))
	require.True(t, restarted.Admit("acme", "shop", 3, calls.Month(now).AddDate(0, 1, 0)))
}
