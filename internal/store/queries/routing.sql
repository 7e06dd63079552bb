-- name: RepositoryChangedAt :one
SELECT changed_at FROM repositories WHERE name = $1;

-- name: RepositoryOwnership :one
SELECT codeowners, files, changed_at FROM repositories WHERE name = $1;
