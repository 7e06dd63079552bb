-- name: ListPublicProblems :many
-- An agent's title never leaves the database here, nor one that a program wrote after reading agents' text.
SELECT id, (CASE WHEN title_edited AND NOT title_unread THEN title ELSE '' END)::text AS title,
       status, resolution, workaround, fixed_in, fixed_from, operation
FROM problems
WHERE public AND origin = @origin
    AND (resolution IN ('', 'ignored') OR resolution = 'fixed' AND fixed_from > @fixed_after::timestamptz)
ORDER BY id DESC LIMIT @most;

-- name: GetNamedProblem :one
-- The problem that a report names, if that is public, of the report's API, and open to guesses.
SELECT id, operation FROM problems
WHERE id = survivor_of(@id::text) AND public AND origin = @origin AND status <> 'resolved' AND snooze IS NULL;
