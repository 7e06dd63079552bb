-- name: SlackAlertAt :one
SELECT subject_id, routed_for FROM deliveries
WHERE destination = 'slack' AND lower(target) = lower(@channel) AND ref = @ts AND ref <> '';

-- name: ClaimSlackInteraction :execrows
-- Each claim also clears away some that have expired, so the table needs no sweep.
WITH expired AS (
    DELETE FROM slack_interactions WHERE hash IN (
        SELECT s.hash FROM slack_interactions s WHERE s.received_at < now() - interval '1 day' LIMIT 100 FOR UPDATE SKIP LOCKED
    )
)
INSERT INTO slack_interactions (hash, workspace) VALUES (@hash, @workspace) ON CONFLICT DO NOTHING;
