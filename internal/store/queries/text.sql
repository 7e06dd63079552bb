-- name: FreezeProblemText :exec
UPDATE problems SET text_fixed = true, shown_id = best_id WHERE id = $1 AND NOT text_fixed;

-- name: CountsInProblem :one
SELECT EXISTS (SELECT FROM reports WHERE id = @id AND survivor_of(problem_id) = @problem_id::text AND rejected_at IS NULL);

-- name: ListFurtherReports :many
-- The reports that may add to a problem's account: its best, its first critical one if that is wanted, and then some
-- of its earliest. Title, score and size tell mere repeats apart without reading their bodies.
WITH earliest AS (
    SELECT r.id, r.title, r.score, pg_column_size(r.body) AS size FROM reports r
    WHERE r.id = ANY ((SELECT first_reports_of(@problem_id, 100))::text[])
), chosen AS (
    SELECT b.id, 0 AS place FROM reports b WHERE b.id = @best_id
    UNION ALL (
        SELECT critical.id, 0 FROM unnest((SELECT parts_of(@problem_id))) AS part (id), LATERAL (
            SELECT r.id FROM reports r
            WHERE (SELECT @want_critical::boolean) AND r.problem_id = part.id AND r.criticality > 0 AND r.rejected_at IS NULL
            ORDER BY r.id LIMIT 1
        ) critical ORDER BY 1 LIMIT 1
    )
    UNION ALL (SELECT min(e.id), 1 FROM earliest e GROUP BY e.title, e.score, e.size ORDER BY 1 LIMIT 8)
)
SELECT r.body FROM reports r JOIN (SELECT id, min(place) AS place FROM chosen GROUP BY id) c ON c.id = r.id
WHERE r.id <> @shown_id ORDER BY c.place, r.id;

-- name: ListAttachedReports :many
-- The reports of a problem that gained evidence after they were filed: those that answered a request, then the latest.
-- What a report had attached by answered_at was asked for.
SELECT r.id, r.body, e.answered_at FROM (
    SELECT report_id, coalesce(max(at) FILTER (WHERE announce), 'epoch')::timestamptz AS answered_at FROM events
    WHERE events.problem_id = @problem_id AND kind = 'evidence_attached'
    GROUP BY report_id ORDER BY report_id = @shown_id DESC, 2 DESC, max(events.id) DESC LIMIT 4
) e JOIN reports r ON r.id = e.report_id
WHERE survivor_of(r.problem_id) = @problem_id AND r.rejected_at IS NULL
ORDER BY r.id;
