package query_test

import (
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"earshot/internal/auth"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
	"earshot/internal/operator/refusal"
	"earshot/internal/store"
	"earshot/internal/store/pgtest"
)

var (
	noon  = time.Date(2026, 3, 31, 12, 0, 0, 0, time.UTC)
	admin = auth.Grant("admin", domain.AllWorkspaces, domain.RoleAdmin)
)

// shelf is a database of rows that are each known by their title.
type shelf struct {
	*query.Service
	t   *testing.T
	db  *store.DB
	ids map[string]string
}

func open(t *testing.T) *shelf {
	t.Helper()
	db, err := store.Open(t.Context(), pgtest.URL(t))
	require.NoError(t, err)
	t.Cleanup(db.Close)
	return &shelf{Service: query.New(db, config.NewLive(config.Default())), t: t, db: db, ids: map[string]string{}}
}

func (s *shelf) exec(sql string, args ...any) {
	s.t.Helper()
	_, err := s.db.Pool.Exec(s.t.Context(), sql, args...)
	require.NoError(s.t, err)
}

func (s *shelf) problem(title, workspace string, at time.Time, set string) {
	id := domain.NewID(domain.ProblemPrefix, at)
	s.ids[title] = id
	_, err := s.db.InsertProblems(s.t.Context(), store.InsertProblemsParams{Ids: []string{id}, Workspace: workspace, Origin: workspace, Ats: []time.Time{at}})
	require.NoError(s.t, err)
	s.exec("UPDATE problems SET title = $2, "+set+" WHERE id = $1", id, title)
}

func (s *shelf) untriaged(title string, at time.Time) {
	s.ids[title] = domain.NewID(domain.ReportPrefix, at)
	body := domain.Submission{Title: title, Surface: "GET /x", Category: domain.CategoryBug, Agent: domain.Agent{Vendor: "v", Product: "p"}}
	s.exec(`INSERT INTO reports (id, workspace, origin, source, via, received_at, body) VALUES ($1, 'acme', 'acme', 'ip:192.0.2.1', 'http', $2, $3)`,
		s.ids[title], at, body)
	s.exec(`INSERT INTO outbox (workspace, job, subject_id, priority) VALUES ('acme', 'triage', $1, 2)`, s.ids[title])
}

func (s *shelf) report(title, problem string, at time.Time, set string) {
	s.untriaged(title, at)
	id := s.ids[title]
	s.exec("DELETE FROM outbox WHERE subject_id = $1", id)
	s.exec(`UPDATE reports r SET triaged_at = received_at, title = $2, assessment = '{}', problem_id = p.id, workspace = p.workspace
		FROM problems p WHERE r.id = $1 AND p.id = $3`, id, title, s.ids[problem])
	s.exec("UPDATE reports SET "+set+" WHERE id = $1", id)
	s.exec("INSERT INTO report_words SELECT id, workspace, to_tsvector('simple', title) FROM reports WHERE id = $1", id)
}

func stocked(t *testing.T) *shelf {
	s := open(t)
	s.problem("payments fail", "acme", noon, "rank = 3, criticality = 2, operation = 'POST /pay', agents = '{Acme/Coder}', last_seen = first_seen + '5 hours'")
	s.problem("docs typo", "acme", noon.Add(time.Hour), "rank = 1, category = 'docs_mismatch', status = 'resolved', resolution = 'fixed'")
	s.problem("slow search", "beta", noon.Add(2*time.Hour), `rank = 1.5, snooze = '{"until_spike": true}'`)
	s.problem("duplicate", "acme", noon, "status = 'resolved', resolution = 'merged'")
	s.problem("failed calls", "acme", noon, "latent = true")
	s.exec(`INSERT INTO deliveries (subject_id, destination, workspace, state, storm_id)
		SELECT id, unnest(ARRAY['slack', 'github']), workspace, 'held', 'bul_1' FROM problems WHERE id = $1`, s.ids["slow search"])
	s.report("card declined", "payments fail", noon, "criticality = 1, agent = 'Acme/Coder', operation = 'POST /pay'")
	s.report("spam", "payments fail", noon.Add(time.Minute), "rejected_at = now(), source = 'ip:192.0.2.66'")
	s.report("wrong field", "docs typo", noon.Add(time.Hour), "category = 'docs_mismatch'")
	s.report("still wrong", "docs typo", noon.Add(90*time.Minute), "status = 'open'")
	s.report("ten seconds", "slow search", noon.Add(2*time.Hour), "score = 0.5")
	s.untriaged("wrong total", noon.Add(24*time.Hour))
	return s
}

// walk follows the cursors of a list, one row to a page.
func walk[T any](t *testing.T, search string, list func(query.Filter) (query.Page[T], error), title func(T) string) []string {
	t.Helper()
	values, err := url.ParseQuery(search + "&limit=1")
	require.NoError(t, err)
	f, err := query.ParseFilter(values, noon)
	require.NoError(t, err)
	var titles []string
	for {
		page, err := list(f)
		require.NoError(t, err, search)
		for _, row := range page.Data {
			titles = append(titles, title(row))
		}
		if page.NextCursor == nil {
			return titles
		}
		f.Cursor = *page.NextCursor
	}
}

func (s *shelf) reports(p auth.Principal, search string) []string {
	return walk(s.t, search, func(f query.Filter) (query.Page[query.Report], error) { return s.Reports(s.t.Context(), p, f) },
		func(r query.Report) string { return r.Title })
}

func (s *shelf) problems(p auth.Principal, search string) []string {
	return walk(s.t, search, func(f query.Filter) (query.Page[query.Problem], error) { return s.Problems(s.t.Context(), p, f) },
		func(p query.Problem) string { return p.Title })
}

func TestReportFilters(t *testing.T) {
	s := stocked(t)
	for search, want := range map[string][]string{
		"":                                     {"wrong total", "ten seconds", "still wrong", "wrong field", "spam", "card declined"},
		"workspace=Beta":                       {"ten seconds"},
		"status=OPEN&workspace=acme":           {"wrong total", "still wrong", "card declined"},
		"status=resolved,reviewed":             {"wrong field", "spam"},
		"critical=yes":                         {"card declined"},
		"category=docs-mismatch":               {"wrong field"},
		"agent=acme/coder":                     {"card declined"},
		"agent=v/p":                            {"wrong total"},
		"operation=post+/pay":                  {"card declined"},
		"source=192.0.2.66":                    {"spam"},
		"held=1":                               {"ten seconds"},
		"snoozed=true&storm=bul_1":             {"ten seconds"},
		"held=false&critical=false&q=WRONG":    {"wrong total", "still wrong", "wrong field"},
		"q=field,+wrong!":                      {"wrong field"},
		"q=%25":                                nil,
		"q='%3B--":                             nil,
		"from=2026-03-31+13:00&to=2026-03-31":  {"ten seconds", "still wrong", "wrong field"},
		"to=2026-03-31T14:01:00+02:00":         {"spam", "card declined"},
		"problem=" + s.ids["docs typo"]:        {"still wrong", "wrong field"},
		"q=" + domain.ReceiptID(s.ids["spam"]): {"spam"},
	} {
		require.Equal(t, want, s.reports(admin, search), search)
	}
}

func TestProblemFilters(t *testing.T) {
	s := stocked(t)
	for search, want := range map[string][]string{
		"":                        {"payments fail", "slow search", "docs typo"},
		"sort=newest":             {"slow search", "docs typo", "payments fail"},
		"status=unresolved":       {"payments fail", "slow search"},
		"resolution=merged":       {"duplicate"},
		"latent=true":             {"failed calls"},
		"critical=true":           {"payments fail"},
		"agent=acme/coder":        {"payments fail"},
		"held=true":               {"slow search"},
		"q=PAYMENT":               {"payments fail"},
		"q=declined":              {"payments fail"},
		"q=%25":                   nil,
		"q=" + s.ids["spam"]:      {"payments fail"},
		"q=" + s.ids["duplicate"]: {"duplicate"},
		"from=2026-03-31T13:30Z":  {"payments fail", "slow search"},
		// The payments problem spans this window, but was not reported in it.
		"from=2026-03-31T12:30Z&to=2026-03-31T13:30Z": {"docs typo"},
	} {
		require.Equal(t, want, s.problems(admin, search), search)
	}
}

func TestCommonWordsAndStatusesAreFoundLikeRareOnes(t *testing.T) {
	s := stocked(t)
	s.exec(`INSERT INTO reports (id, workspace, origin, source, via, received_at, body, triaged_at, problem_id, title)
		SELECT 'fb_' || lpad(n::text, 30, '0'), 'acme', 'acme', 'ip:192.0.2.1', 'http', now(), '{}', now(), $1, 'wrong again'
		FROM generate_series(1, 4000) n`, s.ids["docs typo"])
	s.exec("INSERT INTO report_words SELECT id, workspace, to_tsvector('simple', title) FROM reports WHERE title = 'wrong again'")
	page, err := s.Reports(t.Context(), admin, query.Filter{Q: "wrong", Status: []domain.Status{domain.StatusResolved}, Limit: 2})
	require.NoError(t, err)
	require.Equal(t, []string{"wrong field", "wrong again"}, []string{page.Data[0].Title, page.Data[1].Title})

	// The first pages come from the latest reports, and the last from a search of the problems.
	filter, seen := query.Filter{Status: []domain.Status{domain.StatusResolved}, Limit: query.MaxLimit}, map[string]bool{}
	for more := true; more; {
		page, err := s.Reports(t.Context(), admin, filter)
		require.NoError(t, err)
		for _, report := range page.Data {
			require.False(t, seen[report.ID])
			seen[report.ID] = true
		}
		if more = page.NextCursor != nil; more {
			filter.Cursor = *page.NextCursor
		}
	}
	require.Len(t, seen, 4000+2)
}

func TestAViewerSeesOnlyTheirWorkspace(t *testing.T) {
	s := stocked(t)
	beta := auth.Grant("bea", "beta", domain.RoleViewer)
	require.Equal(t, []string{"ten seconds"}, s.reports(beta, ""))
	require.Empty(t, s.problems(beta, "q="+s.ids["payments fail"]))
	_, err := s.Problems(t.Context(), beta, query.Filter{Workspace: "acme"})
	require.Equal(t, refusal.CodeNotFound, refusal.As(err).Code)
	_, err = s.Reports(t.Context(), auth.Principal{}, query.Filter{})
	require.Equal(t, refusal.CodeForbidden, refusal.As(err).Code)

	status, err := s.Status(t.Context(), beta, "")
	require.NoError(t, err)
	require.Equal(t, query.Status{Model: "missing", DeliveriesHeld: 2, Pauses: []query.Pause{}, LanguageModel: []query.ModelUsage{}}, status)
	status, err = s.Status(t.Context(), admin, "")
	require.NoError(t, err)
	require.EqualValues(t, 1, status.Backlog)
}

func TestAReportsTimelineSaysWhyItDidNotAlert(t *testing.T) {
	s := stocked(t)
	require.NoError(t, s.db.AddEvent(t.Context(), store.AddEventParams{
		Workspace: "acme", ProblemID: s.ids["docs typo"], At: noon.Add(3 * time.Hour), Kind: domain.EventResolved, Actor: "ann",
	}))
	report, err := s.Report(t.Context(), admin, s.ids["wrong field"])
	require.NoError(t, err)
	require.Len(t, report.Timeline, 3)
	require.Contains(t, report.Timeline[1].Detail, "Not critical")
	require.Equal(t, "ann", report.Timeline[2].Actor)

	report, err = s.Report(t.Context(), admin, s.ids["wrong total"])
	require.NoError(t, err)
	require.Equal(t, "wrong total", report.Title)
	require.Nil(t, report.Score)
	problem, err := s.Problem(t.Context(), admin, s.ids["payments fail"])
	require.NoError(t, err)
	require.Equal(t, "verified", problem.CriticalBasis)
	problem, err = s.Problem(t.Context(), admin, s.ids["slow search"])
	require.NoError(t, err)
	require.Len(t, problem.Deliveries, 2)
}

func TestBadFiltersNameTheirParameter(t *testing.T) {
	for search, name := range map[string]string{
		"status=closed": "status", "critical=maybe": "critical", "from=soon": "from", "limit=0": "limit",
		"q=%00": "q", "agent=%ff": "agent", "source=nobody": "source", "from=today&to=yesterday": "from",
	} {
		values, err := url.ParseQuery(search)
		require.NoError(t, err)
		_, err = query.ParseFilter(values, noon)
		require.Regexp(t, "^"+name, refusal.As(err).Message)
	}
}
