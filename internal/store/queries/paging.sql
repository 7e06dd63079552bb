-- name: SetConfiguredWebhooks :exec
WITH gone AS (UPDATE webhooks SET removed = true WHERE id <> ALL (@ids::text[]) AND NOT removed)
INSERT INTO webhooks (id, workspace, after_event)
SELECT hook, split_part(hook, '/', 1), (SELECT coalesce(max(e.id), 0) FROM events e) FROM unnest(@ids::text[]) AS hook ORDER BY 1
ON CONFLICT (id) DO UPDATE SET after_event = excluded.after_event, removed = false WHERE webhooks.removed;

-- name: NextWebhookEvent :one
-- The oldest event of a problem that a webhook is still to get.
SELECT e.* FROM events e JOIN webhooks w ON w.id = @webhook_id
WHERE e.problem_id = @problem_id AND e.topic <> '' AND e.topic = ANY (@topics::text[])
  AND e.id > GREATEST(@after_id::bigint, w.after_event)
ORDER BY e.id LIMIT 1;

-- name: LastTopicEvent :one
SELECT coalesce(max(id), 0)::bigint FROM events WHERE problem_id = $1 AND topic <> '';

-- name: ListPagingEvents :many
-- A problem's latest event of each kind that bears on paging, and its latest resolution, newest first.
SELECT * FROM events WHERE id IN (
    SELECT max(e.id) FROM events e
    WHERE e.problem_id = $1 AND (e.topic = 'problem.resolved'
        OR e.kind IN ('critical', 'critical_again', 'confirmed', 'regressed', 'spiked', 'accepted', 'snoozed'))
    GROUP BY e.kind, e.topic
) ORDER BY id DESC;

-- name: CountOpenCriticalProblems :many
SELECT workspace, count(*) FROM problems WHERE criticality > 0 AND status <> 'resolved' GROUP BY workspace;

-- name: ListRoutingCases :many
-- What routes see of a workspace's problems, latest first: the given one, and those seen since a time.
WITH recent AS (
    SELECT p.id, p.title, p.criticality, p.last_seen, coalesce(nullif(p.shown_id, ''), p.best_id) AS shown FROM problems p
    WHERE p.workspace = @workspace AND (p.id = @problem_id OR p.last_seen > @since AND p.merged_into = '' AND NOT p.latent)
    ORDER BY p.id = @problem_id DESC, p.last_seen DESC LIMIT @most
)
SELECT recent.id, recent.title, recent.criticality, recent.last_seen, account.body, account.gateway
FROM recent, LATERAL (
    (SELECT r.body, r.gateway FROM reports r WHERE r.id = recent.shown)
    UNION ALL
    (SELECT o.body, o.gateway FROM observations o WHERE o.problem_id = recent.id LIMIT 1)
    LIMIT 1
) AS account
ORDER BY recent.last_seen DESC;
