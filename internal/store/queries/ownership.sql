-- name: ListNotes :many
-- The latest notes on a problem, newest first.
SELECT * FROM events WHERE problem_id = $1 AND kind = 'noted' ORDER BY id DESC LIMIT $2;

-- name: ListRequestIDs :many
-- The request ids of a problem's latest reports that have any.
SELECT request_ids FROM reports
WHERE problem_id = $1 AND request_ids IS NOT NULL AND rejected_at IS NULL ORDER BY id DESC LIMIT $2;

-- name: ListStrongestReports :many
-- The highest scores among a problem's best, earliest and latest reports, so that the cost does not grow with it.
-- Title, score and size tell mere repeats apart without reading their bodies.
WITH counted AS NOT MATERIALIZED (
    SELECT r.id, r.title, r.score, pg_column_size(r.body) AS size FROM reports r
    WHERE r.problem_id = @problem_id AND r.rejected_at IS NULL
), sampled AS (
    (SELECT * FROM counted ORDER BY id LIMIT 250)
    UNION ALL (SELECT * FROM counted ORDER BY id DESC LIMIT 250)
    UNION ALL (SELECT * FROM counted WHERE counted.id = @best_id::text)
), chosen AS (
    SELECT min(s.id) AS id, s.score FROM sampled s GROUP BY s.title, s.score, s.size ORDER BY 2 DESC, 1 LIMIT 16
)
SELECT r.body FROM chosen JOIN reports r ON r.id = chosen.id ORDER BY chosen.score DESC, r.id;

-- name: ListNamedSources :many
-- Some of a problem's customers and tokens. Addresses sort between the two, and each range is read from the primary key.
(SELECT c.source FROM problem_sources c WHERE c.problem_id = @problem_id AND c.party < 'd' ORDER BY c.party LIMIT @most::integer)
UNION ALL
(SELECT t.source FROM problem_sources t WHERE t.problem_id = @problem_id AND t.party > 't' ORDER BY t.party LIMIT @most::integer);

-- name: SetIssueSync :exec
UPDATE deliveries SET issue_sync = $2 WHERE subject_id = $1 AND destination = 'github';
