package query_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/intake/customer"
	"earshot/internal/intake/protocol"
	"earshot/internal/operator/command/commandtest"
	"earshot/internal/operator/query"
)

func TestACustomerIsFoundByAnIDThatTheTeamsOwnPatternHides(t *testing.T) {
	t.Parallel()
	d := commandtest.NewWith(t, `redact: {patterns: ['member-\d+']}`)
	named := domain.CustomerSource("member-42")
	stored := customer.Stored(named, d.Config.Get().Redact.Patterns, d.DB)
	require.NotEqual(t, named, stored)
	report, err := protocol.ParseFeedback([]byte(protocol.SampleReport))
	require.NoError(t, err)
	accepted, err := d.Intake.Submit(t.Context(), intake.Request{Submission: report, Source: stored, Via: domain.ViaHTTP})
	require.NoError(t, err)
	require.NoError(t, d.Pipeline.Triage(t.Context(), accepted.ID))

	reports, err := d.Queries.Reports(t.Context(), commandtest.Admin, query.Filter{Source: named})
	require.NoError(t, err)
	assert.Len(t, reports.Data, 1)
	problems, err := d.Queries.Problems(t.Context(), commandtest.Admin, query.Filter{Source: named})
	require.NoError(t, err)
	assert.Len(t, problems.Data, 1)
}
