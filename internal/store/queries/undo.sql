-- name: BeginCommand :one
-- From here on, the trigger record_change notes what the transaction changes.
INSERT INTO commands (workspace, subject_id, action, actor, undo_id) VALUES ($1, $2, $3, $4, $5)
RETURNING id, set_config('earshot.command', id::text, true)::text AS setting;

-- name: ResumeCommand :exec
-- For the part of a command that a workflow carries out later.
SELECT set_config('earshot.command', id::text, true) FROM commands WHERE id = $1 AND NOT undone AND obstacle = '';

-- name: EndCommand :exec
UPDATE commands SET problem_ids = ARRAY(
    SELECT c.key ->> 'id' FROM changed_rows c WHERE c.command_id = @id AND c.table_name = 'problems'
    UNION SELECT @problem_id::text WHERE @problem_id <> '')
WHERE commands.id = @id AND set_config('earshot.command', '', true) = '';

-- name: DropCommand :exec
DELETE FROM commands WHERE id = $1 AND set_config('earshot.command', '', true) = '';

-- name: FindCommand :one
-- The command with an undo id, or else the latest of some actors.
SELECT * FROM commands
WHERE subject_id = @subject_id AND (undo_id = @undo_id OR @undo_id = '' AND actor = ANY (@actors::text[]))
ORDER BY id DESC LIMIT 1;

-- name: LockCommand :one
SELECT * FROM commands WHERE id = $1 FOR UPDATE;

-- name: LaterCommand :one
SELECT * FROM commands
WHERE id > @id AND NOT undone AND (subject_id = @subject_id OR problem_ids && @problem_ids::text[])
ORDER BY id DESC LIMIT 1;

-- name: ListChangedRows :many
SELECT table_name, key, original, changes FROM changed_rows WHERE command_id = $1 ORDER BY table_name, key;

-- name: MarkUndone :exec
-- Also drops a request for evidence that the command's workflow has yet to apply.
WITH restored AS (
    DELETE FROM changed_rows WHERE command_id = @id
), unasked AS (
    DELETE FROM outbox WHERE job = 'request-evidence' AND (payload ->> 'command')::bigint = @id
)
UPDATE commands SET undone = true WHERE commands.id = @id;

-- name: BarUndo :exec
-- Ends undo for the commands on some problems, and for any whose record may hold the text of some submissions.
WITH barred AS (
    UPDATE commands SET obstacle = @obstacle WHERE obstacle = '' AND NOT undone AND commands.id IN (
        SELECT c.id FROM commands c WHERE c.problem_ids && @problem_ids::text[]
        UNION
        SELECT r.command_id FROM changed_rows r
        WHERE cardinality(@submission_ids::text[]) > 0 AND @submission_ids::text[] && ARRAY[
            r.original ->> 'id', r.original ->> 'best_id', r.original ->> 'shown_id', r.original ->> 'submission_id',
            r.changes ->> 'best_id', r.changes ->> 'shown_id', r.changes ->> 'submission_id'])
    RETURNING commands.id
)
DELETE FROM changed_rows WHERE command_id IN (SELECT id FROM barred);

-- name: ExpireCommands :exec
DELETE FROM commands WHERE at < now() - interval '1 day';

-- name: WithdrawRequest :exec
-- Takes a problem's standing request for evidence from the reports that it was passed on to.
UPDATE reports SET evidence_request = NULL, evidence_due_at = NULL
WHERE evidence_due_at = @due_at AND asked_at > @since AND survivor_of(problem_id) = @problem_id::text;

-- name: IsPublished :one
SELECT EXISTS (SELECT FROM deliveries WHERE subject_id = $1 AND (ref <> '' OR intent IS NOT NULL));

-- name: SeparateFamilies :exec
-- An exemplar that a problem gained while it held another may be of the other's family. It starts a new one.
UPDATE exemplars e SET family = nextval('exemplar_families'), written_by = DEFAULT
WHERE e.problem_id = ANY (@problem_ids::text[]) AND EXISTS (
    SELECT FROM exemplars older
    WHERE older.problem_id = ANY (@problem_ids::text[]) AND older.problem_id <> e.problem_id
      AND older.family = e.family AND older.id < e.id AND NOT EXISTS (
          SELECT FROM exemplars oldest WHERE oldest.problem_id = e.problem_id AND oldest.family = e.family AND oldest.id < older.id));
