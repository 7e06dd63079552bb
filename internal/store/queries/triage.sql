-- name: ReadReport :one
-- Use GetReportRow, which applies the other columns to the report.
SELECT sqlc.embed(r), p.merged_into, p.workspace, p.requests_closed_at
FROM reports r LEFT JOIN problems p ON p.id = r.problem_id WHERE r.id = $1;

-- name: ReadReportForUpdate :one
SELECT sqlc.embed(r), p.merged_into, p.workspace, p.requests_closed_at
FROM reports r LEFT JOIN problems p ON p.id = r.problem_id WHERE r.id = $1 FOR UPDATE OF r;

-- name: ProblemOfReport :one
-- Empty while the report has none.
SELECT coalesce(survivor_of(problem_id), '')::text FROM reports WHERE id = $1;

-- name: LockUntriagedReports :many
SELECT sqlc.embed(r), EXISTS (
    SELECT FROM blocked_sources b WHERE b.source IN (r.source, erased_name(r.source)) AND b.workspace IN (r.workspace, r.origin, '*')
) AS blocked
FROM reports r WHERE r.id = ANY ((SELECT @ids::text[])::text[]) AND r.triaged_at IS NULL ORDER BY r.id FOR UPDATE OF r;

-- name: SaveTriage :exec
-- Stores what triage found, and with it finishes the outbox entries that asked for it.
WITH finished AS (
    DELETE FROM outbox WHERE subject_id = @id AND job = ANY (@jobs::text[])
), indexed AS (
    INSERT INTO report_words (report_id, workspace, words)
    SELECT @id, @workspace, strip(to_tsvector('simple', @words::text)) WHERE @words <> ''
    ON CONFLICT DO NOTHING
)
UPDATE reports SET
    workspace = CASE WHEN problem_id IS NULL THEN @workspace ELSE workspace END,
    problem_id = coalesce(problem_id, @problem_id), triaged_at = @triaged_at, title = @title, agent = @agent,
    category = @category, operation = @operation, score = @score, criticality = @criticality, assessment = @assessment,
    assessed_evidence = @assessed_evidence, grouping_reason = @grouping_reason, resembles = @resembles, steps = @steps, opinion = @opinion,
    sure_match = @sure_match, request_ids = @request_ids, rejected_at = @rejected_at, rejection_reason = @rejection_reason,
    call_unscored = @call_unscored,
    asked_at = CASE WHEN @evidence_due_at <> coalesce(evidence_due_at, 'epoch') THEN clock_timestamp() ELSE asked_at END,
    -- A request stays until it is replaced, answered or lapses, even if a resolution has closed it, for undo's sake.
    evidence_request = coalesce(@evidence_request,
        CASE WHEN assessed_evidence = @assessed_evidence AND evidence_due_at > @now::timestamptz THEN evidence_request END),
    evidence_due_at = coalesce(@evidence_due_at,
        CASE WHEN assessed_evidence = @assessed_evidence AND evidence_due_at > @now THEN evidence_due_at END)
WHERE reports.id = @id;

-- name: FinishEntriesOf :exec
DELETE FROM outbox WHERE subject_id = ANY (@subject_ids::text[]);

-- name: TakeEvidenceAsk :one
DELETE FROM outbox WHERE id = $1 AND subject_id = $2 AND job = 'request-evidence' RETURNING payload;

-- name: Suggest :exec
INSERT INTO suggestions AS s (problem_id, other_id, workspace, score, reason)
SELECT @problem_id, @other_id, @workspace, @score, @reason
WHERE (SELECT count(*) FROM problems p WHERE p.id IN (@problem_id, @other_id)) = 2
ON CONFLICT (problem_id, other_id) DO UPDATE SET score = excluded.score, reason = excluded.reason
WHERE s.score < excluded.score AND NOT s.dismissed;

-- name: ProblemOfCall :one
-- The problem that a failed call counts towards. That is a guess, so a report finds only an open one. A call with no
-- report may add to a closed problem's count, unless its fix has shipped.
SELECT id, (first_report_id = '')::boolean AS unreported, outage, critical_at, error_code FROM problems
WHERE origin = @origin AND operation = @operation AND status_code = @status_code
  AND (error_code = '' OR @error_code::text IN ('', error_code))
  AND (workspace = @workspace OR handed_over) AND resolution NOT IN ('merged', 'rejected')
  AND (status <> 'resolved' AND snooze IS NULL OR @call_only::boolean AND coalesce(fixed_from > now(), true))
ORDER BY status = 'resolved' OR snooze IS NOT NULL, error_code = @error_code::text DESC, last_seen DESC LIMIT 1;

-- name: ProblemOfAuthError :one
SELECT id FROM problems
WHERE origin = @origin AND auth_error = @auth_error AND auth_error <> '' AND (workspace = @workspace OR handed_over)
  AND status <> 'resolved' AND snooze IS NULL
ORDER BY last_seen DESC LIMIT 1;

-- name: ListClosedProblems :many
SELECT id FROM problems WHERE id = ANY ((SELECT @ids::text[])::text[]) AND (status = 'resolved' OR snooze IS NOT NULL);

-- name: ListUntriagedObservations :many
SELECT sqlc.embed(o), EXISTS (
    SELECT FROM blocked_sources b WHERE b.source IN (o.source, erased_name(o.source)) AND b.workspace IN (o.workspace, o.origin, '*')
) AS blocked
FROM observations o WHERE o.id = ANY (@ids::text[]) AND o.triaged_at IS NULL ORDER BY o.id;

-- name: FileObservations :execrows
-- Counts those that no one else has filed meanwhile.
UPDATE observations o SET triaged_at = now(), problem_id = nullif(f.problem_id, ''), sure_match = f.sure
FROM (SELECT unnest(@ids::text[]) AS id, unnest(@problem_ids::text[]) AS problem_id, unnest(@sure::boolean[]) AS sure) AS f
WHERE o.id = f.id COLLATE "C" AND o.triaged_at IS NULL;

-- name: HasEventOfReport :one
SELECT EXISTS (SELECT FROM events WHERE report_id = @report_id AND report_id <> '' AND kind = @kind);
