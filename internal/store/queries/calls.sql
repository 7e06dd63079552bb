-- name: InsertCalls :exec
-- Takes a JSON array of rows, of which those with total_only are only added up.
-- The order of the rollup keeps two processes from deadlocking.
WITH added AS (
    INSERT INTO calls (workspace, deployment, caller, agent, tool, method, path, outcome, status_code, latency_ms, unverified,
        no_credential, request_id, trace_id, error_code, at)
    SELECT c.workspace, c.deployment, c.caller, c.agent, c.tool, coalesce(c.method, ''), coalesce(c.path, ''),
        c.outcome, c.status_code, c.latency_ms, coalesce(c.unverified, false), coalesce(c.no_credential, false),
        coalesce(c.request_id, ''), coalesce(c.trace_id, ''), coalesce(c.error_code, ''), c.at
    FROM jsonb_populate_recordset(NULL::calls, jsonb_path_query_array(@calls::jsonb, '$[*] ? (!exists(@.total_only))')) AS c
)
INSERT INTO call_hours AS h (hour, workspace, deployment, tool, calls, failures, latency_ms)
SELECT date_trunc('hour', at, 'UTC'), workspace, deployment, tool, count(*), count(*) FILTER (WHERE outcome <> 'ok'), sum(latency_ms)
FROM jsonb_populate_recordset(NULL::calls, @calls::jsonb) GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4
ON CONFLICT (hour, workspace, deployment, tool) DO UPDATE
SET calls = h.calls + excluded.calls, failures = h.failures + excluded.failures, latency_ms = h.latency_ms + excluded.latency_ms;

-- name: LatestCall :one
-- A caller's latest failed call of a tool that no other report has claimed, else its latest call. An operation's
-- is_error is a call whose arguments the gateway refused, which must not hide what the API did.
SELECT sqlc.embed(calls), coalesce(claimed_by <> @claimant::bytea, false)::boolean AS spent
FROM calls
WHERE caller = @caller AND deployment = @deployment AND lower(tool) = lower(@tool) AND workspace = @workspace AND at >= @since
ORDER BY (outcome = 'is_error' AND method <> ''), coalesce(claimed_by = @claimant::bytea, false) DESC,
    (outcome <> 'ok' AND claimed_by IS NULL) DESC, at DESC
LIMIT 1;

-- name: ClaimCall :execrows
UPDATE calls SET claimed_by = @claimant WHERE id = @id AND (claimed_by IS NULL OR claimed_by = @claimant);

-- name: CallsByTool :many
-- Totals of the hours that overlap a range, most failures first. The workspace '*' selects all.
SELECT workspace, deployment, tool, sum(calls)::bigint AS calls, sum(failures)::bigint AS failures,
    (sum(latency_ms) / sum(calls))::bigint AS mean_latency_ms
FROM call_hours
WHERE hour >= date_trunc('hour', @since::timestamptz, 'UTC') AND hour < @until::timestamptz
    AND (workspace = ANY(@workspaces::text[]) OR '*' = ANY(@workspaces::text[]))
GROUP BY workspace, deployment, tool ORDER BY 5 DESC, 4 DESC, 2, 3 LIMIT @max_rows;

-- name: AddCallMonth :one
INSERT INTO call_months AS m (month, deployment, workspace, calls) VALUES ($1, $2, $3, $4)
ON CONFLICT (month, deployment) DO UPDATE SET calls = m.calls + excluded.calls, workspace = excluded.workspace
RETURNING calls;

-- name: ListCallMonths :many
SELECT * FROM call_months WHERE month = $1;

-- name: CallClock :one
SELECT clock_timestamp()::timestamptz;

-- name: MarkCallWriterFlushed :exec
INSERT INTO call_writers (id, flushed_at) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET flushed_at = excluded.flushed_at;

-- name: CallWritersBehind :many
SELECT id FROM call_writers WHERE flushed_at < @asked_at AND id <> @asker;

-- name: DeleteCallWriters :exec
DELETE FROM call_writers WHERE id = ANY(@ids::text[]) AND flushed_at < @before;

-- name: ExpireCalls :one
-- Deletes up to max_rows of each kind of the gateway's rows, and returns how many went. Repeat until that is 0.
WITH old_calls AS (
    DELETE FROM calls WHERE id IN (SELECT c.id FROM calls c WHERE c.at < @before::timestamptz LIMIT @max_rows::integer) RETURNING 1
), old_hours AS (
    DELETE FROM call_hours WHERE ctid IN (SELECT h.ctid FROM call_hours h WHERE h.hour < @before::timestamptz LIMIT @max_rows::integer) RETURNING 1
), old_months AS (
    DELETE FROM call_months WHERE month + interval '32 days' < @before::timestamptz RETURNING 1
), old_writers AS (
    DELETE FROM call_writers WHERE flushed_at < now() - interval '1 day' RETURNING 1
), old_filings AS (
    DELETE FROM tool_filings WHERE key IN (SELECT f.key FROM tool_filings f WHERE f.at < now() - interval '1 day' LIMIT @max_rows::integer) RETURNING 1
)
SELECT ((SELECT count(*) FROM old_calls) + (SELECT count(*) FROM old_hours) + (SELECT count(*) FROM old_months)
    + (SELECT count(*) FROM old_writers) + (SELECT count(*) FROM old_filings))::bigint;

-- name: ToolFilingByKey :one
SELECT receipt_id FROM tool_filings WHERE key = $1 AND at > now() - interval '1 day';

-- name: ToolFilingsThisHour :one
SELECT count(*) FROM tool_filings WHERE workspace = $1 AND deployment = $2 AND verified = $3 AND at > now() - interval '1 hour';

-- name: ReserveToolFiling :exec
INSERT INTO tool_filings (key, workspace, deployment, verified) VALUES ($1, $2, $3, $4)
ON CONFLICT (key) DO UPDATE SET receipt_id = '', at = now();

-- name: CompleteToolFiling :exec
UPDATE tool_filings SET receipt_id = $2 WHERE key = $1;

-- name: ReleaseToolFiling :exec
DELETE FROM tool_filings WHERE key = $1 AND receipt_id = '';

-- name: WorkaroundsForCall :many
-- The workarounds of up to two problems that fit a failed call, with an empty one for a problem that has none.
-- An error status tells faults apart. With none, the problem must hold a report of a call that ended the same way,
-- since every remark about the operation that names no status has status_code 0 too.
SELECT p.workaround FROM problems p
WHERE p.origin = @origin AND p.operation = @operation AND (p.workaround <> '' OR p.first_report_id <> '')
    AND EXISTS (SELECT FROM problems w WHERE w.origin = @origin AND w.operation = @operation AND w.workaround <> '')
    AND (p.resolution IN ('', 'ignored') OR (p.resolution = 'fixed' AND p.fixed_from > now()))
    AND CASE WHEN @status_code::integer >= 400 THEN p.status_code = @status_code::integer
        WHEN p.first_report_id = '' THEN EXISTS (
            SELECT FROM (SELECT o.gateway FROM observations o WHERE o.problem_id = ANY ((SELECT parts_of(p.id))::text[]) LIMIT 100) AS some_calls
            WHERE some_calls.gateway ->> 'outcome' = @outcome::text
                AND coalesce((some_calls.gateway ->> 'status_code')::integer, 0) = @status_code::integer)
        ELSE EXISTS (
            SELECT FROM (SELECT r.gateway FROM reports r WHERE r.id = ANY ((SELECT first_reports_of(p.id, 100))::text[])) AS first_reports
            WHERE first_reports.gateway ->> 'outcome' = @outcome::text
                AND coalesce((first_reports.gateway ->> 'status_code')::integer, 0) = @status_code::integer)
        END
LIMIT 2;

-- name: OperationHasAdviceOrRequest :one
-- Whether one of the operation's problems has a workaround, an explanation, or a request for evidence that is open.
SELECT EXISTS (
    SELECT FROM problems WHERE origin = $1 AND operation = $2
        AND (workaround <> '' OR explanation <> '' OR (evidence_request ->> 'expires_at')::timestamptz > now()));

-- name: RemoveCallWriter :exec
DELETE FROM call_writers WHERE id = $1;
