-- name: Enqueue :one
-- Adds a command for a report's workflow. Notify the outbox topic in the same transaction.
INSERT INTO outbox (workspace, job, subject_id, payload, priority) VALUES ($1, $2, $3, $4, $5) RETURNING id;
