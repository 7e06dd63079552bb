package intake

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
)

const (
	patience = 20 * time.Second
	tick     = 5 * time.Millisecond
)

func TestReceiptStates(t *testing.T) {
	f := setup(t, config.Default())
	first, second := f.submit(report("ip:a")), f.submit(report("ip:a"))
	assert.Equal(t, domain.Receipt{
		ID: first.ReceiptID, FeedbackID: &first.ID, Status: domain.ReceiptAccepted, BudgetRemaining: 98, Hints: []string{},
	}, f.receipt(first))

	f.triage(first, "prb_1")
	f.triage(second, "prb_1")
	got := f.receipt(first)
	assert.Equal(t, domain.Receipt{
		ID: first.ReceiptID, FeedbackID: &first.ID, Status: domain.ReceiptAccepted, BudgetRemaining: 98,
		Hints: []string{"Add steps."}, QualityScore: new(0.5), ProblemID: new("prb_1"), TriagedAt: got.TriagedAt,
	}, got)
	assert.Equal(t, domain.ReceiptDuplicate, f.receipt(second).Status)
	assert.Equal(t, new("prb_1"), f.receipt(second).DuplicateOf)

	ask := func(left time.Duration) {
		f.exec("UPDATE reports SET evidence_request = $1", domain.EvidenceRequest{Message: "Logs?", ExpiresAt: time.Now().Add(left)})
	}
	ask(-time.Second)
	assert.Nil(t, f.receipt(second).EvidenceRequest)
	ask(time.Hour)
	assert.Equal(t, domain.ReceiptNeedsEvidence, f.receipt(second).Status)
	assert.Equal(t, "Logs?", f.receipt(second).EvidenceRequest.Message)

	f.exec("UPDATE reports SET rejected_at = now(), rejection_reason = 'By design' WHERE id = $1", second.ID)
	got = f.receipt(second)
	assert.Equal(t, domain.ReceiptRejected, got.Status)
	assert.Equal(t, new("By design"), got.Reason)
	assert.Nil(t, got.EvidenceRequest)

	f.exec("UPDATE problems SET status = 'resolved', resolution = 'fixed', fixed_in = 'v2'")
	assert.Equal(t, &domain.KnownIssue{Status: domain.StatusResolved, Resolution: new(domain.ResolutionFixed), FixedIn: new("v2")},
		f.receipt(first).KnownIssue)

	f.exec("UPDATE budgets SET opened_at = now() - interval '61 minutes'")
	assert.Equal(t, 100, f.receipt(first).BudgetRemaining)
}

func TestOneReadAnswersEachOfItsAskers(t *testing.T) {
	f := setup(t, config.Default())
	light := report("ip:a")
	light.Observation = true
	a, b, observed := f.submit(report("ip:a")), f.submit(report("ip:b")), f.submit(light)
	unknown := domain.NewID(domain.ReceiptPrefix, time.Now())
	got, err := f.readReceipts(t.Context(), []string{b.ReceiptID, unknown, observed.ReceiptID, a.ReceiptID, b.ReceiptID})
	require.NoError(t, err)
	assert.Equal(t, []outcome[domain.Receipt]{
		{value: f.receipt(b)}, {err: ErrNotFound}, {value: f.receipt(observed)}, {value: f.receipt(a)}, {value: f.receipt(b)},
	}, got)
}

func TestUnknownIDs(t *testing.T) {
	f := setup(t, config.Default())
	unknown := domain.NewID(domain.ReportPrefix, time.Now())
	for _, id := range []string{unknown, domain.ReceiptID(unknown), "rcpt_\x00", "fb_\xff", ""} {
		_, err := f.Await(t.Context(), id, time.Minute, Triaged)
		assert.ErrorIs(t, err, ErrNotFound)
		_, err = f.Attach(t.Context(), id, report("").Submission.Evidence)
		assert.ErrorIs(t, err, ErrNotFound)
	}
}

// await starts a waiter and returns once it has found the receipt wanting.
func (f fixture) await(accepted Accepted, wanted func(domain.Receipt) bool) (result func() domain.Receipt) {
	looked, done := make(chan struct{}), make(chan domain.Receipt, 1)
	lookedOnce := sync.OnceFunc(func() { close(looked) })
	go func() {
		receipt, err := f.Await(f.t.Context(), accepted.ReceiptID, protocol.MaxWait, func(r domain.Receipt) bool {
			lookedOnce()
			return wanted(r)
		})
		assert.NoError(f.t, err)
		done <- receipt
	}()
	<-looked
	return func() domain.Receipt {
		select {
		case receipt := <-done:
			return receipt
		case <-time.After(patience):
			require.FailNow(f.t, "the waiter was not woken")
			return domain.Receipt{}
		}
	}
}

func TestWaitersHoldNoConnectionAndAreWoken(t *testing.T) {
	f := setup(t, config.Default())
	accepted := f.submit(report("ip:a"))
	var results []func() domain.Receipt
	for range 3 * f.db.Pool.Config().MaxConns {
		results = append(results, f.await(accepted, Triaged))
	}
	f.triage(accepted, "prb_1")
	for _, result := range results {
		assert.NotNil(t, result().TriagedAt)
	}

	result := f.await(accepted, func(r domain.Receipt) bool { return r.KnownIssue != nil })
	f.exec("UPDATE problems SET workaround = 'Use v2'")
	require.NoError(t, f.db.Notify(t.Context(), []string{"prb_1"}))
	assert.Equal(t, new("Use v2"), result().KnownIssue.Workaround)
}

func TestAWaitEndsWithItsTimeOrTheService(t *testing.T) {
	f := setup(t, config.Default())
	accepted := f.submit(report("ip:a"))
	receipt, err := f.Await(t.Context(), accepted.ReceiptID, time.Millisecond, Triaged)
	require.NoError(t, err)
	assert.Equal(t, domain.ReceiptAccepted, receipt.Status)

	result := f.await(accepted, Triaged)
	f.stop()
	assert.Equal(t, domain.ReceiptAccepted, result().Status)
}

func TestAttachments(t *testing.T) {
	f := setup(t, config.Default())
	accepted := f.submit(report("ip:a"))
	attach := func(content string) (Attached, error) {
		return f.Attach(t.Context(), accepted.ID, []domain.Evidence{{Type: "Error_Trace", Content: content}})
	}
	first, err := attach("as ann@example.com")
	require.NoError(t, err)
	assert.Equal(t, "as [REDACTED:email]", f.text("SELECT body#>>'{evidence,1,content}' FROM reports"))

	var attaching sync.WaitGroup
	for i := range 12 {
		attaching.Go(func() {
			if _, err := attach(fmt.Sprint("line ", i)); err != nil {
				assert.ErrorContains(t, err, "at most 10 pieces in all")
			}
		})
	}
	attaching.Wait()
	again, err := attach("as ann@example.com")
	require.NoError(t, err)
	assert.Equal(t, first, again)
	assert.Equal(t, "10", f.text("SELECT jsonb_array_length(body->'evidence') FROM reports"))
	assert.Equal(t, "9", f.text("SELECT count(*) FROM outbox WHERE job = 'evidence-attached' AND subject_id = $1", accepted.ID))
}
