-- name: ListExpiredSubmissions :many
(SELECT r.id, coalesce(survivor_of(r.problem_id), '')::text AS problem_id FROM reports r
 WHERE r.id < @first_report AND r.triaged_at IS NOT NULL ORDER BY r.id LIMIT @max_rows::integer)
UNION ALL
(SELECT o.id, coalesce(survivor_of(o.problem_id), '')::text FROM observations o
 WHERE o.id < @first_observation::text AND o.triaged_at IS NOT NULL ORDER BY o.id LIMIT @max_rows::integer);

-- name: StillInProblem :many
SELECT r.id FROM reports r WHERE r.id = ANY (@ids::text[]) AND coalesce(survivor_of(r.problem_id), '') = @problem_id::text;

-- name: ExpireObservations :many
DELETE FROM observations WHERE id = ANY (@ids::text[]) AND coalesce(survivor_of(problem_id), '') = @problem_id::text RETURNING received_at;

-- name: ExpireSourcesAndHours :exec
-- A source that has sent nothing since keeps its place in the count, but not its address.
WITH sources AS (
    UPDATE problem_sources s SET party = 'expired:' || gen_random_uuid(), source = 'expired'
    WHERE s.problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) AND s.last_seen <= @expired_until AND s.source <> 'expired'
), hours AS (
    DELETE FROM problem_hours h WHERE h.problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) AND h.hour + interval '1 hour' < @expired_until
)
UPDATE deliveries SET content = NULL WHERE subject_id = @problem_id AND @shown_text_gone::boolean;

-- name: ExpireProblems :execrows
-- A problem lives while it is unresolved and has been reported, or anything about it is recent.
WITH dead AS (
    SELECT p.id FROM problems p
    WHERE p.id < @first_problem AND (p.status = 'resolved' OR p.report_count = 0 AND p.status = 'open')
      AND p.last_seen < @before AND coalesce(p.resolved_at, p.last_seen) < @before
      AND NOT EXISTS (SELECT FROM reports r WHERE r.problem_id = ANY (parts_of(p.id) || p.id))
      AND NOT EXISTS (SELECT FROM observations o WHERE o.problem_id = ANY (parts_of(p.id) || p.id))
    LIMIT @max_rows FOR UPDATE SKIP LOCKED
), still_counted AS (
    INSERT INTO problem_sources (problem_id, party, source, workspace, reported, critical, last_seen)
    SELECT m.merged_into, s.party, s.source, s.workspace, s.reported, s.critical, s.last_seen
    FROM problem_sources s JOIN problems m ON m.id = s.problem_id JOIN problems survivor ON survivor.id = m.merged_into
    WHERE m.id IN (SELECT id FROM dead) AND survivor.id NOT IN (SELECT id FROM dead)
    ON CONFLICT DO NOTHING
), timelines AS (
    DELETE FROM events WHERE events.problem_id IN (SELECT id FROM dead)
), delivered AS (
    DELETE FROM deliveries WHERE subject_id IN (SELECT id FROM dead)
), woken AS (
    DELETE FROM wakeups WHERE subject_id IN (SELECT id FROM dead)
)
DELETE FROM problems WHERE problems.id IN (SELECT id FROM dead);

-- name: ExpireRecords :one
-- Deletes a batch of each remaining kind of row that has outlived its use, and returns how many went.
WITH old_digests AS (
    DELETE FROM digests WHERE id IN (SELECT b.id FROM digests b WHERE b.last_at < @before::timestamptz LIMIT @max_rows::integer) RETURNING id
), delivered AS (
    DELETE FROM deliveries WHERE subject_id IN (SELECT id FROM old_digests)
), woken AS (
    DELETE FROM wakeups WHERE subject_id IN (SELECT id FROM old_digests)
), old_events AS (
    DELETE FROM events WHERE id IN (SELECT e.id FROM events e WHERE e.problem_id = '' AND e.at < @before LIMIT @max_rows) RETURNING 1
), old_releases AS (
    DELETE FROM releases WHERE id IN (
        SELECT r.id FROM releases r WHERE r.released_at < @before AND EXISTS (
            SELECT FROM releases later WHERE (later.workspace, later.environment) = (r.workspace, r.environment) AND later.released_at > r.released_at
        ) LIMIT @max_rows
    ) RETURNING 1
), old_tokens AS (
    DELETE FROM tokens WHERE revoked_at < @before
), old_exemplars AS (
    DELETE FROM deleted_exemplars WHERE deleted_at < now() - interval '1 day'
), old_usage AS (
    DELETE FROM language_model_usage WHERE day < current_date - 2
), old_tallies AS (
    DELETE FROM tallies WHERE ctid = ANY (ARRAY(SELECT t.ctid FROM tallies t WHERE t.at < now() - interval '1 day' LIMIT @max_rows)) RETURNING 1
)
SELECT ((SELECT count(*) FROM old_digests) + (SELECT count(*) FROM old_events) + (SELECT count(*) FROM old_releases)
    + (SELECT count(*) FROM old_tallies))::bigint;
