-- name: LockDeliveries :many
SELECT * FROM deliveries WHERE subject_id = $1 ORDER BY destination DESC FOR UPDATE;

-- name: AddDelivery :one
INSERT INTO deliveries (subject_id, destination, workspace) VALUES ($1, $2, $3) RETURNING *;

-- name: SaveDelivery :exec
UPDATE deliveries SET
    state = @state, reason = @reason,
    content = @content, content_hash = @content_hash, outline_hash = @outline_hash, next_edit_at = @next_edit_at,
    routed_to = @routed_to, routed_for = @routed_for, target = @target, ref = @ref, url = @url,
    closed = @closed, synced_at = @synced_at, state_unsure = @state_unsure,
    assigned = @assigned, gone_at = @gone_at, overwrite = @overwrite,
    admitted = @admitted, edit_admitted = @edit_admitted, last_command = @last_command, storm_id = @storm_id,
    alerted = @alerted, alerted_at = @alerted_at, announced = @announced,
    intent = @intent, searched_for = @searched_for, writing_until = @writing_until,
    duplicates_since = @duplicates_since, duplicates_at = @duplicates_at,
    activity = @activity, rate_limit = @rate_limit, urgency = @urgency,
    failures = @failures, retry_at = @retry_at, resumed = @resumed
WHERE subject_id = @subject_id AND destination = @destination;

-- name: ParkDelivery :exec
UPDATE deliveries SET state = 'parked', reason = @reason, failures = failures + 2, retry_at = now() + @wait::interval, rate_limit = ''
WHERE subject_id = @subject_id AND destination = @destination;

-- name: IsTouchedSince :one
-- Whether an operator has acted on a problem, or it has had a reminder, since an event.
SELECT EXISTS (SELECT FROM events WHERE problem_id = $1 AND id > @event_id AND (actor <> '' OR kind = 'reminded'));

-- name: UnparkDeliveries :exec
-- With an empty target, tries every parked delivery again; else those of other subjects that are parked on that target.
WITH unparked AS (
    UPDATE deliveries d SET retry_at = NULL, failures = 0, resumed = d.resumed + 1
    FROM (
        SELECT p.subject_id, p.destination FROM deliveries p
        WHERE p.state = 'parked' AND @routed_to::text IN ('', p.routed_to) AND p.subject_id <> @except_id::text FOR UPDATE SKIP LOCKED
    ) AS parked
    WHERE (d.subject_id, d.destination) = (parked.subject_id, parked.destination)
    RETURNING d.subject_id, d.workspace
)
INSERT INTO wakeups (subject_id, workspace, signal_at) SELECT DISTINCT subject_id, workspace, 'epoch'::timestamptz FROM unparked
ON CONFLICT (subject_id) DO UPDATE SET signal_at = 'epoch';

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
SELECT target, ref, url FROM deliveries WHERE subject_id = $1 AND destination = 'github';

-- name: FirstVerifiedCall :one
SELECT gateway FROM reports WHERE reports.id = (
    SELECT min(first.id) FROM unnest(parts_of(@problem_id)) AS part (id), LATERAL (
        SELECT r.id FROM reports r WHERE r.problem_id = part.id AND r.criticality = 2 AND r.rejected_at IS NULL ORDER BY r.id LIMIT 1
    ) first);
