package main

import (
	"bufio"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"earshot/internal/embedded/temporal"
	"earshot/internal/store/pgtest"
)

const (
	// asServer makes the test binary act as the command, which saves linking the server twice.
	asServer  = "TEMPORALD_TEST_AS_SERVER"
	namespace = "earshot"
	queue     = "test"
	// patience covers a whole test, which may start three servers on a busy machine.
	patience = 5 * time.Minute
)

func TestMain(m *testing.M) {
	if os.Getenv(asServer) != "" {
		main()
		return
	}
	m.Run()
}

type daemon struct {
	*exec.Cmd
	output *bufio.Reader
}

func launch(t *testing.T, url string) daemon {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0], "--database-url", url, "--namespace", namespace)
	cmd.Env = append(os.Environ(), asServer+"=1")
	cmd.Stderr = t.Output()
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	return daemon{cmd, bufio.NewReader(output)}
}

// connect waits for the server, and runs a worker on it until stop is called.
func (d daemon) connect(t *testing.T) (c client.Client, stop func()) {
	t.Helper()
	began := time.Now()
	address, err := d.output.ReadString('\n')
	require.NoError(t, err)
	t.Log("ready after", time.Since(began))
	c, err = client.Dial(client.Options{HostPort: strings.TrimSpace(address), Namespace: namespace, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	w := worker.New(c, queue, worker.Options{})
	w.RegisterWorkflow(echoSignal)
	require.NoError(t, w.Start())
	return c, func() { w.Stop(); c.Close() }
}

func echoSignal(ctx workflow.Context) (text string, _ error) {
	workflow.GetSignalChannel(ctx, "say").Receive(ctx, &text)
	return text, nil
}

func finish(ctx context.Context, t *testing.T, c client.Client, id string) {
	t.Helper()
	began := time.Now()
	require.NoError(t, c.SignalWorkflow(ctx, id, "", "say", "hello"))
	var text string
	require.NoError(t, c.GetWorkflow(ctx, id, "").Get(ctx, &text))
	require.Equal(t, "hello", text)
	t.Log("finished after", time.Since(began))
}

func setUp(t *testing.T) (context.Context, string, *pgxpool.Pool) {
	t.Helper()
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	pool := pgtest.New(t)
	return ctx, pool.Config().ConnString(), pool
}

func await(t *testing.T, pool *pgxpool.Pool, condition string) {
	t.Helper()
	require.Eventually(t, func() (met bool) {
		return pool.QueryRow(t.Context(), "SELECT "+condition).Scan(&met) == nil && met
	}, patience, 5*time.Millisecond)
}

const lockHolders = `FROM pg_locks WHERE locktype = 'advisory' AND granted
	AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`

func TestWorkflowSurvivesKillsDuringAndAfterSetUp(t *testing.T) {
	ctx, url, pool := setUp(t)
	// An uncommitted schema of the same name holds set-up still, half-way through.
	blocker, err := pool.Begin(ctx)
	require.NoError(t, err)
	_, err = blocker.Exec(ctx, "CREATE SCHEMA temporal_visibility")
	require.NoError(t, err)
	server := launch(t, url)
	await(t, pool, "EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock')")
	require.NoError(t, server.Process.Kill())
	require.NoError(t, blocker.Rollback(ctx))

	server = launch(t, url)
	c, stop := server.connect(t)
	_, err = c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: "waiting", TaskQueue: queue}, echoSignal)
	require.NoError(t, err)
	stop()
	require.NoError(t, server.Process.Kill())

	server = launch(t, url)
	c, stop = server.connect(t)
	finish(ctx, t, c, "waiting")
	stop()
	began := time.Now()
	require.NoError(t, server.Process.Signal(syscall.SIGTERM))
	require.NoError(t, server.Wait())
	t.Log("stopped after", time.Since(began))
}

func TestAHistoryIsStoredCompressedAndCanStillBeDeleted(t *testing.T) {
	ctx, url, pool := setUp(t)
	c, stop := launch(t, url).connect(t)
	defer stop()
	run, err := c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: "ended", TaskQueue: queue}, echoSignal)
	require.NoError(t, err)
	finish(ctx, t, c, "ended")
	for _, table := range []string{"history_node", "history_tree", "executions"} {
		await(t, pool, "(SELECT bool_and(data_encoding LIKE '%zstd') FROM temporal."+table+")")
	}

	// Retention deletes a history in the same way, by reading its branches.
	history := fmt.Sprintf("EXISTS (SELECT FROM temporal.history_node WHERE tree_id = uuid_send('%s'))", run.GetRunID())
	await(t, pool, history)
	_, err = c.WorkflowService().DeleteWorkflowExecution(ctx, &workflowservice.DeleteWorkflowExecutionRequest{
		Namespace: namespace, WorkflowExecution: &common.WorkflowExecution{WorkflowId: "ended"},
	})
	require.NoError(t, err)
	await(t, pool, "NOT "+history)
}

func TestSchedulesRunAndAdministrationIsRefused(t *testing.T) {
	ctx, url, _ := setUp(t)
	c, stop := launch(t, url).connect(t)
	defer stop()

	schedule, err := c.ScheduleClient().Create(ctx, client.ScheduleOptions{
		ID:     "often",
		Spec:   client.ScheduleSpec{Intervals: []client.ScheduleIntervalSpec{{Every: time.Second}}},
		Action: &client.ScheduleWorkflowAction{Workflow: echoSignal, TaskQueue: queue},
	})
	require.NoError(t, err)
	var started []client.ScheduleActionResult
	require.Eventually(t, func() bool {
		if description, err := schedule.Describe(ctx); err == nil {
			started = description.Info.RecentActions
		}
		return len(started) > 0
	}, patience, 100*time.Millisecond)
	finish(ctx, t, c, started[0].StartWorkflowResult.WorkflowID)

	_, err = c.OperatorService().DeleteNamespace(ctx, &operatorservice.DeleteNamespaceRequest{Namespace: namespace})
	require.ErrorAs(t, err, new(*serviceerror.PermissionDenied))
}

func TestARareFilterAnswersWithoutItsIndex(t *testing.T) {
	ctx, url, pool := setUp(t)
	c, stop := launch(t, url).connect(t)
	defer stop()
	_, err := c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: "listed", TaskQueue: queue}, echoSignal)
	require.NoError(t, err)
	finish(ctx, t, c, "listed")

	request := &workflowservice.CountWorkflowExecutionsRequest{Query: "HistoryLength > 1 AND WorkflowType = 'echoSignal'"}
	require.Eventually(t, func() bool {
		found, err := c.CountWorkflow(ctx, request)
		return err == nil && found.Count == 1
	}, patience, 100*time.Millisecond)
	var whole []string
	require.NoError(t, pool.QueryRow(ctx, `SELECT array_agg(indexname::text) FROM pg_indexes
		WHERE tablename = 'executions_visibility' AND indexdef NOT LIKE '% WHERE %'`).Scan(&whole))
	require.ElementsMatch(t, []string{"executions_visibility_pkey", "default_idx", "by_workflow_id"}, whole)
	var wide []string
	require.NoError(t, pool.QueryRow(ctx, `SELECT array_agg(indexname::text) FROM pg_indexes
		WHERE tablename = 'executions_visibility' AND indexdef LIKE '%namespace_id%'`).Scan(&wide))
	require.Equal(t, []string{"executions_visibility_pkey"}, wide)
}

func TestSecondServerIsRefusedAlsoAfterLostConnections(t *testing.T) {
	ctx, url, pool := setUp(t)
	c, stop := launch(t, url).connect(t)
	defer stop()

	_, err := pool.Exec(ctx, `SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
		WHERE datname = current_database() AND usename = current_user AND pid <> pg_backend_pid()`)
	require.NoError(t, err)
	await(t, pool, "EXISTS (SELECT "+lockHolders+")")

	_, err = temporal.Start(ctx, temporal.Options{DatabaseURL: url})
	require.ErrorIs(t, err, temporal.ErrAlreadyRunning)
	_, err = c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: "after", TaskQueue: queue}, echoSignal)
	require.NoError(t, err)
	finish(ctx, t, c, "after")
}
