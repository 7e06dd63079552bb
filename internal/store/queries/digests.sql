-- name: OpenDigest :one
-- Starts a digest, or renews the one under way.
WITH digest AS (
    INSERT INTO digests AS b (id, workspace, kind, key, route, text, created_at, last_at)
    VALUES (@id, @workspace, @kind, @key, @route, @text, @at, @at)
    ON CONFLICT (workspace, kind, key) WHERE ended_at IS NULL DO UPDATE SET last_at = excluded.last_at
    RETURNING b.id
), queued AS (
    INSERT INTO wakeups (subject_id, workspace, signal_at, urgent)
    SELECT digest.id, @workspace, 'epoch', true FROM digest WHERE digest.id = @id
)
SELECT id FROM digest;

-- name: GetDigest :one
SELECT * FROM digests WHERE id = $1;

-- name: LockDigest :one
SELECT * FROM digests WHERE id = $1 FOR UPDATE;

-- name: EndDigest :exec
-- A storm's problems wait for the end that they expected. It comes sooner if storm_quiet has been shortened.
WITH released AS (
    UPDATE wakeups w SET counts_from = CASE WHEN w.counts_from > now() THEN now() ELSE w.counts_from END,
        signal_at = CASE WHEN w.signal_at > now() THEN now() ELSE w.signal_at END
    FROM deliveries d
    WHERE d.storm_id = $1 AND d.storm_id <> '' AND w.subject_id = d.subject_id AND GREATEST(w.counts_from, w.signal_at) > now()
)
UPDATE digests SET ended_at = $2 WHERE digests.id = $1;

-- name: ListStormProblems :many
SELECT p.id, p.title, p.criticality, p.report_count, p.route, count(*) OVER () AS total
FROM deliveries d JOIN problems p ON p.id = d.subject_id
WHERE d.storm_id = @storm_id AND d.storm_id <> '' AND p.workspace = @workspace
ORDER BY p.criticality DESC, p.source_count DESC, p.id LIMIT @most;

-- name: ListSummaryProblems :many
-- One section of a morning summary: the new, the held, or those that wait for an operator.
SELECT p.id, p.title, p.criticality, p.report_count, p.route, count(*) OVER () AS total
FROM problems p
WHERE p.workspace = @workspace AND p.status <> 'resolved' AND p.snooze IS NULL AND NOT p.latent AND CASE @section::text
    WHEN 'new' THEN p.first_seen >= @since
    WHEN 'held' THEN p.id IN (SELECT d.subject_id FROM deliveries d WHERE d.state = 'held' AND d.workspace = @workspace)
    ELSE p.status = 'open' AND p.first_seen < @since
END
ORDER BY p.rank DESC LIMIT @most;

-- name: HasSettledProblems :one
-- A summary waits for something older than the alerts that people have only just seen.
SELECT EXISTS (SELECT FROM problems WHERE workspace = $1 AND first_seen < @before AND status <> 'resolved' AND NOT latent);

-- name: ListParkedCauses :many
SELECT workspace, destination, min(reason)::text AS reason FROM deliveries
WHERE state = 'parked' AND failures >= 2 AND starts_with(subject_id, 'prb_') GROUP BY workspace, destination;

-- name: OutboxTrouble :one
-- Every sweep asks, so it reads only the oldest entry and the parked ones, however long the backlog.
SELECT
    coalesce((SELECT o.created_at < @late_before FROM outbox o WHERE o.failures < 5 ORDER BY o.id LIMIT 1), false)::boolean AS late,
    (EXISTS (SELECT FROM outbox o WHERE o.failures >= 5) OR EXISTS (SELECT FROM wakeups w WHERE w.failures >= 5))::boolean AS parked;
