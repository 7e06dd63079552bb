-- A workspace of '*' means all of them.

-- name: WorkspaceOfUntriaged :one
SELECT workspace FROM reports WHERE id = $1 AND triaged_at IS NULL;

-- name: LockProblemsInOrder :exec
-- A report's id stands for its problem.
SELECT p.id FROM problems p
WHERE p.id IN (SELECT unnest(@ids::text[]) COLLATE "C" UNION SELECT survivor_of(r.problem_id) FROM reports r WHERE r.id = ANY (@ids::text[]))
ORDER BY p.id FOR NO KEY UPDATE OF p;

-- name: SaveDecision :exec
UPDATE reports SET
    problem_id = CASE WHEN survivor_of(problem_id) = @problem_id THEN problem_id ELSE @problem_id END,
    workspace = CASE WHEN survivor_of(problem_id) <> @problem_id THEN @workspace ELSE workspace END,
    grouping_reason = @grouping_reason, status = @status,
    -- An operator who moves a report is sure of it.
    sure_match = sure_match OR survivor_of(problem_id) IS DISTINCT FROM @problem_id OR grouping_reason <> @grouping_reason,
    rejected_at = @rejected_at, rejection_reason = @rejection_reason,
    evidence_request = CASE WHEN @keep_request::boolean THEN evidence_request END,
    evidence_due_at = CASE WHEN @keep_request::boolean THEN evidence_due_at END
WHERE id = @id;

-- name: ListCountedReports :many
SELECT id FROM reports WHERE problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) AND rejected_at IS NULL LIMIT @max_rows;

-- name: ListCountedReportsFrom :many
SELECT id FROM reports WHERE source = @source AND triaged_at IS NOT NULL AND problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) AND rejected_at IS NULL LIMIT @max_rows;

-- name: RejectReports :exec
UPDATE reports SET rejected_at = @at, rejection_reason = @reason, status = '', evidence_request = NULL, evidence_due_at = NULL
WHERE id = ANY (@ids::text[]);

-- name: RestoreReportsOf :many
-- Restores the reports of a problem that were rejected last.
WITH rejected AS (
    SELECT r.id, rank() OVER (ORDER BY r.rejected_at DESC) AS place FROM reports r
    WHERE r.problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) AND r.rejected_at IS NOT NULL
)
UPDATE reports SET rejected_at = NULL, rejection_reason = ''
WHERE reports.id IN (SELECT rejected.id FROM rejected WHERE place = 1) RETURNING reports.id;

-- name: DropObservationsOf :many
UPDATE observations SET problem_id = NULL
WHERE id IN (SELECT o.id FROM observations o WHERE o.problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) AND o.source = @source LIMIT @max_rows)
RETURNING id;

-- name: UntriageReport :execrows
-- Changes nothing while the source is blocked, since triage would only reject the report again.
UPDATE reports r SET rejected_at = NULL, rejection_reason = '', triaged_at = NULL
WHERE r.id = $1 AND NOT EXISTS (
    SELECT FROM blocked_sources b WHERE b.source IN (r.source, erased_name(r.source)) AND b.workspace IN (r.workspace, r.origin, '*')
);

-- name: CloseEvidenceRequests :exec
UPDATE reports SET evidence_request = NULL, evidence_due_at = NULL WHERE id = ANY (@ids::text[]) AND evidence_due_at IS NOT NULL;

-- name: CloseEvidenceRequestsOf :exec
UPDATE problems SET requests_closed_at = clock_timestamp() WHERE id = ANY ((SELECT parts_of(@problem_id))::text[]);

-- name: ReportToAsk :one
-- The problem's best report if it can take more evidence, else the latest that can.
SELECT r.id FROM reports r
WHERE r.id IN (
    SELECT latest.id FROM unnest(parts_of(@problem_id)) AS part (id), LATERAL (
        SELECT l.id FROM reports l WHERE l.problem_id = part.id ORDER BY l.id DESC LIMIT 100
    ) latest
    UNION SELECT b.id FROM reports b WHERE b.id = @best_id)
  AND r.rejected_at IS NULL AND coalesce(jsonb_array_length(r.body->'evidence'), 0) < sqlc.arg(max_evidence)::integer
ORDER BY (r.id = sqlc.arg(best_id)) DESC, r.id DESC LIMIT 1;

-- name: LastPendingAsk :one
SELECT id, payload FROM outbox WHERE subject_id = $1 AND job = 'request-evidence' ORDER BY id DESC LIMIT 1;

-- name: IsEntryPending :one
SELECT EXISTS (SELECT FROM outbox WHERE id = $1);

-- name: IssueDeletedSince :one
SELECT EXISTS (SELECT FROM deliveries WHERE subject_id = @problem_id AND gone_at > sqlc.narg(since)::timestamptz);

-- name: DismissSuggestion :execrows
INSERT INTO suggestions AS s (problem_id, other_id, workspace, score, reason, dismissed) VALUES ($1, $2, $3, 0, '', true)
ON CONFLICT (problem_id, other_id) DO UPDATE SET dismissed = true WHERE NOT s.dismissed;

-- name: HandOverParts :exec
-- Gives the problems that were merged into one to its new workspace. The trigger note_hand_over does the rest.
WITH suggested AS (
    DELETE FROM suggestions g WHERE (g.problem_id = @problem_id OR g.other_id = @problem_id) AND NOT g.dismissed
)
UPDATE problems p SET workspace = @workspace WHERE p.merged_into = @problem_id AND p.merged_into <> '';

-- name: MergedProblemOfReport :one
-- The merged problem under which a report was filed, if it has no other report, and has decisions to give back.
SELECT p.id FROM reports r JOIN problems p ON p.id = r.problem_id
WHERE r.id = $1 AND p.merged_into <> '' AND (p.accepted_at IS NOT NULL OR p.workaround <> '')
  AND NOT EXISTS (SELECT FROM reports other WHERE other.problem_id = p.id AND other.id <> r.id);

-- name: InsertPause :execrows
INSERT INTO pauses (workspace, actor) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: DeletePause :execrows
-- A workspace's own pause outlasts the pause of all.
DELETE FROM pauses WHERE workspace = @workspace;

-- name: ListPausedSubjects :many
SELECT subject_id FROM deliveries WHERE state = 'paused' AND @workspace::text IN ('*', workspace);

-- name: RetryParkedDeliveries :many
-- An empty subject or destination means any. The destination is given in lower case, which a webhook's name need not be.
UPDATE deliveries SET retry_at = NULL, failures = 0, resumed = resumed + 1
WHERE state = 'parked' AND @workspace::text IN ('*', workspace) AND @subject_id::text IN ('', subject_id)
  AND @only_to::text IN ('', lower(destination), split_part(destination, ':', 1))
RETURNING subject_id;

-- name: ListDestinations :many
SELECT DISTINCT split_part(destination, ':', 1)::text FROM deliveries ORDER BY 1;

-- name: RetryParkedWakeups :execrows
UPDATE wakeups SET failures = 0, error = '', signal_at = 'epoch'
WHERE failures >= @parked_after AND failures > 0 AND @workspace::text IN ('*', workspace);

-- name: RetryParkedJobs :execrows
UPDATE outbox SET failures = 0, error = '', ready_at = '-infinity' WHERE failures >= @parked_after AND @workspace::text IN ('*', workspace);

-- name: InsertBlock :execrows
INSERT INTO blocked_sources (workspace, source, reason) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: DeleteBlock :execrows
DELETE FROM blocked_sources WHERE source IN (@source, erased_name(@source)) AND @workspace::text IN ('*', workspace);

-- name: IsBlockedEverywhere :one
SELECT EXISTS (SELECT FROM blocked_sources WHERE source IN (@source, erased_name(@source)) AND workspace = '*');

-- name: ProblemsOfSource :many
SELECT DISTINCT survivor_of(problem_id)::text FROM problem_sources
WHERE source = @source AND @workspace::text IN ('*', workspace_of(problem_id, workspace)) ORDER BY 1;

-- name: InsertRelease :one
-- Finds no row when the release is already known.
INSERT INTO releases (workspace, version, commit, environment, released_at) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT DO NOTHING RETURNING *;

-- name: ReleaseNamed :one
SELECT * FROM releases WHERE workspace = $1 AND version = $2 AND commit = $3 AND environment = $4;

-- name: LockFixesAwaiting :many
-- A workspace's first release also ships the fixes of the week before, which had no reason to wait for one.
-- A release that is recorded after a later one takes over the fixes that were ready for it.
SELECT id FROM problems
WHERE workspace = @workspace AND resolution = 'fixed' AND resolved_at <= sqlc.arg(released_at)::timestamptz
  AND (fixed_from > sqlc.arg(released_at)::timestamptz
    OR fixed_in = '' AND (fixed_from > resolved_at OR resolved_at > sqlc.arg(released_at)::timestamptz - interval '7 days'))
ORDER BY id FOR NO KEY UPDATE;

-- name: FirstReportAfter :one
-- Ids sort by time, so the first id of that moment spares the reports before it.
SELECT * FROM reports WHERE reports.id = (
    SELECT min(first.id) FROM unnest(parts_of(@problem_id)) AS part (id), LATERAL (
        SELECT r.id FROM reports r
        WHERE r.problem_id = part.id AND r.id >= @first_id AND r.received_at > @after AND r.rejected_at IS NULL AND r.sure_match
        ORDER BY r.id LIMIT 1
    ) first);
