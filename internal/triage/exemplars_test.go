package triage_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/operator/command/commandtest"
	"earshot/internal/route"
	"earshot/internal/triage"
)

func TestAReportNeedNotReadTheExemplarsThatWereReadAhead(t *testing.T) {
	d := commandtest.New(t)
	_, problemID := d.File(commandtest.Bug("orders"))
	duplicate := d.Submit(commandtest.Bug("orders"))
	warm, cold := triage.New(d.DB, d.Config, route.New(d.Config)), triage.New(d.DB, d.Config, route.New(d.Config))
	require.NoError(t, warm.ReadExemplars(t.Context()))

	// Whoever reads them from now on fails.
	d.Exec("ALTER TABLE exemplars DISABLE TRIGGER USER; UPDATE exemplars SET profile = 'damaged'")
	_, err := cold.FindDuplicates(t.Context(), duplicate)
	require.ErrorContains(t, err, "damaged")
	found, err := warm.FindDuplicates(t.Context(), duplicate)
	require.NoError(t, err)
	assert.Equal(t, problemID, found.ProblemID)
}
