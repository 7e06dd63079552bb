-- name: Enqueue :one
-- Adds a command for a report's workflow, and notifies the outbox topic.
WITH entry AS (
    INSERT INTO outbox (workspace, job, subject_id, payload, priority) VALUES ($1, $2, $3, $4, $5) RETURNING id
)
SELECT id FROM entry, pg_notify('earshot', 'outbox');

-- name: ClaimOutbox :many
-- Takes the next entries by priority, and within one round robin across workspaces. The lease lapses by itself, so
-- an entry whose workflow was lost or is stuck is dispatched again. That counts as a failure, and doubles the lease.
WITH RECURSIVE workspaces AS (
    SELECT min(o.workspace) AS name FROM outbox o WHERE (o.job = 'observe') = @observations::boolean
    UNION ALL
    SELECT (SELECT min(o.workspace) FROM outbox o WHERE (o.job = 'observe') = @observations::boolean AND o.workspace > w.name)
    FROM workspaces w WHERE w.name IS NOT NULL
), heads AS (
    SELECT head.id, head.priority, head.sort_key, row_number() OVER (PARTITION BY w.name, head.priority ORDER BY head.sort_key) AS place
    FROM workspaces w, LATERAL (
        SELECT o.id, o.priority, o.sort_key FROM outbox o
        WHERE (o.job = 'observe') = @observations::boolean AND o.workspace = w.name AND o.ready_at <= now()
        ORDER BY o.priority, o.sort_key LIMIT @most FOR UPDATE SKIP LOCKED
    ) AS head
)
UPDATE outbox SET leased = true, failures = failures + leased::integer,
    error = CASE WHEN leased THEN 'its workflow did not finish in time' ELSE error END,
    ready_at = now() + sqlc.arg(lease)::interval * power(2, leased::integer * LEAST(failures + 1, 8))
WHERE outbox.id = ANY (ARRAY(SELECT heads.id FROM heads ORDER BY heads.priority, heads.place, heads.sort_key LIMIT @most))
RETURNING outbox.id, outbox.job, outbox.subject_id, outbox.workspace, outbox.failures;

-- name: ExtendOutboxLease :exec
UPDATE outbox SET ready_at = ready_at + @longer::interval WHERE subject_id = @subject_id AND leased;

-- name: ReleaseOutbox :exec
UPDATE outbox SET leased = false, ready_at = '-infinity' WHERE id = ANY (@ids::bigint[]);

-- name: FailOutbox :exec
-- From the fifth failure on, the entry is parked: shown to operators, and tried only hourly.
UPDATE outbox SET leased = false, failures = failures + 1, error = @error,
    ready_at = now() + CASE WHEN failures >= 4 THEN interval '1 hour' ELSE (failures + 1) * interval '1 second' END
WHERE subject_id = @subject_id;

-- name: WakeOverdueReports :execrows
-- A request whose timer did not fire has lost its workflow, as on a new Temporal.
INSERT INTO outbox (workspace, job, subject_id, priority)
SELECT workspace_of(r.problem_id, r.workspace), 'wake', r.id, 2 FROM reports r
WHERE r.evidence_due_at < now() - @grace::interval AND NOT EXISTS (SELECT FROM outbox o WHERE o.subject_id = r.id OFFSET 0)
LIMIT 500;
