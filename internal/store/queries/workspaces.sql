-- name: StrandedWorkspaces :many
-- The workspaces that were configured, are not among the given names, and have data. Every report is either
-- in the outbox or triaged.
SELECT c.workspace FROM configured_workspaces c
WHERE c.workspace <> ALL(@names::text[]) AND (
    EXISTS (SELECT FROM problems p WHERE p.workspace = c.workspace OR p.origin = c.workspace)
    OR EXISTS (SELECT FROM outbox o WHERE o.workspace = c.workspace)
    OR EXISTS (SELECT FROM reports r WHERE r.workspace = c.workspace AND r.triaged_at IS NOT NULL AND r.problem_id IS NULL)
    OR EXISTS (SELECT FROM tokens t WHERE t.workspace = c.workspace AND t.revoked_at IS NULL)
    OR EXISTS (SELECT FROM pauses p WHERE p.workspace = c.workspace)
    OR EXISTS (SELECT FROM blocked_sources b WHERE b.workspace = c.workspace)
    OR EXISTS (SELECT FROM releases r WHERE r.workspace = c.workspace))
ORDER BY 1;

-- name: SetConfiguredWorkspaces :exec
WITH gone AS (DELETE FROM configured_workspaces WHERE workspace <> ALL(@names::text[]))
INSERT INTO configured_workspaces SELECT unnest(@names::text[]) ORDER BY 1 ON CONFLICT DO NOTHING;
