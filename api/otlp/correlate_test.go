package otlp_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/integrations/github"
	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/command/commandtest"
	"earshot/internal/operator/query"
)

func TestAProblemListsItsRequestsAndCountsItsCustomers(t *testing.T) {
	s := newSite(t)
	quoted, unreported := span("500", withID("req_Quoted1"), "acme.org=a"), span("500", withID("r+2/x"), "acme.org=b")
	s.export(quoted, unreported, span("500", withID("r+2/x"), "acme.org=b"))
	s.work()
	report := outage("req_Quoted1, and an earlier try had the request id old-77")
	report.Source = "ip:192.0.2.1"
	_, problemID := s.File(report)

	problem := s.Problem(problemID)
	assert.EqualValues(t, 2, problem.CustomerCount)
	require.Len(t, problem.Requests, 3)
	assert.Equal(t, []domain.Request{
		{ID: "req_Quoted1", TraceID: traceOf(quoted), URL: "https://logs.acme.example/?q=req_Quoted1"},
		{ID: "old-77", URL: "https://logs.acme.example/?q=old-77"},
	}, problem.Requests[:2])
	assert.Equal(t, "https://logs.acme.example/?q=r%2B2%2Fx", problem.Requests[2].URL)

	brief, err := s.Queries.Brief(t.Context(), commandtest.Admin, problemID)
	require.NoError(t, err)
	for _, want := range []string{"What the API recorded", "?q=old-77", "2 customers", traceOf(quoted)} {
		assert.Contains(t, github.RenderBrief(brief), want)
	}
}

func TestABriefNamesNoCallerThatIsNeitherACustomerNorAToken(t *testing.T) {
	s := newSite(t)
	s.export(span("500", withID("req_Quoted1"), "acme.org=a"), span("500", withID("req_Anonymous2")))
	s.work()
	report := outage("req_Quoted1")
	report.Source = "ip:192.0.2.1"
	_, problemID := s.File(report)

	brief, err := s.Queries.Brief(t.Context(), commandtest.Admin, problemID)
	require.NoError(t, err)
	require.EqualValues(t, 3, brief.Sources)
	assert.Equal(t, []string{"a"}, brief.Customers)
	assert.Empty(t, brief.Tokens)
}

func TestSearchFindsAProblemByAnyOfItsIDs(t *testing.T) {
	s := newSite(t)
	quoted, unreported := span("500", withID("req_Quoted1")), span("500", withID("req_Unreported2"))
	latent := span("503", withID("req_Latent3"), "http.route=/v1/carts")
	s.export(quoted, unreported, latent)
	s.work()
	reportID, problemID := s.File(outage("req_Quoted1"))
	s.File(commandtest.Bug("refunds"))
	search := func(who auth.Principal, text string) []query.Problem {
		page, err := s.Queries.Problems(t.Context(), who, query.Filter{Q: text})
		require.NoError(t, err)
		return page.Data
	}
	for _, id := range []string{"req_Quoted1", "REQ_UNREPORTED2", traceOf(quoted), strings.ToUpper(traceOf(unreported))} {
		if found := search(commandtest.Admin, id); assert.Len(t, found, 1, id) {
			assert.Equal(t, problemID, found[0].ID)
		}
		assert.Empty(t, search(auth.Grant("bob", "beta", domain.RoleViewer), id))
	}
	assert.Len(t, search(commandtest.Admin, "req_Latent3"), 1, "even one that no agent has reported")

	reports, err := s.Queries.Reports(t.Context(), commandtest.Admin, query.Filter{Q: traceOf(quoted)})
	require.NoError(t, err)
	require.Len(t, reports.Data, 1)
	assert.Equal(t, reportID, reports.Data[0].ID)
}

func TestTheErrorCodeSeparatesFaultsThatShareAStatus(t *testing.T) {
	for _, codes := range [][2]string{{"ledger_locked", "card_vault_down"}, {"E1001", "E1002"}} {
		t.Run(codes[0], func(t *testing.T) {
			s := newSite(t)
			for i := range 6 {
				s.export(span("500", withID(fmt.Sprint("req_code", i)), "error.type="+codes[i%2]))
			}
			s.work()
			require.Equal(t, 2, s.Count("SELECT count(*) FROM problems WHERE observation_count = 3"))
			var problemIDs []string
			for i := range 4 {
				_, problemID := s.File(outage(fmt.Sprint("req_code", i)))
				assert.Equal(t, 1, s.Count("SELECT count(*) FROM problems WHERE id = $1 AND error_code = $2", problemID, codes[i%2]), i)
				problemIDs = append(problemIDs, problemID)
			}
			assert.Equal(t, problemIDs[:2], problemIDs[2:])
		})
	}
}
