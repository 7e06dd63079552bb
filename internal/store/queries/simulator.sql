-- name: InsertTrialReport :exec
-- For a dry run, whose transaction is rolled back.
INSERT INTO reports (id, workspace, origin, source, via, received_at, body) VALUES ($1, $2, $3, $4, 'http', $5, $6);
