-- name: LockBudgets :many
-- In one order, so that two processes cannot deadlock. A source that was erased starts from what it had spent.
INSERT INTO budgets (source, opened_at, submissions, observations, bytes, bytes_at)
SELECT s.name, coalesce(e.opened_at, 'epoch'), coalesce(e.submissions, 0), coalesce(e.observations, 0),
       coalesce(e.bytes, 0), coalesce(e.bytes_at, 'epoch')
FROM (SELECT DISTINCT unnest(@sources::text[]) AS name) s
LEFT JOIN LATERAL (SELECT * FROM budgets b WHERE b.source = erased_name(s.name) LIMIT 1) e ON true
ORDER BY s.name
ON CONFLICT (source) DO UPDATE SET submissions = budgets.submissions
RETURNING *;

-- name: GetBudget :one
SELECT * FROM budgets WHERE source = $1;

-- name: SaveBudgetBytes :exec
UPDATE budgets SET bytes = $2, bytes_at = $3 WHERE source = $1;

-- name: FindIdempotencyKeys :many
SELECT k.key_hash, k.body_hash, k.submission_id,
       coalesce((SELECT jsonb_path_query_array(r.body, '$.evidence[*] ? (!exists(@.attached_at)).id')
                 FROM reports r WHERE r.id = k.submission_id), '[]')::jsonb AS evidence_ids
FROM idempotency_keys k WHERE k.key_hash = ANY(@key_hashes::bytea[]);

-- name: StoreSubmissions :exec
-- One statement for a whole batch. The budgets are written as an upsert because that always goes by the index.
WITH incoming AS (
    SELECT unnest(@ids::text[]) AS id, unnest(@workspaces::text[]) AS workspace, unnest(@origins::text[]) AS origin,
           unnest(@sources::text[]) AS source, unnest(@vias::text[]) AS via, unnest(@received_ats::timestamptz[]) AS received_at,
           unnest(@bodies::jsonb[]) AS body, unnest(@gateways::jsonb[]) AS gateway,
           unnest(@call_ids::text[]) AS call_ids, unnest(@reply_tos::text[]) AS reply_to,
           unnest(@jobs::text[]) AS job, unnest(@priorities::smallint[]) AS priority, unnest(@sort_keys::timestamptz[]) AS sort_key,
           unnest(@key_hashes::bytea[]) AS key_hash, unnest(@body_hashes::bytea[]) AS body_hash
), new_reports AS (
    INSERT INTO reports (id, workspace, origin, source, via, received_at, body, gateway, reply_to, call_ids)
    SELECT id, workspace, origin, source, via, received_at, body, gateway, reply_to, string_to_array(nullif(call_ids, ''), ' ')
    FROM incoming WHERE job = 'triage'
), new_observations AS (
    INSERT INTO observations (id, workspace, origin, source, via, received_at, body, gateway)
    SELECT id, workspace, origin, source, via, received_at, body, gateway FROM incoming WHERE job = 'observe'
), new_keys AS (
    INSERT INTO idempotency_keys (key_hash, workspace, body_hash, submission_id)
    SELECT key_hash, workspace, body_hash, id FROM incoming WHERE key_hash IS NOT NULL
), spent AS (
    INSERT INTO budgets (source, opened_at, submissions, observations, bytes, bytes_at)
    SELECT unnest(@budget_sources::text[]), unnest(@budget_opened_ats::timestamptz[]),
           unnest(@budget_submissions::integer[]), unnest(@budget_observations::integer[]),
           unnest(@budget_bytes::bigint[]), unnest(@budget_bytes_ats::timestamptz[])
    ON CONFLICT (source) DO UPDATE
    SET opened_at = excluded.opened_at, submissions = excluded.submissions, observations = excluded.observations,
        bytes = excluded.bytes, bytes_at = excluded.bytes_at
)
INSERT INTO outbox (workspace, job, subject_id, priority, sort_key)
SELECT workspace, job, id, priority, sort_key FROM incoming;

-- name: FindAttachment :one
SELECT source, coalesce(attachments -> @hash::text, '{}')::jsonb AS earlier,
       jsonb_array_length(coalesce(body->'evidence', '[]'))::integer AS pieces,
       (attachments IS NULL AND body @? '$.evidence[*].attached_at')::boolean AS unhashed
FROM reports WHERE id = @id;

-- name: LockReportEvidence :one
SELECT workspace_of(problem_id, workspace)::text AS workspace, coalesce(body->'evidence', '[]')::jsonb AS evidence FROM reports WHERE id = $1 FOR UPDATE;

-- name: AppendReportEvidence :exec
UPDATE reports SET body = jsonb_set(body, '{evidence}', coalesce(body->'evidence', '[]') || @evidence::jsonb),
    attachments = coalesce(attachments, '{}') || @answer::jsonb,
    call_ids = call_ids || @call_ids::text[]
WHERE id = @id;

-- name: ReadReportReceipts :many
-- Place counts from 1 in the given ids. The limit keeps each lookup a keyed one: as a plain join, a plan that
-- was made while the tables were small would go on scanning them as they grow.
SELECT asked.place::integer AS place, found.* FROM unnest(@ids::text[]) WITH ORDINALITY AS asked (id, place), LATERAL (
    SELECT r.source, r.triaged_at, p.id AS problem_id, r.score, coalesce(nullif(r.assessment->'hints', 'null'), '[]')::jsonb AS hints,
           r.rejected_at, r.rejection_reason, r.evidence_request,
           coalesce(r.asked_at < filed.requests_closed_at, false)::boolean AS request_closed,
           p.first_report_id, coalesce(p.status, 'open')::text AS problem_status, coalesce(p.resolution, '')::text AS resolution,
           r.sure_match, p.workaround, p.explanation, p.fixed_from, p.fixed_in, b.opened_at, b.submissions
    FROM reports r
    LEFT JOIN problems filed ON filed.id = r.problem_id
    LEFT JOIN problems p ON p.id = coalesce(nullif(filed.merged_into, ''), filed.id)
    LEFT JOIN budgets b ON b.source = r.source
    WHERE r.id = asked.id LIMIT 1
) found;

-- name: ReadObservationReceipts :many
SELECT asked.place::integer AS place, found.* FROM unnest(@ids::text[]) WITH ORDINALITY AS asked (id, place), LATERAL (
    SELECT o.source, o.triaged_at, p.id AS problem_id,
           coalesce(p.status, 'open')::text AS problem_status, coalesce(p.resolution, '')::text AS resolution,
           o.sure_match, p.workaround, p.explanation, p.fixed_from, p.fixed_in, b.opened_at, b.submissions
    FROM observations o
    LEFT JOIN problems filed ON filed.id = o.problem_id
    LEFT JOIN problems p ON p.id = coalesce(nullif(filed.merged_into, ''), filed.id)
    LEFT JOIN budgets b ON b.source = o.source
    WHERE o.id = asked.id LIMIT 1
) found;

-- name: PruneIntake :one
-- It skips locked rows, so that it can neither wait for a batch nor deadlock with one.
WITH lapsed_budgets AS (
    DELETE FROM budgets WHERE source = ANY(ARRAY(
        SELECT b.source FROM budgets b WHERE b.opened_at < @before AND b.bytes_at < @before
        LIMIT @most FOR UPDATE SKIP LOCKED)) RETURNING 1
), lapsed_keys AS (
    DELETE FROM idempotency_keys WHERE key_hash = ANY(ARRAY(
        SELECT k.key_hash FROM idempotency_keys k WHERE k.created_at < @before LIMIT @most FOR UPDATE SKIP LOCKED)) RETURNING 1
)
SELECT greatest((SELECT count(*) FROM lapsed_budgets), (SELECT count(*) FROM lapsed_keys))::bigint;
