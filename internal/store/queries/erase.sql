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
    SELECT r.id FROM reports r WHERE r.source = @sender AND r.problem_id IS NULL AND @workspace::text IN ('*', r.workspace) FOR UPDATE
)
SELECT id::text FROM observations_gone UNION ALL SELECT id::text FROM unplaced;

-- name: ProblemsHoldingSource :many
SELECT problem_id::text FROM (
    SELECT r.problem_id, r.workspace FROM reports r WHERE r.source = @sender::text AND r.triaged_at IS NOT NULL
    UNION SELECT o.problem_id, o.workspace FROM observations o WHERE o.source = @sender
    UNION SELECT s.problem_id, s.workspace FROM problem_sources s WHERE s.source = @sender
) AS held
WHERE problem_id IS NOT NULL AND @workspace::text IN ('*', held.workspace) ORDER BY 1;

-- name: EraseFromProblem :many
-- Deletes a batch of a source's observations, and lists them with a batch of its reports.
WITH sources_gone AS (
    DELETE FROM problem_sources s WHERE s.problem_id = @problem_id::text AND s.source = @sender::text
), observations_gone AS (
    DELETE FROM observations WHERE observations.id IN (
        SELECT o.id FROM observations o WHERE o.problem_id = @problem_id AND o.source = @sender LIMIT @max_rows::integer
    ) RETURNING observations.id
)
SELECT id::text FROM observations_gone
UNION ALL (SELECT r.id::text FROM reports r WHERE r.source = @sender AND r.triaged_at IS NOT NULL AND r.problem_id = @problem_id LIMIT @max_rows::integer);

-- name: ScrubDeliveries :exec
-- The problems that were merged into this one kept titles from its reports, and bulletins list titles too.
WITH merged AS (
    UPDATE problems p SET title = @erased_title, operation = '' WHERE p.merged_into = @problem_id::text AND p.merged_into <> '' RETURNING p.id
), shown AS (
    SELECT id FROM merged UNION ALL SELECT @problem_id::text
), subjects AS (
    SELECT id FROM shown
    UNION SELECT d.subject_id FROM deliveries d, shown
    WHERE d.subject_id >= 'bul_' AND d.subject_id < 'bum' AND strpos(d.content::text, shown.id) > 0
)
UPDATE deliveries SET content = NULL, overwrite = (ref <> '' OR intent IS NOT NULL), due_at = now(), lane = ''
WHERE subject_id = ANY (ARRAY(SELECT id FROM subjects));
