package command_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/intake/customer"
	"earshot/internal/operator/command"
	"earshot/internal/operator/command/commandtest"
	"earshot/internal/operator/query"
)

func TestACustomerIsFoundBlockedAndErasedByAnAddressThatIsNeverStored(t *testing.T) {
	d := open(t)
	const named = "customer:Ann@Example.com"
	req := bug("orders")
	req.Source = customer.Stored("customer:ann@example.com", d.Config.Get().Redact.Patterns, d.DB)
	report, _ := d.File(req)
	d.File(bug("refunds"))

	for _, source := range []domain.Source{named, req.Source} {
		reports, err := d.Queries.Reports(t.Context(), commandtest.Admin, query.Filter{Source: source})
		require.NoError(t, err)
		require.Len(t, reports.Data, 1)
		assert.Equal(t, report, reports.Data[0].ID)
		problems, err := d.Queries.Problems(t.Context(), commandtest.Admin, query.Filter{Source: source})
		require.NoError(t, err)
		assert.Len(t, problems.Data, 1)
	}

	assert.EqualValues(t, 1, d.Run(cmd{Action: command.Block, Source: named, Workspace: "acme"}).Count)
	_, problem := d.File(req)
	assert.Empty(t, problem, "the next report is rejected")
	for _, table := range []string{"reports", "blocked_sources", "events"} {
		assert.Zero(t, d.Count("SELECT count(*) FROM "+table+" t WHERE t::text ILIKE '%ann@%'"), table)
	}
	assert.True(t, d.Run(cmd{Action: command.Unblock, Source: string(req.Source), Workspace: "acme"}).Changed)
	assert.EqualValues(t, 2, d.Run(cmd{Action: command.EraseSource, Source: named, Workspace: "acme"}).Count)
	assert.Equal(t, 1, d.Count("SELECT count(*) FROM reports"))
}

func TestErasingASourceTakesItsReportsInEveryStateAndNoOthers(t *testing.T) {
	d := open(t)
	from := func(source domain.Source, resource string) intake.Request {
		req := bug(resource)
		req.Source = source
		return req
	}
	const gone, other = "customer:gone", "customer:other"
	resources := []string{"orders", "refunds", "invoices", "coupons", "payouts", "disputes"}
	for _, resource := range resources {
		d.File(from(gone, resource))
		d.File(from(other, resource))
	}
	assert.EqualValues(t, len(resources), d.Run(cmd{Action: command.Block, Source: gone, Workspace: "acme"}).Count)
	d.File(from(gone, "rejected on arrival"))
	d.Submit(from(gone, "backlog"))
	d.Submit(from(other, "backlog"))

	assert.EqualValues(t, len(resources)+2, d.Run(cmd{Action: command.EraseSource, Source: gone, Workspace: "acme"}).Count)
	assert.Equal(t, len(resources)+1, d.Count("SELECT count(*) FROM reports"))
	assert.Equal(t, len(resources)+1, d.Count("SELECT count(*) FROM reports WHERE source = $1", other))
	assert.Equal(t, len(resources), d.Count("SELECT sum(report_count) FROM problems"))
}

func TestAWorkaroundKeepsContactDetailsAndRefusesASecret(t *testing.T) {
	d := open(t)
	_, id := d.File(bug("orders"))
	const advice = "Send Authorization: Bearer <your key>, or write to support+api@acme.example or call +1 415 867 5309."
	d.Run(cmd{Action: command.SetWorkaround, ID: id, Text: advice})
	assert.Equal(t, advice, d.Problem(id).Workaround)

	secret := cmd{Action: command.SetWorkaround, ID: id, Text: "Sign in with password=Tr4il-mix9 meanwhile."}
	_, err := d.Commands.Run(t.Context(), commandtest.Admin, secret)
	require.ErrorContains(t, err, "looks like a secret")
	assert.NotContains(t, err.Error(), "Tr4il")
	assert.Equal(t, advice, d.Problem(id).Workaround)
}
