-- A list of workspaces that holds '*' means all of them.

-- name: SuggestionsOf :many
SELECT p.id AS problem_id, p.title, p.status, p.report_count, p.best_id AS best_report_id, s.score, s.reason
FROM suggestions s
JOIN problems p ON p.id = CASE WHEN s.problem_id = @id THEN s.other_id ELSE s.problem_id END
WHERE (s.problem_id = @id OR s.other_id = @id) AND NOT s.dismissed
  AND p.workspace = @workspace AND p.resolution NOT IN ('merged', 'rejected')
ORDER BY s.score DESC, p.id LIMIT 10;

-- name: DeliveriesShownWith :many
SELECT * FROM deliveries WHERE subject_id = $1 ORDER BY destination DESC;

-- name: TimelineOfProblem :many
SELECT * FROM events WHERE problem_id = @problem_id ORDER BY id DESC LIMIT @max_rows;

-- name: TimelineOfReport :many
-- A report's own events, and those of its problem that are not about another report.
SELECT * FROM events WHERE id IN (
    (SELECT e.id FROM events e WHERE e.report_id = @report_id AND e.report_id <> '' ORDER BY e.id DESC LIMIT @max_rows)
    UNION ALL
    (SELECT e.id FROM events e
     WHERE e.problem_id = (SELECT survivor_of(r.problem_id) FROM reports r WHERE r.id = @report_id) AND e.report_id = ''
     ORDER BY e.id DESC LIMIT @max_rows)
) ORDER BY id DESC;

-- name: ListAudit :many
SELECT * FROM events
WHERE actor <> '' AND ('*' = ANY (@workspaces::text[]) OR workspace = ANY (@workspaces::text[])) AND id < @before
ORDER BY id DESC LIMIT @max_rows;

-- name: StatusCounts :one
-- One statement, so that work passing from triage to publishing is counted on one side or the other.
SELECT o.backlog, o.oldest_seconds, (o.jobs_parked + w.parked)::bigint AS jobs_parked,
    (d.pending + w.unplanned)::bigint AS pending, d.failed, d.held
FROM (
    SELECT count(*) FILTER (WHERE job IN ('triage', 'observe')) AS backlog,
           coalesce(round(extract(epoch FROM clock_timestamp() - min(created_at) FILTER (WHERE job IN ('triage', 'observe'))), 3), 0)::float8 AS oldest_seconds,
           count(*) FILTER (WHERE failures >= @parked_after::integer) AS jobs_parked
    FROM outbox WHERE '*' = ANY (@workspaces::text[]) OR outbox.workspace = ANY (@workspaces::text[])
) o, (
    SELECT count(*) FILTER (WHERE state IN ('pending', 'paused')) AS pending,
           count(*) FILTER (WHERE state = 'parked') AS failed,
           count(*) FILTER (WHERE state = 'held') AS held
    FROM deliveries
    WHERE state IN ('pending', 'paused', 'parked', 'held')
      AND ('*' = ANY (@workspaces::text[]) OR deliveries.workspace = ANY (@workspaces::text[]))
) d, (
    SELECT count(*) FILTER (WHERE k.failures >= @parked_after::integer) AS parked,
           count(*) FILTER (WHERE k.leased OR k.signal_at <= now()) AS unplanned
    FROM wakeups k
    WHERE (k.leased OR k.signal_at IS NOT NULL OR k.failures > 0)
      AND ('*' = ANY (@workspaces::text[]) OR k.workspace = ANY (@workspaces::text[]))
) w;

-- name: ListPauses :many
SELECT * FROM pauses
WHERE '*' = ANY (@workspaces::text[]) OR workspace = ANY (@workspaces::text[]) OR workspace = '*' ORDER BY workspace;

-- name: ListParkedDeliveries :many
SELECT * FROM deliveries
WHERE state = 'parked' AND ('*' = ANY (@workspaces::text[]) OR workspace = ANY (@workspaces::text[]))
ORDER BY subject_id DESC, destination LIMIT @max_rows;

-- name: ListParkedJobs :many
SELECT o.id, o.workspace, o.job, o.subject_id, o.created_at, o.failures, o.error FROM outbox o
WHERE o.failures >= @parked_after AND ('*' = ANY (@workspaces::text[]) OR o.workspace = ANY (@workspaces::text[]))
UNION ALL
SELECT 0, w.workspace, 'publish', w.subject_id, coalesce(p.last_seen, now()), w.failures, w.error
FROM wakeups w LEFT JOIN problems p ON p.id = w.subject_id
WHERE w.failures >= @parked_after AND w.failures > 0 AND ('*' = ANY (@workspaces::text[]) OR w.workspace = ANY (@workspaces::text[]))
ORDER BY 1, 4 LIMIT @max_rows;

-- name: ListReleases :many
SELECT * FROM releases
WHERE ('*' = ANY (@workspaces::text[]) OR workspace = ANY (@workspaces::text[])) AND id < @before
  AND released_at >= @since AND released_at <= coalesce(sqlc.narg(until)::timestamptz, 'infinity')
ORDER BY id DESC LIMIT @max_rows;

-- name: ListBlocks :many
SELECT * FROM blocked_sources
WHERE '*' = ANY (@workspaces::text[]) OR workspace = ANY (@workspaces::text[]) OR workspace = '*'
ORDER BY blocked_at DESC;

-- name: ProblemsOutside :many
SELECT id FROM problems
WHERE id = ANY (@ids::text[]) AND NOT ('*' = ANY (@workspaces::text[]) OR workspace = ANY (@workspaces::text[]));

-- name: CountFailedCalls :one
SELECT count(*) FROM observations WHERE problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) AND via = 'gateway';
