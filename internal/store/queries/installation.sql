-- name: InstallationSecret :one
SELECT secret FROM installation;

-- name: Notify :exec
-- Wakes the subscribers of these topics in every process, when the transaction commits.
SELECT pg_notify('earshot', topic) FROM unnest(@topics::text[]) AS topic;

-- name: LockName :exec
-- Serialises the transactions that give the same name.
SELECT pg_advisory_xact_lock(hashtextextended(@name::text, 0));

-- name: RestoredAt :one
SELECT restored_at FROM installation;

-- name: NoticeRestore :exec
UPDATE installation SET restored_at = now(), written_by = pg_current_xact_id()::xid::text WHERE xmin::text <> written_by;
