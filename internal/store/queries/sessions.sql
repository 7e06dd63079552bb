-- name: InsertSession :exec
-- Each sign-in also clears away what has expired.
WITH expired AS (
    DELETE FROM sessions WHERE hash IN (SELECT e.hash FROM sessions e WHERE e.expires_at < now() LIMIT 100 FOR UPDATE SKIP LOCKED)
)
INSERT INTO sessions (hash, is_link, sealed, expires_at) VALUES ($1, $2, $3, $4);

-- name: SessionByHash :one
SELECT sealed FROM sessions WHERE hash = $1 AND NOT is_link AND expires_at > now();

-- name: DeleteSession :exec
DELETE FROM sessions WHERE hash = $1;

-- name: SpendSignInLink :one
DELETE FROM sessions WHERE hash = $1 AND is_link AND expires_at > now() RETURNING sealed;

-- name: ClaimFirstStart :execrows
INSERT INTO first_start DEFAULT VALUES ON CONFLICT DO NOTHING;
