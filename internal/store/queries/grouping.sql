-- name: CatchUpExemplars :one
-- The exemplars that an earlier snapshot could not see, with this one, and the problems that hold the fingerprints.
-- A vague submission finds no closed problem, even by the same text.
-- OFFSET 0 keeps each lookup on its own index, and a parameter inside a subquery lets Postgres keep one plan.
WITH now AS MATERIALIZED (
    SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint AS next_writer,
           coalesce(pg_current_xact_id_if_assigned()::text::bigint, 0) AS own
), unseen AS MATERIALIZED (
    SELECT written.id, written.family, written.profile, written.pinned FROM (
        SELECT e.workspace, e.id, e.family, e.profile, e.pinned FROM exemplars e
        WHERE e.written_by >= @next_writer::bigint AND e.written_by < (SELECT next_writer FROM now)
        UNION ALL
        SELECT e.workspace, e.id, e.family, e.profile, e.pinned FROM exemplars e
        WHERE e.written_by = ANY ((SELECT @open_writers::bigint[] || own FROM now)::bigint[])
        OFFSET 0
    ) written
    WHERE written.workspace = @origin::text
    ORDER BY written.id LIMIT (SELECT @most::integer)
)
SELECT now.next_writer::bigint AS next_writer,
       (ARRAY(SELECT pg_snapshot_xip(pg_current_snapshot())::text::bigint) || now.own)::bigint[] AS open_writers,
       ARRAY(SELECT family FROM unseen)::bigint[] AS families,
       ARRAY(SELECT profile FROM unseen)::bytea[] AS profiles,
       ARRAY(SELECT family FROM unseen WHERE pinned)::bigint[] AS pinned,
       coalesce((SELECT e.version FROM exemplars e WHERE e.workspace = @origin::text ORDER BY e.version LIMIT 1), @version::integer)::integer AS oldest_version,
       ARRAY(
           SELECT coalesce((
               SELECT e.problem_id
               FROM (SELECT x.workspace, x.id, x.problem_id, x.pinned FROM exemplars x WHERE x.fingerprint = wanted.fingerprint OFFSET 0) e
               WHERE e.workspace = @origin::text AND (
                   SELECT (p.workspace = @workspace::text OR p.handed_over) AND p.resolution NOT IN ('merged', 'rejected')
                       AND (p.status <> 'resolved' AND p.snooze IS NULL OR NOT wanted.vague)
                   FROM problems p WHERE p.id = e.problem_id)
               ORDER BY e.pinned DESC, e.id DESC LIMIT 1), '')
           FROM (SELECT unnest((SELECT @fingerprints::text[])::text[]) AS fingerprint,
                        unnest((SELECT @vague::boolean[])::boolean[]) AS vague) wanted
       )::text[] AS problem_ids
FROM now;

-- name: PageExemplars :many
SELECT id, family, profile, pinned FROM exemplars WHERE workspace = @origin AND id > @after ORDER BY id LIMIT @most;

-- name: ListFamilies :many
SELECT e.family, e.problem_id, e.pinned, e.profile,
       (SELECT p.status = 'resolved' OR p.snooze IS NOT NULL FROM problems p WHERE p.id = e.problem_id)::boolean AS closed
FROM exemplars e
WHERE e.family = ANY ((SELECT @families::bigint[])::bigint[]) AND e.submission_id <> '' AND (
    SELECT (p.workspace = @workspace::text OR p.handed_over) AND p.resolution NOT IN ('merged', 'rejected')
    FROM problems p WHERE p.id = e.problem_id);

-- name: ListProblemExemplars :many
SELECT family, profile FROM exemplars WHERE problem_id = @problem_id AND submission_id <> '' LIMIT (SELECT @most::integer);

-- name: NextFamily :one
SELECT nextval('exemplar_families')::bigint;

-- name: AddExemplar :exec
-- Unless it is pinned, it needs room in the problem and a fingerprint that the problem lacks.
INSERT INTO exemplars (workspace, problem_id, family, submission_id, version, operation, fingerprint, profile, pinned)
SELECT @origin, @problem_id, coalesce(nullif(@family::bigint, 0), nextval('exemplar_families')),
       @submission_id, @version, @operation, @fingerprint, @profile, @pinned
WHERE @pinned::boolean OR (
    SELECT count(*) < @most::integer AND count(*) FILTER (WHERE e.fingerprint = @fingerprint) = 0 FROM exemplars e WHERE e.problem_id = @problem_id);

-- name: MergeExemplars :exec
UPDATE exemplars SET problem_id = @into_id WHERE problem_id = @from_id;

-- name: UnpinExemplars :exec
UPDATE exemplars SET pinned = false WHERE problem_id = @problem_id AND fingerprint = @fingerprint AND pinned;

-- name: ForgetExemplar :exec
UPDATE exemplars SET submission_id = '', version = 0, operation = '', fingerprint = '', profile = '', pinned = false
WHERE submission_id = $1;

-- name: LockStaleExemplars :many
SELECT id, problem_id, submission_id, operation FROM exemplars
WHERE workspace = @origin AND version < @version
ORDER BY submission_id = '' DESC, operation = @operation DESC, id DESC
LIMIT @most FOR UPDATE SKIP LOCKED;

-- name: GetExemplarSource :one
SELECT r.body, r.gateway FROM reports r WHERE r.id = @id::text
UNION ALL
SELECT o.body, o.gateway FROM observations o WHERE o.id = @id::text;

-- name: GetExemplarHeir :one
-- The lock keeps an erasure from missing the exemplar that is about to be made.
SELECT r.id, r.body, r.gateway, r.operation FROM reports r
WHERE r.id = ANY ((SELECT first_reports_of(@problem_id, 200))::text[]) AND r.rejected_at IS NULL
  AND NOT EXISTS (SELECT FROM exemplars e WHERE e.submission_id = r.id)
ORDER BY r.id LIMIT 1 FOR SHARE SKIP LOCKED;

-- name: RewriteExemplar :exec
UPDATE exemplars
SET submission_id = @submission_id, version = @version, operation = @operation, fingerprint = @fingerprint,
    profile = @profile, written_by = DEFAULT
WHERE workspace = @origin AND id = @id AND submission_id = @was_submission_id;

-- name: KeepExemplar :exec
UPDATE exemplars SET version = @version WHERE workspace = @origin AND id = @id AND submission_id <> '';

-- name: DropVacantExemplar :exec
DELETE FROM exemplars WHERE workspace = @origin AND id = @id AND submission_id = '';
