-- name: GetProblemRow :one
SELECT * FROM problems WHERE id = $1;

-- name: LockProblem :one
SELECT * FROM problems WHERE id = $1 FOR NO KEY UPDATE;

-- name: LockProblems :many
SELECT * FROM problems WHERE id = ANY ((SELECT @ids::text[])::text[]) ORDER BY id FOR NO KEY UPDATE;

-- name: InsertProblems :many
WITH given AS (
    SELECT unnest(@ids::text[]) AS id, unnest(@ats::timestamptz[]) AS at
)
INSERT INTO problems (id, workspace, origin, first_seen, last_seen, spread_at)
SELECT id, @workspace, @origin, at, at, at FROM given
RETURNING *;

-- name: UpdateProblem :exec
UPDATE problems SET
    version = @version, latent = @latent, workspace = @workspace, handed_over = @handed_over,
    status = @status, resolution = @resolution, resolved_at = @resolved_at, fixed_from = @fixed_from,
    fixed_in = @fixed_in, merged_into = @merged_into, accepted_at = @accepted_at, accepted_report = @accepted_report,
    accepted_extent = @accepted_extent, accepted_evidence = @accepted_evidence, text_fixed = @text_fixed, shown_id = @shown_id,
    text_replaced = @text_replaced,
    assignee = @assignee, priority = @priority, title_edited = @title_edited, title_unread = @title_unread,
    accepted_title = @accepted_title, explanation = @explanation,
    snooze = @snooze, workaround = @workaround, public = @public, evidence_request = @evidence_request, last_action = @last_action,
    first_report_id = @first_report_id, best_id = @best_id, title = @title, category = @category, operation = @operation,
    status_code = @status_code, score = @score, defect_score = @defect_score, criticality = @criticality,
    critical_reason = @critical_reason, critical_at = @critical_at, outage = @outage,
    unconfirmed = @unconfirmed, auth_error = @auth_error,
    report_count = @report_count, observation_count = @observation_count, source_count = @source_count,
    expired_reports = @expired_reports, expired_observations = @expired_observations, expired_until = @expired_until,
    agents = @agents, first_seen = @first_seen, last_seen = @last_seen, spread_at = @spread_at, rate = @rate,
    rank = @rank, route = @route, adjustment = @adjustment, suspect = @suspect, suspect_since = @suspect_since
WHERE id = @id;

-- name: AddEvent :exec
INSERT INTO events (workspace, problem_id, report_id, at, kind, actor, detail, announce, topic)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9);

-- name: CountArrivals :many
-- Counts submissions towards their problems, and says in order what was known of each source before.
-- The subquery hides the arrays' length from the planner, which would otherwise plan every call afresh.
WITH arrivals AS (
    SELECT unnest(given.problem_ids) COLLATE "C" AS problem_id, unnest(given.workspaces) AS workspace,
           unnest(given.parties) AS party, unnest(given.sources) AS source, unnest(given.ats) AS at,
           unnest(given.reports) AS reports, unnest(given.observations) AS observations, unnest(given.critical) AS critical
    FROM (
        SELECT @problem_ids::text[] AS problem_ids, @workspaces::text[] AS workspaces,
               @parties::text[] AS parties, @sources::text[] AS sources, @ats::timestamptz[] AS ats,
               @reports::integer[] AS reports, @observations::integer[] AS observations, @critical::boolean[] AS critical
        OFFSET 0
    ) AS given
), hourly AS (
    INSERT INTO problem_hours AS h (problem_id, hour, workspace, reports, observations)
    SELECT problem_id, date_trunc('hour', at, 'UTC'), workspace, sum(reports), sum(observations) FROM arrivals GROUP BY 1, 2, 3
    ON CONFLICT (problem_id, hour) DO UPDATE
    SET reports = h.reports + excluded.reports, observations = h.observations + excluded.observations
), seen AS (
    INSERT INTO problem_sources AS s (problem_id, party, source, workspace, reported, critical, last_seen)
    SELECT problem_id, party, source, workspace, sum(reports) > 0, bool_or(critical), max(at) FROM arrivals GROUP BY 1, 2, 3, 4
    ON CONFLICT (problem_id, party, source) DO UPDATE
    SET reported = s.reported OR excluded.reported, critical = s.critical OR excluded.critical,
        last_seen = GREATEST(s.last_seen, excluded.last_seen)
)
SELECT
    coalesce((SELECT true FROM problem_sources p WHERE p.problem_id = ANY (a.parts) AND p.party = a.party LIMIT 1), false)::boolean AS known_party,
    coalesce((
        SELECT bool_or(p.reported) >= (a.reports > 0) AND bool_or(p.critical) >= a.critical FROM problem_sources p
        WHERE p.problem_id = ANY (a.parts) AND p.party = a.party AND p.source = a.source
    ), false)::boolean AS known_source
FROM (SELECT arrivals.*, parts_of(arrivals.problem_id) AS parts FROM arrivals OFFSET 0) a;

-- name: CountRecentParties :one
SELECT count(*) FROM (
    SELECT DISTINCT party FROM problem_sources WHERE problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) AND last_seen >= @since LIMIT @enough
) AS recent;

-- name: SendsReleases :one
SELECT EXISTS (SELECT FROM releases WHERE workspace = $1 AND environment = 'production');

-- name: SummariseReports :one
-- Reports are grouped first, so that a large problem's are not sorted three times.
WITH alike AS (
    SELECT agent, category, score, criticality, count(*) AS reports, min(id) AS first_id, max(id) AS last_id, min(received_at) AS received_at
    FROM reports WHERE reports.problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) AND rejected_at IS NULL
    GROUP BY agent, category, score, criticality
)
SELECT
    coalesce(sum(reports), 0)::bigint AS reports,
    coalesce(min(first_id), '')::text AS first_id,
    coalesce((array_agg(first_id ORDER BY score DESC, first_id))[1], '')::text AS best_id,
    coalesce((array_agg(last_id ORDER BY criticality DESC, last_id DESC))[1], '')::text AS gravest_id,
    coalesce(max(score) FILTER (WHERE category = ANY (@defects::text[])), 0)::float8 AS defect_score,
    coalesce((array_agg(DISTINCT agent))[1:20], '{}')::text[] AS agents,
    (SELECT count(*) FROM observations o WHERE o.problem_id = ANY ((SELECT parts_of(@problem_id))::text[])) AS observations,
    coalesce(least(min(received_at), (
        SELECT min(o.received_at) FROM observations o WHERE o.problem_id = ANY ((SELECT parts_of(@problem_id))::text[])
    )), 'epoch')::timestamptz AS first_seen
FROM alike;

-- name: ListArrivals :many
-- What a problem's stored submissions add up to, by part, source and hour.
SELECT problem_id::text AS part, source::text AS sender, date_trunc('hour', received_at, 'UTC')::timestamptz AS hour,
       count(*) FILTER (WHERE report)::integer AS reports, count(*) FILTER (WHERE NOT report)::integer AS observations,
       bool_or(critical) AS critical, max(received_at)::timestamptz AS last_seen
FROM (
    SELECT problem_id, source, received_at, true AS report, criticality > 0 AS critical
    FROM reports WHERE reports.problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) AND rejected_at IS NULL
    UNION ALL
    SELECT problem_id, source, received_at, false, false FROM observations WHERE observations.problem_id = ANY ((SELECT parts_of(@problem_id))::text[])
) AS arrivals
GROUP BY 1, 2, 3;

-- name: ClearArrivals :exec
-- Keeps what only expired submissions account for.
WITH hours AS (DELETE FROM problem_hours h WHERE h.problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) AND h.hour > @expired_until)
DELETE FROM problem_sources s WHERE s.problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) AND s.last_seen > @expired_until;

-- name: RestoreArrivals :exec
WITH arrivals AS (
    SELECT unnest(@parts::text[]) AS part,
           unnest(@parties::text[]) AS party, unnest(@sources::text[]) AS source, unnest(@hours::timestamptz[]) AS hour,
           unnest(@reports::integer[]) AS reports, unnest(@observations::integer[]) AS observations,
           unnest(@critical::boolean[]) AS critical, unnest(@last_seen::timestamptz[]) AS last_seen
), hourly AS (
    INSERT INTO problem_hours (problem_id, hour, workspace, reports, observations)
    SELECT part, hour, @workspace, sum(reports), sum(observations) FROM arrivals GROUP BY part, hour
    ON CONFLICT DO NOTHING
)
INSERT INTO problem_sources (problem_id, party, source, workspace, reported, critical, last_seen)
SELECT part, party, source, @workspace, sum(reports) > 0, bool_or(critical), max(last_seen)
FROM arrivals GROUP BY part, party, source
ON CONFLICT DO NOTHING;

-- name: SummariseSources :one
SELECT count(DISTINCT party) AS parties, coalesce(max(last_seen), 'epoch')::timestamptz AS last_seen
FROM problem_sources WHERE problem_id = ANY ((SELECT parts_of(@problem_id))::text[]);

-- name: FindStandIn :one
-- The latest report of a problem that is as critical as one that has left, if others also have its agent and its defect score.
WITH counted AS NOT MATERIALIZED (
    SELECT * FROM reports r WHERE r.problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) AND r.rejected_at IS NULL
)
SELECT c.received_at, coalesce(c.assessment ->> 'critical_reason', '')::text AS critical_reason
FROM unnest(parts_of(@problem_id)) AS part (id), LATERAL (
    SELECT l.id, l.received_at, l.assessment FROM reports l
    WHERE l.problem_id = part.id AND l.rejected_at IS NULL AND l.criticality >= @criticality::smallint
    ORDER BY l.id DESC LIMIT 1
) c
WHERE EXISTS (SELECT FROM counted a WHERE a.agent = @agent::text)
  AND (@defect_score::float8 = 0 OR EXISTS (SELECT FROM counted d WHERE d.category = ANY (@defects::text[]) AND d.score >= @defect_score))
ORDER BY c.id DESC LIMIT 1;

-- name: UncountReport :exec
-- Stops counting a report in its hour, and recounts what its source has sent.
WITH its_hour AS (
    SELECT h.problem_id, h.hour FROM problem_hours h
    WHERE h.problem_id = ANY ((SELECT parts_of(@problem_id))::text[])
      AND h.hour = date_trunc('hour', @at::timestamptz, 'UTC') AND h.reports > 0
    LIMIT 1
), rest AS (
    SELECT bool_or(report) AS reported, bool_or(critical) AS critical, max(received_at) AS last_seen FROM (
        SELECT r.received_at, true AS report, r.criticality > 0 AS critical FROM reports r
        WHERE r.source = @sender::text AND r.triaged_at IS NOT NULL AND r.problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) AND r.rejected_at IS NULL
        UNION ALL
        SELECT o.received_at, false, false FROM observations o WHERE o.source = @sender AND o.problem_id = ANY ((SELECT parts_of(@problem_id))::text[])
    ) AS arrivals
), lowered AS (
    UPDATE problem_hours h SET reports = h.reports - 1
    WHERE (h.problem_id, h.hour) IN (SELECT * FROM its_hour) AND h.reports + h.observations > 1
), emptied AS (
    DELETE FROM problem_hours h
    WHERE (h.problem_id, h.hour) IN (SELECT * FROM its_hour) AND h.reports + h.observations = 1
), kept AS (
    UPDATE problem_sources s SET reported = rest.reported, critical = rest.critical, last_seen = rest.last_seen FROM rest
    WHERE s.problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) AND s.party = @party AND s.source = @sender AND rest.last_seen IS NOT NULL
)
DELETE FROM problem_sources s USING rest
WHERE s.problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) AND s.party = @party AND s.source = @sender AND rest.last_seen IS NULL;

-- name: AnyObservation :one
SELECT * FROM observations WHERE problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) LIMIT 1;

-- name: MergeProblem :exec
-- Makes one problem, and those that were merged into it, parts of another.
WITH settled AS (
    DELETE FROM suggestions g WHERE g.problem_id = @from_id::text OR g.other_id = @from_id
)
UPDATE problems SET merged_into = @into_id WHERE id = ANY ((SELECT parts_of(@from_id))::text[]);

-- name: UnmergeProblem :exec
UPDATE problems SET merged_into = '' WHERE id = $1;

-- name: SetProblemRoute :exec
UPDATE problems SET route = $2 WHERE id = $1;

-- name: BestReport :one
-- Of equals the latest, which retention will take last.
SELECT * FROM reports WHERE problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) AND rejected_at IS NULL ORDER BY score DESC, id DESC LIMIT 1;

-- name: MarkSourceCritical :exec
UPDATE problem_sources SET critical = true WHERE problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) AND party = @party AND source = @source;
