-- name: ListNotes :many
-- The latest notes on a problem, newest first.
SELECT * FROM events WHERE problem_id = $1 AND kind = 'noted' ORDER BY id DESC LIMIT $2;
