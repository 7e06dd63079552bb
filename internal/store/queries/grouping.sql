-- name: ChangedExemplars :one
-- The exemplars whose changes an earlier snapshot could not see, with this snapshot.
-- OFFSET 0 keeps each lookup on its own index, and a parameter inside a subquery lets Postgres keep one plan.
WITH now AS MATERIALIZED (
    SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint AS next_writer,
           coalesce(pg_current_xact_id_if_assigned()::text::bigint, 0) AS own
), written AS NOT MATERIALIZED (
    SELECT e.workspace, e.id, e.written_by FROM exemplars e
    UNION ALL
    SELECT d.workspace, d.id, d.written_by FROM deleted_exemplars d
), unseen AS MATERIALIZED (
    SELECT changed.id, changed.written_by FROM (
        SELECT w.* FROM written w
        WHERE w.written_by >= @next_writer::bigint AND w.written_by < (SELECT next_writer FROM now)
        UNION ALL
        SELECT w.* FROM written w WHERE w.written_by = ANY ((SELECT @open_writers::bigint[] || own FROM now)::bigint[])
        OFFSET 0
    ) changed
    WHERE changed.workspace = @origin::text
)
SELECT now.next_writer::bigint AS next_writer,
       (ARRAY(SELECT pg_snapshot_xip(pg_current_snapshot())::text::bigint) || now.own)::bigint[] AS open_writers,
       ARRAY(SELECT id FROM unseen)::bigint[] AS ids,
       EXISTS (SELECT FROM unseen WHERE written_by = now.own) AS uncommitted,
       coalesce((SELECT e.version FROM exemplars e WHERE e.workspace = @origin::text ORDER BY e.version LIMIT 1),
                @version::integer)::integer AS oldest_version,
       -- A crash resets the statistics, and a standby has its own.
       coalesce(pg_stat_get_bgwriter_stat_reset_time(), 'epoch')::timestamptz AS recovered_at
FROM now;

-- name: ListExemplarIDs :many
SELECT id FROM exemplars WHERE workspace = @origin;

-- name: ListLiveExemplars :many
-- Leaves out those that attract nothing.
SELECT e.id, e.family, e.problem_id, e.submission_id, e.operation, e.fingerprint, e.profile, e.embedding, e.pinned, p.workspace,
       p.handed_over, (p.status = 'resolved' OR p.snooze IS NOT NULL)::boolean AS closed
FROM exemplars e CROSS JOIN LATERAL (SELECT * FROM problems WHERE problems.id = e.problem_id OFFSET 0) p
WHERE e.workspace = @origin AND e.id = ANY ((SELECT @ids::bigint[])::bigint[]) AND e.submission_id <> ''
  AND p.resolution NOT IN ('merged', 'rejected');

-- name: ListProblemExemplars :many
SELECT family, submission_id, operation, fingerprint, profile FROM exemplars
WHERE problem_id = @problem_id AND submission_id <> ''
LIMIT (SELECT @most::integer);

-- name: AddExemplar :exec
-- Unless it is pinned, it needs room in the problem and a fingerprint that the problem lacks.
INSERT INTO exemplars (
    workspace, problem_id, family, submission_id, version, operation, fingerprint, profile, embedding, pinned, reconsider)
SELECT @origin, @problem_id, coalesce(nullif(@family::bigint, 0), nextval('exemplar_families')),
       @submission_id, @version, @operation, @fingerprint, @profile, @embedding, @pinned, @family::bigint <> 0
WHERE @pinned::boolean OR (
    SELECT count(*) < @most::integer AND count(*) FILTER (WHERE e.fingerprint = @fingerprint) = 0
    FROM exemplars e WHERE e.problem_id = @problem_id);

-- name: MergeExemplars :exec
UPDATE exemplars SET problem_id = @into_id WHERE problem_id = @from_id;

-- name: UniteFamilies :exec
UPDATE exemplars e
SET family = (SELECT min(x.family) FROM exemplars x WHERE x.problem_id = $1), reconsider = true
WHERE e.problem_id = $1;

-- name: UnpinExemplars :exec
UPDATE exemplars SET pinned = false
WHERE problem_id = @problem_id AND fingerprint = @fingerprint AND pinned;

-- name: ForgetExemplars :exec
UPDATE exemplars
SET submission_id = '', version = 0, operation = '', fingerprint = '', profile = '', embedding = '', pinned = false
WHERE submission_id = ANY (@submission_ids::text[]);

-- name: ListStaleExemplars :many
SELECT id, problem_id, submission_id, operation FROM exemplars
WHERE workspace = @origin AND version < @version
ORDER BY submission_id = '' DESC, id DESC LIMIT @most;

-- name: GetExemplarSource :one
SELECT r.body, r.gateway FROM reports r WHERE r.id = @id::text
UNION ALL
SELECT o.body, o.gateway FROM observations o WHERE o.id = @id::text;

-- name: GetExemplarHeir :one
-- A merged problem may hold several faults, so a report comes first if no exemplar has its operation, or is from its part.
WITH kept AS MATERIALIZED (
    SELECT e.submission_id, e.operation, (SELECT k.problem_id FROM reports k WHERE k.id = e.submission_id) AS part
    FROM exemplars e WHERE e.problem_id = @problem_id::text AND e.submission_id <> ''
), candidates AS (
    SELECT first.id FROM unnest(parts_of(@problem_id::text)) AS part, LATERAL (
        SELECT f.id FROM reports f WHERE f.problem_id = part AND f.rejected_at IS NULL ORDER BY f.id LIMIT 20) first
    UNION ALL
    (SELECT l.id FROM reports l WHERE l.problem_id = @problem_id::text ORDER BY l.id DESC LIMIT 200)
)
SELECT r.id, r.body, r.gateway, r.operation FROM reports r
WHERE r.id = ANY (ARRAY(SELECT c.id FROM candidates c)) AND r.rejected_at IS NULL
  AND NOT EXISTS (SELECT FROM kept WHERE kept.submission_id = r.id)
ORDER BY EXISTS (SELECT FROM kept WHERE kept.operation = r.operation), EXISTS (SELECT FROM kept WHERE kept.part = r.problem_id), r.id
LIMIT 1 FOR SHARE OF r SKIP LOCKED;

-- name: RewriteExemplar :exec
UPDATE exemplars
SET submission_id = @submission_id, version = @version, operation = @operation, fingerprint = @fingerprint,
    profile = @profile, embedding = CASE WHEN submission_id = @submission_id THEN embedding END
WHERE exemplars.workspace = @origin AND exemplars.id = @id AND submission_id = @was_submission_id AND version < @version
  -- The lock keeps a rejection or an erasure from missing the exemplar that is being made of an heir.
  AND (@was_submission_id = @submission_id OR EXISTS (
      SELECT FROM reports r WHERE r.id = @submission_id AND survivor_of(r.problem_id) = exemplars.problem_id AND r.rejected_at IS NULL
      FOR SHARE SKIP LOCKED));

-- name: KeepExemplar :exec
UPDATE exemplars SET version = @version, embedding = ''
WHERE workspace = @origin AND id = @id AND submission_id <> '';

-- name: DropVacantExemplar :exec
DELETE FROM exemplars WHERE workspace = @origin AND id = @id AND submission_id = '';

-- name: ListExemplarsToEmbed :many
-- The newest first, since their problems are the likeliest to be reported again.
SELECT workspace AS origin, id, submission_id, operation FROM exemplars
WHERE embedding IS NULL ORDER BY id DESC LIMIT @most;

-- name: SetEmbedding :exec
UPDATE exemplars SET embedding = @embedding, reconsider = true
WHERE workspace = @origin AND id = @id AND submission_id = @submission_id AND embedding IS NULL;

-- name: TakeProblemsToReconsider :many
-- A crash after this loses only a second look, which the problem's next exemplar brings again.
WITH taken AS (
    UPDATE exemplars e SET reconsider = false
    WHERE (e.workspace, e.id) IN (
        SELECT x.workspace, x.id FROM exemplars x WHERE x.reconsider ORDER BY x.id LIMIT @most FOR UPDATE SKIP LOCKED)
    RETURNING e.problem_id
)
SELECT p.id, p.origin, p.workspace FROM problems p WHERE p.id IN (SELECT problem_id FROM taken) ORDER BY p.id;

-- name: SuggestMerge :exec
-- Where a language model has had its say on both problems, the matcher only suggests.
WITH pair AS (
    SELECT p.workspace, EXISTS (SELECT FROM reports r WHERE r.id = p.first_report_id AND r.opinion IS NOT NULL AND r.opinion ->> 'failure' IS NULL) AS judged
    FROM problems p WHERE p.id IN (@problem_id, @other_id) AND p.merged_into = ''
)
INSERT INTO suggestions AS s (problem_id, other_id, workspace, score, reason, automatic)
SELECT @problem_id, @other_id, min(workspace), @score, @reason, @by_language_model::boolean OR NOT bool_and(judged)
FROM pair HAVING count(*) = 2 AND count(DISTINCT workspace) = 1
ON CONFLICT (problem_id, other_id) DO UPDATE
SET score = excluded.score, reason = excluded.reason, automatic = s.automatic OR excluded.automatic
WHERE NOT s.dismissed;

-- name: ListAutomaticSuggestions :many
SELECT problem_id, other_id, reason FROM suggestions WHERE automatic ORDER BY score DESC, problem_id, other_id LIMIT @most;

-- name: TakeAutomaticSuggestion :execrows
UPDATE suggestions SET automatic = false WHERE problem_id = $1 AND other_id = $2 AND automatic;

-- name: AnyActedOn :one
SELECT (EXISTS (SELECT FROM events v WHERE v.problem_id = ANY (@ids::text[]) AND v.actor NOT IN ('', @own_name::text))
    OR EXISTS (SELECT FROM suggestions s WHERE s.dismissed AND (s.problem_id = ANY (@ids::text[]) OR s.other_id = ANY (@ids::text[])))
)::boolean;

-- name: NoteLocalModel :exec
WITH gone AS (
    DELETE FROM local_models m WHERE m.seen_at < now() - interval '1 day' AND m.host <> @host
)
INSERT INTO local_models (host, state, detail, fast) VALUES (@host, @state, @detail, @fast)
ON CONFLICT (host) DO UPDATE SET state = excluded.state, detail = excluded.detail, fast = excluded.fast, seen_at = now();

-- name: WorstLocalModel :one
SELECT state, detail, fast FROM local_models WHERE seen_at > now() - interval '1 minute'
ORDER BY state = 'missing' DESC, state = 'loading' DESC, fast LIMIT 1;
