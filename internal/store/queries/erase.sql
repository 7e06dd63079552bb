-- name: DeleteReports :many
WITH words AS (DELETE FROM report_words WHERE report_id = ANY (@ids::text[])),
     entries AS (DELETE FROM outbox WHERE subject_id = ANY (@ids::text[]))
DELETE FROM reports WHERE reports.id = ANY (@ids::text[])
RETURNING reports.id, reports.received_at, (reports.rejected_at IS NULL)::boolean AS counted;

-- name: EraseUnplaced :many
-- Deletes a source's calls and the observations that have no problem, and lists those with the reports that have none.
WITH calls_gone AS (
    DELETE FROM calls c WHERE c.caller = @sender::text AND @workspace::text IN ('*', c.workspace)
), observations_gone AS (
    DELETE FROM observations o WHERE o.source = @sender AND o.problem_id IS NULL AND @workspace::text IN ('*', o.workspace) RETURNING o.id
), unplaced AS (
    -- Only triaged reports are indexed by source. Every other one has an entry in the outbox.
    SELECT r.id FROM reports r
    WHERE r.id = ANY (ARRAY(SELECT t.id FROM reports t WHERE t.source = @sender AND t.triaged_at IS NOT NULL UNION ALL SELECT subject_id FROM outbox))
      AND r.source = @sender AND r.problem_id IS NULL AND @workspace::text IN ('*', r.workspace) FOR UPDATE
)
SELECT id::text FROM observations_gone UNION ALL SELECT id::text FROM unplaced;

-- name: ProblemsHoldingSource :many
SELECT DISTINCT survivor_of(problem_id)::text FROM (
    SELECT r.problem_id, r.workspace FROM reports r WHERE r.source = @sender::text AND r.triaged_at IS NOT NULL
    UNION SELECT o.problem_id, o.workspace FROM observations o WHERE o.source = @sender
    UNION SELECT s.problem_id, s.workspace FROM problem_sources s WHERE s.source = @sender
) AS held
WHERE problem_id IS NOT NULL AND @workspace::text IN ('*', workspace_of(problem_id, held.workspace)) ORDER BY 1;

-- name: EraseFromProblem :many
-- Deletes a batch of a source's observations, and lists them with a batch of its reports.
WITH sources_gone AS (
    DELETE FROM problem_sources s WHERE s.problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) AND s.source = @sender::text
), observations_gone AS (
    DELETE FROM observations WHERE observations.id IN (
        SELECT o.id FROM observations o WHERE o.problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) AND o.source = @sender LIMIT @max_rows::integer
    ) RETURNING observations.id
)
SELECT id::text FROM observations_gone
UNION ALL (SELECT r.id::text FROM reports r WHERE r.source = @sender AND r.triaged_at IS NOT NULL AND r.problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) LIMIT @max_rows::integer);

-- name: ScrubDeliveries :exec
-- The problems that were merged into this one kept titles from its reports, and digests list titles too.
WITH merged AS (
    UPDATE problems p SET title = @erased_title, title_edited = false, operation = ''
    WHERE p.merged_into = @problem_id::text AND p.merged_into <> '' RETURNING p.id
), shown AS (
    SELECT id FROM merged UNION ALL SELECT @problem_id::text
), subjects AS (
    SELECT id FROM shown
    UNION SELECT d.subject_id FROM deliveries d, shown
    WHERE d.subject_id >= 'bul_' AND d.subject_id < 'bum' AND strpos(d.content::text, shown.id) > 0
), scrubbed AS (
    UPDATE deliveries d SET content = NULL, overwrite = (d.ref <> '' OR d.intent IS NOT NULL)
    WHERE d.subject_id = ANY (ARRAY(SELECT id FROM subjects)) RETURNING d.subject_id, d.workspace
)
INSERT INTO wakeups (subject_id, workspace, signal_at) SELECT DISTINCT subject_id, workspace, 'epoch'::timestamptz FROM scrubbed
ON CONFLICT (subject_id) DO UPDATE SET signal_at = 'epoch';

-- name: RenameErasedSource :exec
-- What limits a source must outlive its erasure, so those rows get a name that does not tell who it is. Mention is
-- a pattern for the source as operators and the audit log write it.
WITH spent AS (
    DELETE FROM budgets b WHERE b.source = @sender::text RETURNING b.*
), still_spent AS (
    INSERT INTO budgets (source, opened_at, submissions, observations, bytes, bytes_at)
    SELECT erased_name(@sender), opened_at, submissions, observations, bytes, bytes_at FROM spent
    ON CONFLICT (source) DO UPDATE
    SET opened_at = excluded.opened_at, submissions = excluded.submissions, observations = excluded.observations,
        bytes = excluded.bytes, bytes_at = excluded.bytes_at
), counted AS (
    UPDATE tallies t SET name = erased_name(t.name) WHERE right(t.name, length(@sender) + 1) = ' ' || @sender
), blocks AS (
    DELETE FROM blocked_sources b WHERE b.source = @sender AND @workspace::text IN ('*', b.workspace) RETURNING b.*
), still_blocked AS (
    INSERT INTO blocked_sources (workspace, source, reason, blocked_at)
    SELECT blocks.workspace, erased_name(@sender), '', blocked_at FROM blocks ON CONFLICT DO NOTHING
)
UPDATE events e SET detail = regexp_replace(e.detail, @mention::text, 'an erased source', 'gi')
WHERE e.actor <> '' AND @workspace::text IN ('*', e.workspace) AND e.detail ~* @mention;
