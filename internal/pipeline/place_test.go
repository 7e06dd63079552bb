package pipeline_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"earshot/internal/command/commandtest"
	"earshot/internal/domain"
	"earshot/internal/intake"
)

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
			file := func(title, summary string, at time.Time) string {
				req := intake.Request{Via: domain.ViaTool, At: at, Submission: commandtest.Bug("orders").Submission}
				req.Submission.Title, req.Submission.Summary, req.Submission.Evidence = title, summary, nil
				req.Gateway = &domain.GatewayRecord{
					Deployment: "api", Tool: "createOrder", Method: "POST", Path: "/v1/orders", Outcome: domain.OutcomeHTTPError, StatusCode: &c.status,
				}
				_, problem := d.File(req)
				return problem
			}
			first := file("Gift wrap breaks checkout", "Setting gift_wrap on a basket of books yields wrapping_unavailable.", time.Now().Add(-c.apart))
			second := file("Coupons cannot be redeemed", "Any voucher in discount_code ends with ledger_locked for wholesale buyers.", time.Now())
			assert.Equal(t, c.same, first == second)
		})
	}
}
