-- name: CriticalReporters :one
-- Who has called a problem critical, among the sources seen since a time, and whether it has alerted since.
WITH callers AS NOT MATERIALIZED (
    SELECT s.party, s.source FROM problem_sources s
    WHERE s.problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) AND s.critical AND s.last_seen > @since
)
SELECT (SELECT count(*) FROM (SELECT DISTINCT party FROM callers LIMIT @enough) AS parties) AS sources,
       EXISTS (SELECT FROM callers WHERE starts_with(source, 'token:')) AS token,
       EXISTS (
           SELECT FROM events e WHERE e.problem_id = @problem_id AND e.kind = 'critical' AND e.announce AND e.at > @since
       ) AS alerted;

-- name: HasOutageSince :one
SELECT EXISTS (
    SELECT FROM reports
    WHERE problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) AND id >= @first_id AND criticality = 2 AND rejected_at IS NULL
);

-- name: LastCommand :one
SELECT coalesce(max(id), 0)::bigint FROM events WHERE problem_id = $1 AND actor <> '';

-- name: LastSender :one
-- The source that last sent a problem anything: a report, an observation or evidence.
SELECT sender::text FROM (
    (SELECT s.source AS sender, s.last_seen AS at FROM problem_sources s
     WHERE s.problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) ORDER BY s.last_seen DESC LIMIT 1)
    UNION ALL
    (SELECT r.source, e.at FROM events e JOIN reports r ON r.id = e.report_id
     WHERE e.problem_id = @problem_id AND e.kind = 'evidence_attached' ORDER BY e.id DESC LIMIT 1)
) AS latest ORDER BY at DESC LIMIT 1;
