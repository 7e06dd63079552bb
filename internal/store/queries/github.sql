-- name: AddGitHubEvent :execrows
INSERT INTO github_events (key, event) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: ListDueGitHubEvents :many
-- Commands go last, since each needs a call to GitHub.
SELECT event, received_at FROM github_events WHERE event IS NOT NULL AND due_at <= now()
ORDER BY event ->> 'change' = 'evidence', received_at LIMIT $1;

-- name: FinishGitHubEvent :execrows
UPDATE github_events SET event = NULL WHERE key = $1 AND event IS NOT NULL;

-- name: PostponeGitHubEvent :exec
UPDATE github_events SET due_at = now() + @wait::interval WHERE key = @key;

-- name: DropGitHubEvent :exec
DELETE FROM github_events WHERE key = $1 AND event IS NOT NULL;

-- name: ExpireGitHubEvents :execrows
DELETE FROM github_events WHERE key IN (SELECT old.key FROM github_events old WHERE old.received_at < $1 LIMIT 10000);

-- name: DeliveryOfIssue :one
SELECT * FROM deliveries WHERE destination = 'github' AND lower(target) = lower(@repo) AND ref = @ref AND ref <> '' LIMIT 1;

-- name: ListDeliveriesByIssueNumber :many
SELECT * FROM deliveries WHERE destination = 'github' AND ref = $1 AND ref <> '';

-- name: LockIssueDelivery :one
SELECT * FROM deliveries WHERE subject_id = $1 AND destination = 'github' FOR UPDATE;

-- name: SetIssueState :exec
UPDATE deliveries SET closed = $2, synced_at = $3 WHERE subject_id = $1 AND destination = 'github';

-- name: SetIssuePlace :exec
UPDATE deliveries SET target = $2, ref = $3, url = $4 WHERE subject_id = $1 AND destination = 'github';

-- name: SetIssueDeleted :exec
UPDATE deliveries SET
    ref = '', url = '', content_hash = '', outline_hash = '', alerted = 0, closed = false, state_unsure = false, assigned = false, overwrite = false,
    intent = NULL, synced_at = NULL, duplicates_since = NULL, duplicates_at = NULL, gone_at = now()
WHERE subject_id = $1 AND destination = 'github';

-- name: SetIssueCommentsRead :exec
UPDATE deliveries SET comments_read = $2 WHERE subject_id = $1 AND destination = 'github';

-- name: DecidedElsewhereSince :one
-- Whether a problem was closed or opened after a time, other than from GitHub.
SELECT EXISTS (
    SELECT FROM events WHERE problem_id = @problem_id AND at > @since AND NOT starts_with(actor, @github_prefix)
        AND kind IN ('resolved', 'ignored', 'reopened', 'regressed')
);

-- name: ListPolledRepositories :many
-- Every repository that holds one of Earshot's issues. A first poll goes back to the oldest of their problems.
SELECT held.repo::text AS name, coalesce(
    (SELECT g.since FROM github_polls g WHERE g.repo = held.repo),
    (SELECT min(p.first_seen) FROM deliveries d JOIN problems p ON p.id = d.subject_id
     WHERE d.destination = 'github' AND d.ref <> '' AND lower(d.target) = held.repo),
    now()
)::timestamptz AS since
FROM (SELECT DISTINCT lower(target) AS repo FROM deliveries WHERE destination = 'github' AND ref <> '') AS held
ORDER BY since;

-- name: IssuesToPoll :one
-- An issue is active while it is open and for a day after, when a reopening or a command is still likely.
SELECT EXISTS (
    SELECT FROM deliveries d WHERE d.destination = 'github' AND d.ref <> ''
      AND (NOT d.closed OR d.synced_at > now() - interval '1 day')
) AS active, EXISTS (SELECT FROM deliveries d WHERE d.destination = 'github' AND d.ref <> '' AND d.closed) AS closed;

-- name: SetPolledSince :exec
INSERT INTO github_polls (repo, since) VALUES ($1, $2) ON CONFLICT (repo) DO UPDATE SET since = excluded.since;

-- name: TakeIssuesToLookAt :many
-- The open issues that have gone longest without being read by themselves.
UPDATE deliveries SET looked_at = now()
WHERE destination = 'github' AND subject_id IN (
    SELECT d.subject_id FROM deliveries d WHERE d.destination = 'github' AND d.ref <> '' AND NOT d.closed
    ORDER BY d.looked_at LIMIT $1 FOR UPDATE SKIP LOCKED
)
RETURNING *;

-- name: SetRepositorySettings :one
INSERT INTO repositories (name, present_name, public) VALUES (lower(@name), lower(@present_name), @public)
ON CONFLICT (name) DO UPDATE SET present_name = excluded.present_name, public = excluded.public
RETURNING etag;

-- name: SetRepositoryOwnership :one
UPDATE repositories SET etag = @etag, codeowners = @codeowners, files = @files,
    changed_at = CASE WHEN codeowners = @codeowners AND files = @files THEN changed_at ELSE now() END
WHERE name = lower(@name)
RETURNING (changed_at = now())::boolean;

-- name: RerouteRecentIssues :exec
-- Has the issues looked at again that may have been routed just before a repository's owners were read.
INSERT INTO wakeups (subject_id, workspace, signal_at)
SELECT d.subject_id, p.workspace, 'epoch' FROM deliveries d JOIN problems p ON p.id = d.subject_id
WHERE d.destination = 'github' AND d.ref <> '' AND lower(d.target) = lower(@repo) AND NOT d.closed
    AND p.first_seen > now() - interval '1 hour'
ON CONFLICT (subject_id) DO UPDATE SET signal_at = 'epoch';

-- name: ListRepositoryNames :many
SELECT name FROM repositories WHERE present_name = lower(@present_name);

-- name: ListProblemsAwaitingSuspect :many
-- Only problems with a release just before them, so a release that is told of late still finds its problems.
SELECT DISTINCT ON (p.id) p.id, p.suspect_since, p.route, sqlc.embed(r)
FROM releases r JOIN problems p
    ON p.workspace = r.workspace AND p.suspect_since BETWEEN r.released_at AND r.released_at + @within::interval
WHERE r.workspace = ANY (@workspaces::text[]) AND r.environment = 'production' AND r.released_at > now() - 2 * @within::interval
ORDER BY p.id, r.released_at DESC, r.id DESC LIMIT @most;

-- name: ListReleasesBefore :many
SELECT b.* FROM releases b JOIN releases r ON (b.workspace, b.environment) = (r.workspace, r.environment)
WHERE r.id = $1 AND b.released_at <= r.released_at AND (b.released_at, b.id) < (r.released_at, r.id)
ORDER BY b.released_at DESC, b.id DESC LIMIT $2;

-- name: GetReleaseCommits :one
SELECT commits FROM release_commits WHERE release_id = $1 AND repo = $2 AND path = $3;

-- name: AddReleaseCommits :exec
INSERT INTO release_commits (release_id, repo, path, workspace, commits) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING;
