-- name: InsertSpans :many
-- Takes a JSON array of rows, and returns those that were not stored before.
INSERT INTO calls (workspace, deployment, caller, agent, tool, method, path, outcome, status_code, latency_ms, unverified,
    no_credential, request_id, trace_id, error_code, span_id, at)
SELECT c.workspace, c.deployment, c.caller, '', c.tool, c.method, coalesce(c.path, ''), c.outcome, c.status_code, c.latency_ms,
    false, coalesce(c.no_credential, false), coalesce(c.request_id, ''), c.trace_id, coalesce(c.error_code, ''), c.span_id, c.at
FROM jsonb_populate_recordset(NULL::calls, @calls::jsonb) AS c
ON CONFLICT DO NOTHING
RETURNING *;

-- name: AddCallTotals :exec
-- Takes a JSON array of rows. Their order keeps two processes from deadlocking.
INSERT INTO call_hours AS h (hour, workspace, deployment, tool, calls, failures, latency_ms)
SELECT t.hour, t.workspace, t.deployment, t.tool, t.calls, t.failures, t.latency_ms
FROM jsonb_populate_recordset(NULL::call_hours, @totals::jsonb) AS t ORDER BY 1, 2, 3, 4
ON CONFLICT (hour, workspace, deployment, tool) DO UPDATE
SET calls = h.calls + excluded.calls, failures = h.failures + excluded.failures, latency_ms = h.latency_ms + excluded.latency_ms;

-- name: TrimSpans :exec
DELETE FROM calls c
WHERE c.span_id <> '' AND c.workspace = @workspace AND (coalesce(c.status_code, 500) < 500) = @client_errors::boolean AND c.id <= (
    SELECT n.id FROM calls n
    WHERE n.span_id <> '' AND n.workspace = @workspace AND (coalesce(n.status_code, 500) < 500) = @client_errors::boolean
    ORDER BY n.id DESC OFFSET @keep::integer LIMIT 1
);

-- name: FindQuotedCall :one
-- The failed call that some ids name, unless that id has verified a report already. A trace may hold several
-- failures: the one that ended last is the outermost, whose answer the agent got. A caller can give any number of
-- calls one id, so only the latest are read, after any that is spent.
-- The subquery hides the array's length from the planner, which would otherwise plan every call afresh.
SELECT sqlc.embed(c) FROM unnest((SELECT @ids::text[])::text[]) AS quoted (id), LATERAL (
    SELECT array_agg(named.id) AS ids, bool_or(named.claimed_by IS NOT NULL) AS spent FROM (
        (SELECT r.id, r.claimed_by FROM calls r
        WHERE lower(r.request_id) = quoted.id AND r.request_id <> '' AND r.outcome <> 'ok' AND r.workspace = @workspace
            AND r.at >= @since AND NOT r.unverified
        ORDER BY r.claimed_by IS NOT NULL DESC, r.at DESC LIMIT 50)
        UNION ALL
        (SELECT t.id, t.claimed_by FROM calls t
        WHERE t.trace_id = quoted.id AND t.trace_id <> '' AND t.outcome <> 'ok' AND t.workspace = @workspace
            AND t.at >= @since AND NOT t.unverified
        ORDER BY t.claimed_by IS NOT NULL DESC, t.at DESC LIMIT 50)
    ) AS named
) AS found
JOIN calls c ON c.id = ANY (found.ids)
WHERE NOT found.spent
ORDER BY lower(c.request_id) = quoted.id DESC, coalesce(c.status_code, 500) >= 500 DESC, c.at DESC
LIMIT 1;

-- name: LockUnverifiedReport :one
SELECT workspace_of(problem_id, workspace)::text AS workspace, (triaged_at IS NOT NULL)::boolean AS triaged, call_ids FROM reports
WHERE id = $1 AND gateway IS NULL FOR UPDATE;

-- name: GiveReportItsCall :exec
UPDATE reports SET gateway = @gateway, call_unscored = true, call_ids = call_ids || @ids::text[] WHERE id = @id;

-- name: ReportsQuoting :many
-- For each id, the first report since a time that quotes it and has no record of its call.
SELECT DISTINCT first.id::text FROM unnest(@ids::text[]) AS quoted (id), LATERAL (
    SELECT min(quoting.id) AS id FROM (
        SELECT r.id, r.origin, r.gateway, r.rejected_at FROM reports r WHERE r.call_ids @> ARRAY[quoted.id] OFFSET 0
    ) AS quoting
    WHERE quoting.id >= @first_id::text AND quoting.origin = @origin::text AND quoting.gateway IS NULL AND quoting.rejected_at IS NULL
) AS first
WHERE first.id IS NOT NULL ORDER BY 1;

-- name: SetErrorCode :exec
UPDATE problems SET error_code = $2 WHERE id = $1;

-- name: ListRequests :many
-- A problem's latest reports that have an id, and then its latest recorded failures that do. The fixed limit and the
-- subquery let Postgres keep one plan.
SELECT found.request_ids, found.gateway FROM unnest((SELECT parts_of(@problem_id::text))) AS part (id), LATERAL (
    (SELECT 1 AS place, r.id, r.request_ids, r.gateway FROM reports r
     WHERE r.problem_id = part.id AND r.request_ids IS NOT NULL AND r.rejected_at IS NULL ORDER BY r.id DESC LIMIT 20)
    UNION ALL
    (SELECT 2, o.id, NULL, o.gateway FROM observations o
     WHERE o.problem_id = part.id AND o.gateway ?| ARRAY['request_id', 'trace_id'] ORDER BY o.id DESC LIMIT 20)
) AS found
ORDER BY found.place, found.id DESC LIMIT 40;

-- name: CountCustomers :one
SELECT count(DISTINCT party) FROM problem_sources
WHERE problem_id = ANY ((SELECT parts_of(@problem_id::text))::text[]) AND starts_with(source, 'customer:');

-- name: HasOtherErrorCode :one
-- Whether a problem's failures with a status were recorded with error codes, and never with this one.
SELECT coalesce(bool_and(error_code <> @error_code::text), false)::boolean FROM problems
WHERE id = ANY ((SELECT parts_of(@problem_id::text))::text[]) AND status_code = @status_code AND error_code <> '';
