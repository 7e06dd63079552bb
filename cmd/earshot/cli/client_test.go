package cli_test

import (
	"encoding/csv"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/api"
	"earshot/api/agent"
	"earshot/api/ops"
	"earshot/cmd/earshot/cli"
	"earshot/cmd/earshot/datadir"
	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/command/commandtest"
	"earshot/internal/operator/doctor"
	"earshot/internal/operator/query"
)

// shell is a terminal on the machine of a server, which runs no worker.
type shell struct {
	*commandtest.Installation
	t      *testing.T
	server *httptest.Server
	env    map[string]string
	stdin  string
}

func openShell(t *testing.T) *shell {
	t.Helper()
	t.Parallel()
	d, dir := commandtest.New(t), t.TempDir()
	token, err := datadir.AdminToken(dir)
	require.NoError(t, err)
	e, tokens := api.New(d.DB.Pool.Ping), auth.New(d.DB, d.Hub, token)
	agent.Register(e, d.Intake, tokens, d.Config, d.DB)
	(&ops.API{Auth: tokens, Queries: d.Queries, Commands: d.Commands, Doctor: &doctor.Service{DB: d.DB, Config: d.Config}}).Register(e)
	s := &shell{Installation: d, t: t, server: httptest.NewServer(e), env: map[string]string{"EARSHOT_DATA_DIR": dir}}
	t.Cleanup(s.server.Close)
	require.NoError(t, datadir.SetURL(dir, s.server.URL))
	return s
}

// exits runs a command, requires its exit code, and returns its standard output followed by its error.
func (s *shell) exits(code int, args ...string) string {
	s.t.Helper()
	var out, notes strings.Builder
	root := &cobra.Command{Use: "earshot", SilenceUsage: true, SilenceErrors: true}
	root.AddCommand(cli.Commands(func(name string) string { return s.env[name] })...)
	root.SetArgs(args)
	root.SetIn(strings.NewReader(s.stdin))
	root.SetOut(&out)
	root.SetErr(&notes)
	err := root.ExecuteContext(s.t.Context())
	if code == 0 {
		require.NoError(s.t, err, args)
		return out.String()
	}
	require.Error(s.t, err, args)
	require.Equal(s.t, code, cli.ExitCode(err), "%v: %v", args, err)
	return out.String() + err.Error()
}

func (s *shell) run(args ...string) string {
	s.t.Helper()
	return s.exits(0, args...)
}

func TestTriageFromTheCommandLine(t *testing.T) {
	s := openShell(t)
	report, orders := s.File(commandtest.Bug("orders"))
	_, refunds := s.File(commandtest.Bug("refunds"))
	s.File(commandtest.Bug("invoices"))

	require.Regexp(t, `^ID +WORKSPACE +STATUS.*\n`+orders+` +acme +open .*Creating orders fails.*\n$`, s.run("problems", "list", "-q", "orders", "--from", "1h"))
	require.Contains(t, s.run("problems", "merge", refunds, "--into", orders), "in "+orders)
	s.run("problems", "workaround", orders, "--text", "Send USD", "--public")
	require.True(t, s.Problem(orders).Public)
	require.Regexp(t, `Workaround +Send USD`, s.run("problems", "show", orders))
	s.run("problems", "workaround", orders, "--text", "")
	s.run("problems", "snooze", orders, "--until", "2 days", "--count", "10", "--until-spike")
	require.EqualValues(t, 12, s.Problem(orders).Snooze.UntilCount)
	require.Empty(t, s.Problem(orders).Workaround)

	s.stdin = s.run("problems", "list", "--ids", "--critical=false")
	require.Equal(t, 2, strings.Count(s.run("problems", "resolve", "-", "--next-release"), "done, resolved"))
	s.run("releases", "add", "v2", "--commit", "abc123", "--workspace", "acme")
	require.Regexp(t, `production +v2 +abc123`, s.run("releases", "list"))
	require.Equal(t, "v2", *s.Receipt(report).KnownIssue.FixedIn)

	var listed []query.Report
	require.NoError(t, json.Unmarshal([]byte(s.run("reports", "list", "--json", "--limit", "2", "--status", "resolved")), &listed))
	require.Len(t, listed, 2)
	require.Contains(t, s.run("audit"), "Released v2 to production.")
}

func TestAnAgentsTextCannotSteerTheTerminalOrTheSpreadsheet(t *testing.T) {
	s := openShell(t)
	hostile := commandtest.Bug("orders")
	hostile.Submission.Title = "=HYPERLINK(\"x\") \x1b[2J\u009b31m\u202e\x7f\U000e0041"
	hostile.Submission.Summary = "\t @SUM(1)\rStatus  resolved\nTimeline\x1b]0;title\a"
	hostile.Submission.Agent.Vendor = "+\x1b[1A"
	report, problem := s.File(hostile)

	for _, args := range [][]string{
		{"problems", "list"}, {"problems", "show", problem}, {"reports", "list"}, {"reports", "show", report},
		{"reports", "show", report, "--json"}, {"export"}, {"export", "--format", "csv"}, {"export", "problems", "--format", "CSV"},
		{"__complete", "problems", "show", ""},
	} {
		out := s.run(args...)
		require.Contains(t, out, "HYPERLINK", args)
		require.False(t, strings.ContainsAny(out, "\x1b\u009b\u202e\x7f\r\a\U000e0041"), "%v: %q", args, out)
	}
	require.Equal(t, 1, strings.Count(s.run("reports", "show", report), "\nTimeline"))

	var exported query.Report
	require.NoError(t, json.Unmarshal([]byte(s.run("export")), &exported))
	require.Equal(t, s.Report(report).Title, exported.Submission.Title)
	rows, err := csv.NewReader(strings.NewReader(s.run("export", "--format", "csv"))).ReadAll()
	require.NoError(t, err)
	for _, cell := range rows[1] {
		require.NotRegexp(t, `^\s*[=+\-@]`, cell)
	}
}

func TestExportFollowsEveryPageAndKeepsTheOldFileOnFailure(t *testing.T) {
	s := openShell(t)
	for range 130 {
		s.Submit(commandtest.Bug("orders"))
	}
	path := filepath.Join(t.TempDir(), "all.csv")
	s.run("export", "-o", path)
	s.exits(2, "export", "-o", path, "--status", "gone")
	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 131)
	require.Len(t, strings.Fields(s.run("reports", "list", "--ids", "--limit", "110")), 110)
}

func TestExitCodesSayWhatWentWrong(t *testing.T) {
	s := openShell(t)
	_, problem := s.File(commandtest.Bug("orders"))
	viewer := strings.TrimSpace(s.run("tokens", "create", "reader", "--role", "viewer", "--workspace", "acme"))

	s.exits(2, "problems", "lsit")
	s.exits(2, "problems", "list", "--colour")
	s.exits(2, "problems", "merge", problem)
	s.exits(2, "problems", "snooze", problem, "--until", "soon")
	s.exits(2, "status", "--url", "localhost:1")
	require.Contains(t, s.exits(3, "problems", "ignore", problem, "--token", viewer), "needs the operator role")
	s.exits(4, "problems", "show", "prb_nope")
	require.Contains(t, s.exits(4, "problems", "ignore", problem, "prb_nope"), "1 of 2 refused")
	s.exits(5, "problems", "snooze", problem)

	require.Regexp(t, `ok +Database`, s.run("doctor"))
	s.run("pause")
	require.Regexp(t, `Paused +workspace \*, by admin`, s.run("status"))
	require.Contains(t, s.exits(1, "doctor"), "earshot resume")
	s.exits(5, "doctor", "--send-test")

	s.server.Close()
	s.env["EARSHOT_GITHUB_REPO"] = "no slash"
	require.Contains(t, s.exits(6, "status"), "earshot serve")
	require.Contains(t, s.exits(6, "doctor"), "EARSHOT_GITHUB_REPO")
}

func TestThisMachinesTokenGoesToNoOtherServer(t *testing.T) {
	s := openShell(t)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("Authorization"))
		http.Error(w, `{"message": "no token"}`, http.StatusUnauthorized)
	}))
	defer other.Close()
	require.Contains(t, s.exits(3, "status", "--url", other.URL), "--token")
	s.run("status", "--url", s.server.URL+"/")
}

func TestReportFilesAsAnAgent(t *testing.T) {
	s := openShell(t)
	s.env["EARSHOT_AGENT_TOKEN"] = s.run("tokens", "create", "bot", "--role", "agent", "--workspace", "acme")
	s.stdin = "POST /v1/orders -> 500"
	var receipt domain.Receipt
	require.NoError(t, json.Unmarshal([]byte(s.run("report", "--json", "--wait", "0", "--domain", "api.acme.example",
		"--surface", "POST /v1/orders", "--title", "Returns 500", "--evidence", "http_summary=@-")), &receipt))
	report := s.Report(*receipt.FeedbackID)
	require.True(t, report.Source.Verified())
	require.Equal(t, s.stdin, report.Evidence[0].Content)

	s.stdin = `{"subject": {"surface": "x"}}`
	require.Contains(t, s.exits(2, "report", "--file", "-"), "content.title")
	s.exits(2, "report")
}
