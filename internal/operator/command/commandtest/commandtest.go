// Package commandtest gives tests the services that operators use, on a real database and with no
// workflows: a test triages its reports itself.
package commandtest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"earshot/internal/auth"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/operator/command"
	"earshot/internal/operator/query"
	"earshot/internal/route"
	"earshot/internal/store"
	"earshot/internal/store/notify"
	"earshot/internal/store/pgtest"
	"earshot/internal/triage"
)

const settings = `
workspaces:
  - name: acme
    domains: [api.acme.example]
    slack: {channel: C0ACME}
    routes:
      - {name: refunds, match: {path: "/v1/refunds/**"}, slack: {channel: C0REFUNDS}}
  - name: beta
    domains: [api.beta.example]
`

// Admin may do anything.
var Admin = auth.Grant("ann", domain.AllWorkspaces, domain.RoleAdmin)

// Installation holds the services. Unless it has its own config file, its workspaces are acme and beta.
type Installation struct {
	DB       *store.DB
	Config   *config.Live
	Hub      *notify.Hub
	Intake   *intake.Service
	Pipeline *triage.Pipeline
	Commands *command.Service
	Queries  *query.Service

	t       *testing.T
	sources int
}

// New returns an empty installation.
func New(t *testing.T) *Installation {
	t.Helper()
	return NewWith(t, settings)
}

// NewWith returns an empty installation with its own config file.
func NewWith(t *testing.T, yaml string) *Installation {
	t.Helper()
	path := filepath.Join(t.TempDir(), "earshot.yaml")
	require.NoError(t, os.WriteFile(path, []byte(yaml), 0o600))
	cfg, err := config.Load(func(name string) string {
		return map[string]string{"EARSHOT_CONFIG": path, "EARSHOT_DATA_DIR": filepath.Dir(path)}[name]
	})
	require.NoError(t, err)
	db := pgtest.Store(t)
	d := &Installation{t: t, DB: db, Config: config.NewLive(cfg), Hub: notify.NewHub(db.Pool)}
	d.Queries = query.New(db, d.Config)
	go d.Hub.Run(t.Context())
	d.Intake, d.Pipeline = intake.New(db, d.Config, d.Hub), triage.New(db, d.Config, route.New(d.Config))
	d.Commands = command.New(db, d.Config, d.Hub, d.Pipeline)
	return d
}

// Bug returns a report about one of acme's resources. Those about the same one are duplicates.
func Bug(resource string) intake.Request {
	return intake.Request{Via: domain.ViaHTTP, Submission: domain.Submission{
		Agent: domain.Agent{Vendor: "example", Product: "tester"}, Domain: "api.acme.example", Surface: "POST /v1/" + resource,
		Category: domain.CategoryBug, Severity: domain.SeverityMedium, Confidence: 0.9, Blame: domain.BlameAPI,
		Reproducibility: domain.ReproAlways, Title: fmt.Sprintf("Creating %s fails with %[1]s_invalid", resource),
		Summary: fmt.Sprintf("Expected 201 from POST /v1/%s with the documented body, but got 422 and the code %[1]s_invalid.", resource),
		Evidence: []domain.Evidence{{
			Type: domain.EvidenceHTTPSummary, Content: fmt.Sprintf("POST /v1/%s {\"amount\": 5}\nHTTP/1.1 422\n{\"error\": \"%[1]s_invalid\"}", resource),
		}},
	}}
}

// Submit stores a submission, from a new source unless it names one, and returns its id.
func (d *Installation) Submit(req intake.Request) string {
	d.t.Helper()
	if d.sources++; req.Source == "" {
		req.Source = domain.CustomerSource(fmt.Sprint(d.sources))
	}
	accepted, err := d.Intake.Submit(d.t.Context(), req)
	require.NoError(d.t, err)
	return accepted.ID
}

// File submits and triages a report. The problem's id is empty if it was rejected.
func (d *Installation) File(req intake.Request) (reportID, problemID string) {
	d.t.Helper()
	reportID = d.Submit(req)
	require.NoError(d.t, d.Pipeline.Triage(d.t.Context(), reportID))
	if id := d.Report(reportID).ProblemID; id != nil {
		problemID = *id
		// The problem's workflow would add these when it first plans.
		d.Exec(`INSERT INTO deliveries (subject_id, destination, workspace)
			SELECT id, unnest(ARRAY['slack', 'github']), workspace FROM problems WHERE id = $1 ON CONFLICT DO NOTHING`, problemID)
	}
	return reportID, problemID
}

// Run runs a command as Admin, and requires it to succeed.
func (d *Installation) Run(cmd command.Command) command.Result {
	d.t.Helper()
	result, err := d.Commands.Run(d.t.Context(), Admin, cmd)
	require.NoError(d.t, err)
	return result
}

// Report reads a report.
func (d *Installation) Report(id string) query.ReportDetail {
	d.t.Helper()
	report, err := d.Queries.Report(d.t.Context(), Admin, id)
	require.NoError(d.t, err)
	return report
}

// Problem reads a problem.
func (d *Installation) Problem(id string) query.ProblemDetail {
	d.t.Helper()
	problem, err := d.Queries.Problem(d.t.Context(), Admin, id)
	require.NoError(d.t, err)
	return problem
}

// Receipt reads what the agent of a report is told.
func (d *Installation) Receipt(reportID string) domain.Receipt {
	d.t.Helper()
	receipt, err := d.Intake.Receipt(d.t.Context(), domain.ReceiptID(reportID))
	require.NoError(d.t, err)
	return receipt
}

// Exec runs SQL, for states that only a worker would bring about.
func (d *Installation) Exec(sql string, args ...any) {
	d.t.Helper()
	_, err := d.DB.Pool.Exec(d.t.Context(), sql, args...)
	require.NoError(d.t, err)
}

// Count runs SQL that returns one number.
func (d *Installation) Count(sql string, args ...any) (n int) {
	d.t.Helper()
	require.NoError(d.t, d.DB.Pool.QueryRow(d.t.Context(), sql, args...).Scan(&n))
	return n
}
