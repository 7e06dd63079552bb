package intake

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/store/pgtest"
)

func withBudget(submissions, observations int) *config.Config {
	cfg := config.Default()
	cfg.Limits.Budget = config.Budget{SubmissionsPerHour: submissions, ObservationsPerHour: observations}
	return cfg
}

func TestASubmissionIsStoredRedactedWithItsOutboxEntry(t *testing.T) {
	f := setup(t, config.Default())
	req := report("ip:a")
	req.Submission.Title = "ann@example.com\x00 is refused"
	req.Gateway = &domain.GatewayRecord{Path: "/users/ann@example.com"}

	draft, err := f.Preview(req)
	require.NoError(t, err)
	assert.Equal(t, "[REDACTED:email]\uFFFD is refused", draft.Submission.Title)
	assert.Equal(t, "0", f.text("SELECT count(*) FROM reports"))

	accepted := f.submit(req)
	assert.Equal(t, draft.Submission.Title, f.text("SELECT body->>'title' FROM reports WHERE id = $1", accepted.ID))
	assert.Equal(t, accepted.EvidenceIDs, []string{f.text("SELECT body#>>'{evidence,0,id}' FROM reports")})
	assert.NotContains(t, f.text("SELECT r FROM reports r"), "ann@")
	assert.Equal(t, "triage", f.text("SELECT job FROM outbox WHERE subject_id = $1", accepted.ID))

	req.Observation, req.Gateway = true, nil
	observed := f.submit(req)
	assert.Equal(t, "true", f.text("SELECT gateway IS NULL FROM observations WHERE id = $1", observed.ID))
	assert.Equal(t, "observe", f.text("SELECT job FROM outbox WHERE subject_id = $1", observed.ID))
}

func TestTheOutboxPutsCriticalReportsAndQuietSourcesFirst(t *testing.T) {
	f := setup(t, config.Default())
	at := time.Now()
	send := func(source domain.Source, severity domain.Severity) {
		req := report(source)
		at = at.Add(time.Millisecond)
		req.At, req.Submission.Severity = at, severity
		f.submit(req)
	}
	for range 3 {
		send("noisy", domain.SeverityLow)
	}
	send("quiet", domain.SeverityLow)
	send("urgent", domain.SeverityCritical)
	assert.Equal(t, "urgent noisy quiet noisy noisy",
		f.text("SELECT string_agg(source, ' ' ORDER BY priority, sort_key) FROM outbox JOIN reports r ON r.id = subject_id"))
}

func TestWorkspaces(t *testing.T) {
	cfg := config.Default()
	cfg.Workspaces = []config.Workspace{
		{Name: "acme", Domains: []string{"api.acme.example"}}, {Name: "vault", Domains: []string{"vault.example"}, RequireToken: true},
	}
	f := setup(t, cfg)
	for _, c := range []struct {
		domain, origin string
		source         domain.Source
		blame          domain.Blame
		want           string
	}{
		{domain: "API.acme.example", want: "acme acme"},
		{domain: "api.acme.example", blame: domain.BlameRuntime, want: "platform acme"},
		{domain: "other.example", want: "platform platform"},
		{domain: "vault.example"},
		{domain: "vault.example", blame: domain.BlameUnknown},
		{domain: "vault.example", source: "token:1", origin: "vault", want: "vault vault"},
		{domain: "vault.example", source: "token:2", origin: "acme", want: "acme acme"},
		{domain: "vault.example", source: "token:3", origin: domain.AllWorkspaces, want: "vault vault"},
		{domain: "api.acme.example", source: "token:4", origin: "removed"},
	} {
		req := report(c.source)
		req.Origin, req.Submission.Domain, req.Submission.Blame = c.origin, c.domain, c.blame
		accepted, err := f.Submit(t.Context(), req)
		if c.want == "" {
			assert.ErrorIs(t, err, ErrTokenRequired, c)
			continue
		}
		require.NoError(t, err, c)
		assert.Equal(t, c.want, f.text("SELECT workspace || ' ' || origin FROM reports WHERE id = $1", accepted.ID), c)
	}
}

func TestABudgetLastsAnHourFromItsFirstUse(t *testing.T) {
	f := setup(t, withBudget(2, 1))
	start := time.Now().Truncate(time.Second)
	send := func(after time.Duration, observation bool, via domain.Via) error {
		req := report("ip:a")
		req.At, req.Observation, req.Via = start.Add(after), observation, via
		_, err := f.Submit(t.Context(), req)
		return err
	}
	assert.NoError(t, send(0, false, domain.ViaHTTP))
	assert.NoError(t, send(time.Minute, false, domain.ViaTool))
	assert.Equal(t, &RateLimitError{Limit: 2, RetryAfter: 20 * time.Minute}, send(40*time.Minute, false, domain.ViaHTTP))
	assert.NoError(t, send(time.Minute, true, domain.ViaGateway))
	assert.NoError(t, send(time.Minute, true, domain.ViaHTTP))
	assert.IsType(t, &RateLimitError{}, send(time.Minute, true, domain.ViaHTTP))
	assert.NoError(t, send(time.Minute, true, domain.ViaGateway))
	assert.NoError(t, send(time.Hour, false, domain.ViaHTTP))
	assert.Equal(t, "3", f.text("SELECT count(*) FROM reports"))
}

func TestTwoProcessesShareBudgetsAndKeysExactly(t *testing.T) {
	t.Parallel()
	url, cfg := pgtest.URL(t), withBudget(10, 10)
	processes := []fixture{process(t, url, cfg), process(t, url, cfg)}
	var (
		sending sync.WaitGroup
		limited atomic.Int32
		keyed   [20]Accepted
	)
	for i := range 210 {
		sending.Go(func() {
			_, err := processes[i%2].Submit(t.Context(), report(domain.Source(fmt.Sprint("ip:", i%7))))
			if _, ok := errors.AsType[*RateLimitError](err); ok {
				limited.Add(1)
			} else {
				assert.NoError(t, err)
			}
		})
	}
	for i := range keyed {
		sending.Go(func() {
			req := report(domain.Source(fmt.Sprint("roaming:", i)))
			req.IdempotencyKey, req.Caller = "once", "session"
			var err error
			keyed[i], err = processes[i%2].Submit(t.Context(), req)
			assert.NoError(t, err)
		})
	}
	sending.Wait()
	assert.EqualValues(t, 140, limited.Load())
	assert.Equal(t, "(71,71)", processes[0].text("SELECT ((SELECT count(*) FROM reports), (SELECT count(*) FROM outbox))"))
	for _, accepted := range keyed {
		assert.Equal(t, keyed[0].ID, accepted.ID)
		assert.Equal(t, keyed[0].EvidenceIDs, accepted.EvidenceIDs)
	}
}

func TestIdempotencyKeys(t *testing.T) {
	f := setup(t, withBudget(1, 1))
	req := report("ip:a")
	req.IdempotencyKey = "k"
	first := f.submit(req)
	_, err := f.Attach(t.Context(), first.ID, req.Submission.Evidence)
	require.NoError(t, err)

	first.Replayed = true
	assert.Equal(t, first, f.submit(req), "a replay needs no budget, and lists no later attachment")

	other := req
	other.Source = "ip:b"
	assert.NotEqual(t, first.ID, f.submit(other).ID)

	changed, observed := req, req
	changed.Submission.Title, observed.Observation = "Another", true
	for _, req := range []Request{changed, observed} {
		_, err = f.Submit(t.Context(), req)
		assert.ErrorIs(t, err, ErrConflict)
	}
}

func TestLapsedBudgetsAndKeysAreDeleted(t *testing.T) {
	f := setup(t, config.Default())
	req := report("ip:fresh")
	req.IdempotencyKey = "k"
	f.submit(req)
	f.exec(`INSERT INTO budgets (source, opened_at) SELECT n, now() - interval '25 hours' FROM generate_series(1, $1::int) n`, pruneBatch+1)
	f.exec(`INSERT INTO idempotency_keys VALUES ('old', 'default', '', '', now() - interval '25 hours')`)
	require.NoError(t, f.prune(t.Context()))
	// The service's own first round may hold some of the rows.
	assert.Eventually(t, func() bool {
		return f.text("SELECT ((SELECT count(*) FROM budgets), (SELECT count(*) FROM idempotency_keys))") == "(1,1)"
	}, patience, tick)
}

func TestOneBadRowDoesNotFailItsBatch(t *testing.T) {
	f := setup(t, config.Default())
	var senders sync.WaitGroup
	for i := range 40 {
		senders.Go(func() {
			source := domain.Source("a")
			if i%10 == 5 {
				source = "bad\x00"
			}
			_, err := f.Submit(t.Context(), report(source))
			assert.Equal(t, source != "a", err != nil, i)
		})
	}
	senders.Wait()
	assert.Equal(t, "(36,36)", f.text("SELECT ((SELECT count(*) FROM reports), (SELECT sum(submissions) FROM budgets))"))
}
