-- name: Wake :exec
-- Has the subjects' workflows signalled. Notify the deliveries topic in the same transaction. The time is one that
-- no step of the clock can put in the future.
INSERT INTO wakeups AS w (subject_id, workspace, signal_at, urgent)
SELECT s.id, s.workspace, 'epoch', @urgent::boolean FROM (
    SELECT p.id, p.workspace FROM problems p WHERE p.id = ANY (@subject_ids::text[])
    UNION ALL SELECT d.id, d.workspace FROM digests d WHERE d.id = ANY (@subject_ids::text[])
) s ORDER BY s.id
ON CONFLICT (subject_id) DO UPDATE SET workspace = excluded.workspace, signal_at = 'epoch', urgent = w.urgent OR excluded.urgent;

-- name: WakeForCounts :exec
-- Signals only the workflows that wait to hear of duplicates or of new sources, and each of them once.
UPDATE wakeups SET counts_from = NULL, sources_from = NULL, signal_at = LEAST(signal_at, counts_from,
    CASE WHEN subject_id = ANY (@with_source_news::text[]) THEN sources_from END)
WHERE subject_id = ANY (@subject_ids::text[])
  AND (counts_from IS NOT NULL OR sources_from <= now() AND subject_id = ANY (@with_source_news::text[]));

-- name: ClaimWakeups :many
-- The lease lapses by itself. If the workflow has not planned by then, that counts as a failure and doubles the lease.
WITH due AS (
    SELECT d.subject_id, (d.leased AND d.overdue_at <= now()) AS lapsed, (d.overdue_at IS NOT NULL)::boolean AS waiting
    FROM wakeups d
    WHERE LEAST(d.signal_at, d.overdue_at) <= now()
    ORDER BY d.urgent DESC, LEAST(d.signal_at, d.overdue_at), d.subject_id LIMIT @most FOR UPDATE SKIP LOCKED
)
UPDATE wakeups w SET signal_at = NULL, leased = true, failures = w.failures + due.lapsed::integer,
    error = CASE WHEN due.lapsed THEN 'its workflow did not answer in time' ELSE w.error END,
    overdue_at = CASE WHEN w.leased AND NOT due.lapsed THEN w.overdue_at
        ELSE now() + sqlc.arg(lease)::interval * power(2, due.lapsed::integer * LEAST(w.failures + 1, 8)) END
FROM due WHERE w.subject_id = due.subject_id
RETURNING w.subject_id, w.workspace, w.failures, due.waiting;

-- name: ReleaseWakeup :exec
UPDATE wakeups SET leased = false, signal_at = 'epoch' WHERE subject_id = $1;

-- name: SaveWakeup :exec
-- Answers every signal so far, since the caller has just planned under the subject's lock.
INSERT INTO wakeups (subject_id, workspace, overdue_at, counts_from, sources_from) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (subject_id) DO UPDATE SET
    signal_at = NULL, urgent = false, leased = false, failures = 0, error = '',
    overdue_at = excluded.overdue_at, counts_from = excluded.counts_from, sources_from = excluded.sources_from;

-- name: FailWakeup :exec
-- From the fifth failure on, it is parked: shown to operators, and tried only hourly or when its subject changes.
UPDATE wakeups SET leased = false, failures = failures + 1, error = @error,
    overdue_at = now() + CASE WHEN failures >= 4 THEN interval '1 hour' ELSE (failures + 1) * interval '1 second' END
WHERE subject_id = @subject_id;

-- name: ForgetSubject :exec
WITH delivered AS (DELETE FROM deliveries d WHERE d.subject_id = $1)
DELETE FROM wakeups w WHERE w.subject_id = $1;

-- name: DropPreviewRefreshes :exec
-- So that going live publishes a problem only when it next changes.
UPDATE wakeups w SET counts_from = now(), signal_at = CASE WHEN w.signal_at <= now() THEN w.signal_at END
WHERE (w.signal_at > now() OR w.counts_from > now())
  AND EXISTS (SELECT FROM deliveries d WHERE d.subject_id = w.subject_id AND d.state = 'preview');
