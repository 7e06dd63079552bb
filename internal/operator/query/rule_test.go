package query_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/command/commandtest"
)

func TestARuleMadeFromAProblemLoadsAndMatchesWhatItSays(t *testing.T) {
	d := commandtest.New(t)
	d.File(commandtest.Bug("invoices"))
	_, id := d.File(commandtest.Bug("orders"))
	_, old := d.File(commandtest.Bug("coupons"))
	d.Exec("UPDATE problems SET last_seen = now() - interval '31 days' WHERE id = $1", old)
	other := commandtest.Bug("orders")
	other.Submission.Title, other.Submission.Summary = "Gift notes are dropped", "Got 201 with no note."
	other.Submission.Evidence = nil
	d.File(other)

	rule, err := d.Queries.Rule(t.Context(), commandtest.Admin, id)
	require.NoError(t, err)
	assert.Contains(t, rule.YAML, `- name: "post-v1-orders-orders-invalid"
  match:
    method: "POST"
    path: "/v1/orders"
    status: "422"
    error_code: "orders_invalid"
`)
	assert.Equal(t, "It would have matched 1 of the 3 problems seen in the last 30 days.", rule.Verdict())
	assert.Equal(t, id, rule.Examples[0].ID)

	routes := strings.ReplaceAll("\n"+strings.ReplaceAll(rule.YAML, "# ", ""), "\n", "\n    ")
	ruled := commandtest.NewWith(t, "workspaces:\n  - routes:"+routes)
	_, id = ruled.File(commandtest.Bug("orders"))
	assert.Equal(t, domain.PriorityHigh, ruled.Problem(id).Route.Priority)

	_, err = d.Queries.Rule(t.Context(), auth.Grant("bo", "beta", domain.RoleAdmin), old)
	assert.ErrorContains(t, err, "problem")
}

func TestARuleTakesOnlyPlainNamesFromAnAgent(t *testing.T) {
	d := commandtest.New(t)
	surfaces := []string{"GET /v1/**", `GET /v1/a"],alert:{when:never}`, "the [login] page", "GET /v1/orders/17"}
	for i, surface := range surfaces {
		req := commandtest.Bug(fmt.Sprint("thing", string(rune('a'+i))))
		req.Submission.Surface = surface
		_, id := d.File(req)
		rule, err := d.Queries.Rule(t.Context(), commandtest.Admin, id)
		require.NoError(t, err)
		assert.NotRegexp(t, `[*\[\]]`, rule.YAML)
		assert.Equal(t, 1, rule.Matched, rule.YAML)
	}
}
