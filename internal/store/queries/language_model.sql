-- name: ListCandidates :many
-- The problems that a language model may be shown, each with its first two reports.
SELECT p.id, p.title, p.operation, p.route, p.resolution, (p.status = 'resolved' OR p.snooze IS NOT NULL)::boolean AS closed,
    first_reports_of(p.id, 2)::text[] AS report_ids
FROM problems p
WHERE p.id = ANY (@ids::text[]) AND p.origin = @origin AND p.workspace = @workspace AND p.resolution NOT IN ('merged', 'rejected');

-- name: ListReportBodies :many
SELECT id, operation, body FROM reports WHERE id = ANY (@ids::text[]);

-- name: OpinionByKey :one
SELECT r.opinion, p.id AS problem_id FROM reports r LEFT JOIN problems p ON p.id = survivor_of(r.problem_id)
WHERE r.opinion_key = $1 AND r.opinion IS NOT NULL ORDER BY r.id LIMIT 1;

-- name: SaveOpinion :exec
UPDATE reports SET opinion = @opinion, opinion_key = @opinion_key WHERE id = @id AND triaged_at IS NULL;

-- name: TakeLanguageModelCall :execrows
-- Counts a call, unless the day's bound is reached.
INSERT INTO language_model_usage AS u (day, workspace, source_hash) VALUES ((now() AT TIME ZONE 'UTC')::date, @workspace, @source_hash)
ON CONFLICT (day, workspace, source_hash) DO UPDATE SET calls = u.calls + 1 WHERE u.calls < @most::bigint;

-- name: CountLanguageModelUsage :exec
UPDATE language_model_usage
SET failures = failures + sqlc.arg(failed)::boolean::integer, input_tokens = input_tokens + @input_tokens, output_tokens = output_tokens + @output_tokens
WHERE day = (now() AT TIME ZONE 'UTC')::date AND workspace = @workspace AND source_hash = '';

-- name: ListLanguageModelUsage :many
-- Today's totals.
SELECT workspace, calls, failures, input_tokens, output_tokens FROM language_model_usage
WHERE day = (now() AT TIME ZONE 'UTC')::date AND source_hash = '' AND ('*' = ANY (@workspaces::text[]) OR workspace = ANY (@workspaces::text[]))
ORDER BY workspace;
