package triage_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/operator/command"
	"earshot/internal/operator/command/commandtest"
)

// Two faults of one operation that share no words.
const (
	giftWrap, giftWrapSummary = "Gift wrap breaks checkout", "Setting gift_wrap on a basket of books yields wrapping_unavailable."
	coupons, couponsSummary   = "Coupons cannot be redeemed", "Any voucher in discount_code ends with ledger_locked for wholesale buyers."
)

// recorded is a report of a call that the gateway saw fail.
func recorded(status int, title, summary string) intake.Request {
	req := intake.Request{Via: domain.ViaTool, Submission: commandtest.Bug("orders").Submission}
	req.Submission.Title, req.Submission.Summary, req.Submission.Evidence = title, summary, nil
	req.Gateway = &domain.GatewayRecord{
		Deployment: "api", Tool: "createOrder", Method: "POST", Path: "/v1/orders", Outcome: domain.OutcomeHTTPError, StatusCode: &status,
	}
	return req
}

func TestOneOutageIsOneProblemInAnyWording(t *testing.T) {
	for name, c := range map[string]struct {
		status int
		apart  time.Duration
		same   bool
	}{
		"a 503":             {503, time.Minute, true},
		"a 503 a day later": {503, 24 * time.Hour, false},
		"a 500":             {500, time.Minute, false},
	} {
		t.Run(name, func(t *testing.T) {
			d := commandtest.New(t)
			earlier := recorded(c.status, giftWrap, giftWrapSummary)
			earlier.At = time.Now().Add(-c.apart)
			_, first := d.File(earlier)
			_, second := d.File(recorded(c.status, coupons, couponsSummary))
			assert.Equal(t, c.same, first == second)
		})
	}
}

func TestAGuessDoesNotJoinAProblemThatWasClosedMeanwhile(t *testing.T) {
	d := commandtest.New(t)
	_, first := d.File(recorded(500, giftWrap, giftWrapSummary))
	id := d.Submit(recorded(500, "Returns 500", ""))
	score, err := d.Pipeline.Score(t.Context(), id)
	require.NoError(t, err)
	guess, err := d.Pipeline.FindDuplicates(t.Context(), id)
	require.NoError(t, err)
	require.Equal(t, first, guess.ProblemID)

	d.Run(command.Command{Action: command.Ignore, ID: first})
	filed, err := d.Pipeline.UpdateReceipt(t.Context(), id, domain.Verdicts{Score: score, Match: guess})
	require.NoError(t, err)
	assert.NotEqual(t, first, filed.ProblemID)
}
