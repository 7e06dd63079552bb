package e2e

import (
	"encoding/json"
	"flag"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/api/workflowservice/v1"

	"earshot/e2e/rig"
	"earshot/integrations/github/githubtest"
	"earshot/internal/domain"
	"earshot/workflows"
)

var record = flag.String("record", "", "record a database and workflow histories as this format version, such as v2")

// The fixtures must open however old they get.
const timeless = "retention_days: 36500\nevidence_timeout: 876000h\n"

// stored is what a fixture's database must still give.
type stored struct {
	Receipts   []domain.Receipt
	Untriaged  string
	AgentToken string
}

func TestEveryReleasedDatabaseOpensWhole(t *testing.T) {
	t.Parallel()
	dumps, err := filepath.Glob("testdata/released/*.dump")
	require.NoError(t, err)
	require.NotEmpty(t, dumps)
	for _, dump := range dumps {
		t.Run(filepath.Base(dump), func(t *testing.T) {
			var was stored
			text, err := os.ReadFile(dump + ".json")
			require.NoError(t, err)
			require.NoError(t, json.Unmarshal(text, &was))
			w := newWorld(t, setup{
				config: timeless, env: []string{"EARSHOT_SLACK_BOT_TOKEN=", "EARSHOT_GITHUB_TOKEN="},
				before: func(w *world) { w.mustRun("restore", dump) },
			})
			for _, want := range was.Receipts {
				got := w.receipt(want.ID)
				got.BudgetRemaining = want.BudgetRemaining
				assert.Equal(t, want, got)
				w.call(http.StatusOK, http.MethodGet, "/ops/v1/problems/"+*want.ProblemID, nil)
			}
			alerted, waiting := was.Receipts[0], was.Receipts[1]
			assert.Equal(t, alerted.ProblemID, w.triaged(was.Untriaged).ProblemID)
			assert.Equal(t, alerted.ProblemID, w.file(critical(1), "Authorization", "Bearer "+was.AgentToken).ProblemID)
			assert.Equal(t, 4, w.count("SELECT report_count FROM problems WHERE id = $1", *alerted.ProblemID))
			assert.Equal(t, 2, w.count("SELECT count(*) FROM deliveries WHERE subject_id = $1 AND ref <> ''", *alerted.ProblemID))
			w.attach(waiting, rig.Evidence{Type: "log_excerpt", Content: "sent after the upgrade"})
			w.awaitReceipt(waiting.ID, "the request to close", isAccepted)
		})
	}
}

// TestRecord runs only with -record. It takes every workflow through its paces, and keeps what they leave.
func TestRecord(t *testing.T) {
	if *record == "" {
		return
	}
	w := newWorld(t, setup{
		config: timeless, outsideTemporal: true, errorsExpected: true, env: []string{"EARSHOT_PUBLIC_URL=https://earshot.example"},
		publishing: map[string]string{"storm_alerts": "1", "github_poll": "2s"},
	})
	var was stored
	was.AgentToken = field[struct{ Token string }](t, w.command("/tokens", `{"name": "fixture", "role": "agent"}`), "data").Token
	w.command("/releases", `{"version": "1.0"}`)
	alerted, waiting, rejected, fixed := w.file(critical(1)), w.file(defect(2)), w.file(defect(3)), w.file(defect(4))
	w.issues(4)
	duplicate, digested := w.file(critical(1), from(1)...), w.file(critical(5), from(2)...)
	// Only observations that have failed before get a workflow.
	w.ddl("ALTER TABLE outbox ALTER failures SET DEFAULT 1")
	observed := w.observe(critical(1))
	w.ddl("ALTER TABLE outbox ALTER failures SET DEFAULT 0")
	w.requestEvidence(waiting, "Which page?")
	w.attach(waiting, rig.Evidence{Type: "log_excerpt", Content: "page=2"})
	w.awaitReceipt(waiting.ID, "the request to close", isAccepted)
	w.requestEvidence(waiting, "Which limit?")
	w.command("/reports/"+*rejected.FeedbackID+"/reject", `{"reason": "Works as documented."}`)
	w.command("/problems/"+*alerted.ProblemID+"/workaround", `{"text": "Retry without the currency."}`)
	w.github.As("maintainer").Close(repo, 4, "completed")
	w.awaitReceipt(fixed.ID, "the close", func(r domain.Receipt) bool { return r.KnownIssue != nil })
	w.command("/releases", `{"version": "1.1"}`)
	w.alerts(2)
	for _, receipt := range []domain.Receipt{alerted, waiting, rejected, fixed, duplicate, digested, observed} {
		was.Receipts = append(was.Receipts, w.triaged(receipt.ID))
	}

	w.recordHistory("Report-awaiting-an-operator", domain.WorkflowID(*alerted.FeedbackID))
	w.recordHistory("Report-awaiting-evidence", domain.WorkflowID(*waiting.FeedbackID))
	w.recordHistory("Report-rejected", domain.WorkflowID(*rejected.FeedbackID))
	temporal, seen := w.temporalClient(), map[string]bool{}
	w.await("a run of every workflow", func() bool {
		list, err := temporal.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{
			Query: "ExecutionStatus = 'Completed' OR WorkflowType = 'Digest'",
		})
		require.NoError(t, err)
		for _, run := range list.Executions {
			if name := run.Type.Name; !seen[name] {
				seen[name] = true
				w.recordHistory(name, run.Execution.WorkflowId)
			}
		}
		return len(seen) == len(workflows.All())
	})

	w.temporal.Kill()
	was.Untriaged = w.submit(critical(1)).ID
	dump := filepath.Join("testdata", "released", *record+".dump")
	text, err := json.MarshalIndent(was, "", "  ")
	require.NoError(t, err)
	w.keep(dump+".json", text)
	w.mustRun("backup", dump)
}

var identity = regexp.MustCompile(`\d+@[\w.-]+@|[\w.-]+:([0-9a-f]{8}-[0-9a-f-]{27})`)

func (w *world) recordHistory(name, workflowID string) {
	text, err := temporalproto.CustomJSONMarshalOptions{}.Marshal(w.events(workflowID))
	require.NoError(w.t, err)
	// The recording machine's name is left out.
	w.keep(filepath.Join("..", "workflows", "testdata", *record, name+".json"), identity.ReplaceAll(text, []byte("worker$1")))
}

func (w *world) keep(path string, text []byte) {
	require.NoError(w.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(w.t, os.WriteFile(path, append(text, '\n'), 0o644))
}

// The fixture is a whole database, the embedded Temporal's tables included, as kill -9 left it in the first version:
// one report waits for evidence, six wait for triage, and GitHub has made an issue without answering.
func TestUnfinishedWorkOfTheFirstVersionCarriesOn(t *testing.T) {
	var was struct {
		Waiting, InFlight domain.Receipt
		Backlog           []string
		Issues            []struct{ Title, Body string }
	}
	text, err := os.ReadFile("testdata/released/v1-unfinished.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &was))
	w := newWorld(t, setup{config: timeless, errorsExpected: true, before: func(w *world) {
		script, err := exec.Command("gzip", "-dc", "testdata/released/v1-unfinished.sql.gz").Output()
		require.NoError(t, err)
		// The last statement keeps loading it from passing for a restore, which would have Earshot search before every write.
		_, err = w.db.Exec(t.Context(), string(script)+"RESET ALL; UPDATE installation SET written_by = pg_current_xact_id()::xid::text")
		require.NoError(t, err)
		for _, issue := range was.Issues {
			w.github.As(githubtest.Login).Open(repo, githubtest.Issue{Title: issue.Title, Body: issue.Body})
		}
	}})

	for _, id := range was.Backlog {
		assert.NotNil(t, w.triaged(id).ProblemID)
	}
	w.alerts(2)
	w.issues(4)
	assert.Len(t, w.github.Calls(githubtest.OpCreate), 2, "the write in flight was found, and not made again")
	assert.Equal(t, 1, w.count("SELECT count(*) FROM deliveries WHERE subject_id = $1 AND ref = '2'", *was.InFlight.ProblemID))
	assert.Equal(t, 8, w.count("SELECT sum(report_count) FROM problems"))

	assert.Equal(t, "waiting for evidence", statusOf[workflows.ReportStatus](w, "report/"+*was.Waiting.FeedbackID).Step)
	w.attach(was.Waiting, rig.Evidence{Type: "log_excerpt", Content: "sent after the upgrade"})
	w.awaitReceipt(was.Waiting.ID, "the request to close", isAccepted)
	assert.Contains(t, w.issues(4)[0].Body, "sent after the upgrade")
}
