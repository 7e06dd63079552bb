-- name: ListNotes :many
-- The latest notes on a problem and on those that were merged into it, newest first.
SELECT * FROM events WHERE problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) AND kind = 'noted'
ORDER BY id DESC LIMIT @most::integer;

-- name: ListStrongestReports :many
-- The highest scores among a problem's best, earliest and latest reports, so that the cost does not grow with it.
-- Title, score and size tell mere repeats apart without reading their bodies.
WITH sampled AS (
    SELECT r.id, r.title, r.score, pg_column_size(r.body) AS size FROM reports r
    WHERE r.rejected_at IS NULL AND r.id = ANY ((SELECT first_reports_of(@problem_id, 250) || @best_id::text || ARRAY(
        SELECT latest.id FROM unnest(parts_of(@problem_id)) AS part (id), LATERAL (
            SELECT l.id FROM reports l WHERE l.problem_id = part.id AND l.rejected_at IS NULL ORDER BY l.id DESC LIMIT 250
        ) latest ORDER BY latest.id DESC LIMIT 250))::text[])
), chosen AS (
    SELECT min(s.id) AS id, s.score FROM sampled s GROUP BY s.title, s.score, s.size ORDER BY 2 DESC, 1 LIMIT 16
)
SELECT r.body FROM chosen JOIN reports r ON r.id = chosen.id ORDER BY chosen.score DESC, r.id;

-- name: ListNamedSources :many
-- Some of a problem's customers and tokens. Each is a range of the primary key that holds no other kind of source.
SELECT DISTINCT named.source FROM unnest(parts_of(@problem_id)) AS part (id), LATERAL (
    (SELECT c.source FROM problem_sources c WHERE c.problem_id = part.id AND c.party > 'cu' AND c.party < 'cv' ORDER BY c.party LIMIT @most::integer)
    UNION ALL
    (SELECT t.source FROM problem_sources t WHERE t.problem_id = part.id AND t.party > 't' ORDER BY t.party LIMIT @most::integer)
) named ORDER BY 1 LIMIT 2 * @most::integer;

-- name: SetIssueSync :exec
UPDATE deliveries SET issue_sync = $2 WHERE subject_id = $1 AND destination = 'github';
