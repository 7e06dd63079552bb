package query_test

import (
	"context"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
	"earshot/internal/store"
	"earshot/internal/store/pgtest"
)

// million fills 90 days, up to noon, with 1,000,000 reports in 50,000 problems. All but the latest
// problems are resolved, and a few rare values are planted among the oldest rows.
const million = `
CREATE FUNCTION pg_temp.id(prefix text, at timestamptz) RETURNS text LANGUAGE plpgsql AS $$
DECLARE ms bigint := extract(epoch FROM at) * 1000;
BEGIN
    FOR i IN REVERSE 8..0 LOOP prefix := prefix || substr('0123456789abcdefghjkmnpqrstvwxyz', ((ms >> 5 * i) & 31)::int + 1, 1); END LOOP;
    RETURN prefix || '00000000';
END $$;
CREATE TEMP TABLE seed AS SELECT n, at, pg_temp.id('prb_', at) AS id, pg_temp.id('fb_', at) AS reports
FROM generate_series(1, 50000) n, LATERAL (SELECT timestamptz '2026-03-31 12:00Z' - (50000 - n) * interval '155 s' AS at) t;

INSERT INTO problems (id, workspace, origin, status, resolution, snooze, title, category, operation, criticality, report_count, agents,
                      first_seen, last_seen, spread_at, rank, route, first_report_id)
SELECT id, w, w, CASE WHEN n > 45000 THEN 'open' WHEN n < 10 THEN 'reviewed' ELSE 'resolved' END, CASE WHEN n BETWEEN 10 AND 45000 THEN 'fixed' ELSE '' END,
       CASE WHEN n < 4 THEN '{"until_spike": true}'::jsonb END, 'Creating thing' || n || ' returns an unexpected error for the currency field',
       CASE WHEN n = 5 THEN 'friction' ELSE 'bug' END, 'POST /v1/things' || n % 500, (n % 50 = 0)::int, 20,
       ARRAY['vendor/agent' || CASE WHEN n = 5 THEN 'rare' ELSE (n % 7)::text END], at, at + n % 100 * interval '1 hour', at, n / 1000.0 + n % 17,
       '{"reason": "No route matched, so the workspace defaults apply.", "channel": "C0ALERTS", "repo": "acme/api"}', reports || '10'
FROM seed, LATERAL (SELECT CASE WHEN n % 1000 = 1 THEN 'beta' ELSE 'acme' END AS w) t;
INSERT INTO deliveries (subject_id, destination, workspace, state)
SELECT id, d, workspace, CASE WHEN snooze IS NULL THEN 'sent' ELSE 'held' END FROM problems, unnest('{slack,github}'::text[]) d;
INSERT INTO problem_hours SELECT id, date_trunc('hour', first_seen) + h * (last_seen - first_seen) / 4, workspace, 4, 0
FROM problems, generate_series(0, 4) h ON CONFLICT DO NOTHING;
INSERT INTO reports (id, workspace, origin, source, via, received_at, body, triaged_at, problem_id, title, agent, category, operation, criticality)
SELECT s.reports || i, workspace, origin, 'customer:' || (s.n * i) % 5000, 'http', at, jsonb_build_object('title', title, 'summary', repeat(title, 4)),
       at, p.id, title, agents[1], category, operation, criticality
FROM seed s JOIN problems p ON p.id = s.id, generate_series(10, 29) i ORDER BY 1;
INSERT INTO problem_sources SELECT DISTINCT problem_id, source, source, workspace, true, false, received_at FROM reports;
INSERT INTO report_words SELECT id, workspace, strip(to_tsvector('simple', title)) FROM reports;`

// moved makes one problem of the latest 100,000 reports, and hands it to beta with 1,000 small ones.
const moved = `
UPDATE reports SET problem_id = (SELECT max(id) FROM problems) WHERE received_at > timestamptz '2026-03-31 12:00Z' - 5000 * interval '155 s';
UPDATE problems SET workspace = 'beta' WHERE id = (SELECT max(id) FROM problems) OR title LIKE '%thing%25 %' OR title LIKE '%thing%75 %';`

// BenchmarkLists times one page of each kind of list.
func BenchmarkLists(b *testing.B) {
	db, err := store.Open(b.Context(), pgtest.URL(b))
	require.NoError(b, err)
	b.Cleanup(db.Close)
	for _, sql := range []string{million, "VACUUM ANALYZE"} {
		_, err = db.Pool.Exec(b.Context(), sql)
		require.NoError(b, err)
	}
	benchmarkLists(b, query.New(db, config.NewLive(config.Default())))
	b.Run("after hand-overs", func(b *testing.B) {
		for _, sql := range []string{moved, "VACUUM ANALYZE"} {
			_, err = db.Pool.Exec(b.Context(), sql)
			require.NoError(b, err)
		}
		benchmarkLists(b, query.New(db, config.NewLive(config.Default())))
	})
}

func benchmarkLists(b *testing.B, s *query.Service) {
	lists := map[string]func(context.Context, query.Filter) error{
		"reports":  func(ctx context.Context, f query.Filter) error { _, err := s.Reports(ctx, admin, f); return err },
		"problems": func(ctx context.Context, f query.Filter) error { _, err := s.Problems(ctx, admin, f); return err },
	}
	for _, search := range []string{
		"", "workspace=beta", "workspace=acme", "workspace=beta&q=currency", "workspace=beta&q=absent", "workspace=beta&category=friction",
		"workspace=beta&status=resolved", "status=open", "status=reviewed", "status=resolved", "critical=true", "critical=true&status=open&workspace=acme",
		"category=friction", "agent=vendor/agentrare", "agent=nobody", "operation=POST+/v1/things7", "source=customer:17",
		"held=true", "snoozed=true", "q=currency", "q=thing5", "q=absent", "q=currency+absent", "q=currency&status=open",
		"from=40d&to=39d", "from=80d&to=10d", "held=false", "from=40d&to=39d&status=open", "status=open&agent=vendor/agentrare", "sort=newest",
		"problem=" + domain.FirstID(domain.ProblemPrefix, noon) + "00000000",
	} {
		values, err := url.ParseQuery(search)
		require.NoError(b, err)
		f, err := query.ParseFilter(values, noon.Add(time.Minute))
		require.NoError(b, err)
		for name, list := range lists {
			b.Run(name+"?"+search, func(b *testing.B) {
				for b.Loop() {
					require.NoError(b, list(b.Context(), f))
				}
			})
		}
	}
}
