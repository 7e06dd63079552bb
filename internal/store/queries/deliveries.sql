-- name: LockDeliveries :many
SELECT * FROM deliveries WHERE subject_id = $1 ORDER BY destination DESC FOR UPDATE;

-- name: SaveDelivery :exec
UPDATE deliveries SET
    state = @state, reason = @reason, content = @content, content_hash = @content_hash, gist_hash = @gist_hash,
    routed_to = @routed_to, routed_for = @routed_for, target = @target, ref = @ref, url = @url, closed = @closed,
    synced_at = @synced_at, state_unsure = @state_unsure, assigned = @assigned, gone_at = @gone_at, overwrite = @overwrite,
    admitted = @admitted, alerted = @alerted, announced = @announced, storm_id = @storm_id,
    edit_admitted = @edit_admitted, last_command = @last_command,
    intent = @intent, searched_for = @searched_for, twins_since = @twins_since, twins_at = @twins_at, writing_until = @writing_until,
    failures = @failures, retry_at = @retry_at, due_at = @due_at, calm_at = @calm_at, lane = @lane, urgency = @urgency
WHERE subject_id = @subject_id AND destination = @destination;

-- name: DeleteDeliveries :exec
DELETE FROM deliveries WHERE subject_id = $1;

-- name: ClaimDueDeliveries :many
-- The claim lapses by itself, so a worker that dies loses nothing.
UPDATE deliveries d SET due_at = now() + @lease::interval
FROM (
    SELECT subject_id, destination FROM deliveries
    WHERE due_at <= now() ORDER BY urgency, due_at LIMIT @most FOR UPDATE SKIP LOCKED
) AS due
WHERE (d.subject_id, d.destination) = (due.subject_id, due.destination)
RETURNING d.subject_id;

-- name: UnparkDeliveries :exec
-- With an empty target, tries every parked delivery again; else those parked on that target.
UPDATE deliveries d SET retry_at = NULL, failures = 0, due_at = now(), lane = ''
FROM (
    SELECT subject_id, destination FROM deliveries p
    WHERE p.state = 'parked' AND @routed_to::text IN ('', p.routed_to) FOR UPDATE SKIP LOCKED
) AS parked
WHERE (d.subject_id, d.destination) = (parked.subject_id, parked.destination);

-- name: RestPreviews :exec
-- Drops the pending refreshes of previews, so that going live publishes a problem only when it next changes.
UPDATE deliveries SET calm_at = now(), due_at = CASE WHEN due_at <= now() THEN due_at END
WHERE state = 'preview' AND calm_at > now();

-- name: IsPaused :one
-- The lock makes a resume wait for whoever is about to mark a delivery as paused, or that one would never be woken.
SELECT EXISTS (SELECT FROM pauses WHERE workspace IN ('*', @workspace::text) FOR KEY SHARE);

-- name: IsPublicRepository :one
SELECT EXISTS (SELECT FROM repositories WHERE name = lower(@name) AND public);

-- name: SetRepositoryPublic :exec
INSERT INTO repositories (name, public) VALUES (lower(@name), @public)
ON CONFLICT (name) DO UPDATE SET public = excluded.public;

-- name: ListNews :many
-- The newest events that a problem's thread or issue may be told of, newest first.
SELECT * FROM events WHERE problem_id = $1 AND (announce OR kind IN ('critical', 'confirmed')) ORDER BY id DESC LIMIT 20;

-- name: IssueOfProblem :one
SELECT target, ref FROM deliveries WHERE subject_id = $1 AND destination = 'github';

-- name: FirstVerifiedCall :one
SELECT gateway FROM reports WHERE problem_id = $1 AND criticality = 2 AND rejected_at IS NULL ORDER BY id LIMIT 1;
