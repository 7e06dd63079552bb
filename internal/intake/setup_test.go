package intake

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/store"
	"earshot/internal/store/notify"
	"earshot/internal/store/pgtest"
)

type fixture struct {
	*Service
	t    *testing.T
	stop context.CancelFunc
}

func setup(t *testing.T, cfg *config.Config) fixture {
	t.Helper()
	t.Parallel()
	return process(t, pgtest.URL(t), cfg)
}

// process stands for one API process: it has its own pool and hub.
func process(t *testing.T, url string, cfg *config.Config) fixture {
	t.Helper()
	db, err := store.Open(t.Context(), url)
	require.NoError(t, err)
	hub := notify.NewHub(db.Pool)
	service := New(db, config.NewLive(cfg), hub)
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { hub.Run(ctx) })
	running.Go(func() { service.Run(ctx) })
	t.Cleanup(func() {
		running.Wait()
		db.Close()
	})
	return fixture{service, t, stop}
}

func report(source domain.Source) Request {
	return Request{Source: source, Via: domain.ViaHTTP, Submission: domain.Submission{
		Agent: domain.Agent{Vendor: "acme", Product: "bot"}, Surface: "GET /v1/orders", Domain: "api.acme.example",
		Category: domain.CategoryFriction, Severity: domain.SeverityLow, Title: "Paging is awkward",
		Evidence: []domain.Evidence{{Type: domain.EvidenceOther, Content: "page 2 repeats page 1"}},
	}}
}

func (f fixture) submit(req Request) Accepted {
	f.t.Helper()
	accepted, err := f.Submit(f.t.Context(), req)
	require.NoError(f.t, err)
	return accepted
}

func (f fixture) receipt(accepted Accepted) domain.Receipt {
	f.t.Helper()
	receipt, err := f.Receipt(f.t.Context(), accepted.ReceiptID)
	require.NoError(f.t, err)
	return receipt
}

func (f fixture) exec(sql string, args ...any) {
	f.t.Helper()
	_, err := f.db.Pool.Exec(f.t.Context(), sql, args...)
	require.NoError(f.t, err)
}

// text returns the one value of a query, as text.
func (f fixture) text(sql string, args ...any) (result string) {
	f.t.Helper()
	require.NoError(f.t, f.db.Pool.QueryRow(f.t.Context(), "SELECT ("+sql+")::text", args...).Scan(&result))
	return result
}

// triage does to the rows what the workflow would.
func (f fixture) triage(accepted Accepted, problemID string) {
	f.t.Helper()
	f.exec(`INSERT INTO problems (id, workspace, origin, first_report_id, first_seen, last_seen, spread_at)
		VALUES ($1, 'default', 'default', $2, now(), now(), now()) ON CONFLICT DO NOTHING`, problemID, accepted.ID)
	f.exec(`UPDATE reports SET triaged_at = now(), problem_id = $1, score = 0.5, assessment = '{"hints":["Add steps."]}' WHERE id = $2`,
		problemID, accepted.ID)
	require.NoError(f.t, f.db.Notify(f.t.Context(), []string{accepted.ID}))
}
