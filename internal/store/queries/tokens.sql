-- name: TokenByHash :one
SELECT * FROM tokens WHERE hash = $1 AND revoked_at IS NULL;

-- name: TokenByID :one
SELECT * FROM tokens WHERE id = $1;

-- name: InsertToken :one
-- Finds no row when a token in use has that name.
INSERT INTO tokens (id, workspace, name, role, hash) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT DO NOTHING RETURNING *;

-- name: RevokeToken :execrows
UPDATE tokens SET revoked_at = now() WHERE id = $1 AND revoked_at IS NULL;

-- name: ListTokens :many
SELECT * FROM tokens WHERE '*' = ANY (@workspaces::text[]) OR workspace = ANY (@workspaces::text[]) ORDER BY id DESC;
