-- A list of workspaces that holds '*' means all of them.

-- name: LockTrendSpans :many
SELECT days FROM trend_spans ORDER BY days FOR UPDATE;

-- name: FoldTrendChanges :one
WITH changes AS (
    DELETE FROM trend_changes WHERE ctid = ANY (ARRAY(SELECT c.ctid FROM trend_changes c LIMIT @max_rows))
    RETURNING date_trunc('hour', at, 'UTC') AS hour, workspace, reports, observations, criticality, operation, category, agent
), hours AS (
    INSERT INTO trend_hours AS t (hour, workspace, reports, claimed, verified, observations)
    SELECT hour, workspace, sum(reports), sum(reports * (criticality = 1)::integer), sum(reports * (criticality = 2)::integer), sum(observations)
    FROM changes GROUP BY hour, workspace
    ON CONFLICT (hour, workspace) DO UPDATE SET reports = t.reports + excluded.reports, claimed = t.claimed + excluded.claimed,
        verified = t.verified + excluded.verified, observations = t.observations + excluded.observations
), parts AS (
    SELECT hour, workspace, dimension, value, sum(reports) AS reports FROM (
        SELECT hour, workspace, reports, unnest(ARRAY['operation', 'category', 'agent']) AS dimension,
               unnest(ARRAY[operation, category, agent]) AS value
        FROM changes
    ) AS split WHERE value <> '' GROUP BY hour, workspace, dimension, value
), by_hour AS (
    INSERT INTO trend_parts AS t (hour, workspace, dimension, value, reports)
    SELECT hour, workspace, dimension, value, reports FROM parts
    ON CONFLICT (hour, workspace, dimension, value) DO UPDATE SET reports = t.reports + excluded.reports
), by_span AS (
    INSERT INTO trend_totals AS t (days, workspace, dimension, value, reports)
    SELECT s.days, p.workspace, p.dimension, p.value, sum(p.reports) FROM parts p JOIN trend_spans s ON p.hour >= s.since
    GROUP BY s.days, p.workspace, p.dimension, p.value
    ON CONFLICT (days, workspace, dimension, value) DO UPDATE SET reports = t.reports + excluded.reports
)
SELECT count(*) FROM changes;

-- name: AdvanceTrendSpan :exec
-- Takes the hours that have left a span out of its totals.
WITH moved AS (
    UPDATE trend_spans s SET since = @since WHERE s.days = @days AND s.since < @since
)
INSERT INTO trend_totals AS t (days, workspace, dimension, value, reports)
SELECT @days, p.workspace, p.dimension, p.value, -sum(p.reports) FROM trend_parts p
WHERE p.hour >= (SELECT old.since FROM trend_spans old WHERE old.days = @days) AND p.hour < @since
GROUP BY p.workspace, p.dimension, p.value
ON CONFLICT (days, workspace, dimension, value) DO UPDATE SET reports = t.reports + excluded.reports;

-- name: DropEmptyTrends :exec
-- Operations and agents' names are agents' text, so they go with the last report that held them.
WITH parts AS (DELETE FROM trend_parts WHERE trend_parts.reports = 0),
     hours AS (DELETE FROM trend_hours h WHERE h.reports = 0 AND h.observations = 0)
DELETE FROM trend_totals WHERE trend_totals.reports = 0;

-- name: TrendSeries :many
SELECT hour, sum(reports)::bigint AS reports, sum(claimed)::bigint AS claimed, sum(verified)::bigint AS verified,
       sum(observations)::bigint AS observations
FROM trend_hours WHERE hour >= @since AND ('*' = ANY (@workspaces::text[]) OR workspace = ANY (@workspaces::text[]))
GROUP BY hour;

-- name: TrendLeaders :many
-- Each workspace puts forward its own hundred leaders. Letter case does not count, as in the filters.
SELECT min(top.value)::text AS value, sum(top.reports)::bigint AS reports
FROM (SELECT DISTINCT h.workspace FROM trend_hours h
      WHERE h.hour >= @since AND ('*' = ANY (@workspaces::text[]) OR h.workspace = ANY (@workspaces::text[]))) w,
LATERAL (
    SELECT t.value, t.reports FROM trend_totals t
    WHERE t.days = @days AND t.workspace = w.workspace COLLATE "C" AND t.dimension = @dimension
    ORDER BY t.reports DESC LIMIT 100
) top
GROUP BY lower(top.value COLLATE "default") ORDER BY 2 DESC, 1 LIMIT @max_rows;

-- name: TrendProblems :one
SELECT (
    SELECT count(*) FROM problems n
    WHERE n.first_seen >= @since AND n.first_report_id <> '' AND n.resolution <> 'merged'
      AND ('*' = ANY (@workspaces::text[]) OR n.workspace = ANY (@workspaces::text[]))
) AS created, count(*) AS fixed,
    coalesce(percentile_cont(0.5) WITHIN GROUP (ORDER BY date_part('epoch', p.resolved_at - p.first_seen)), 0)::float8 AS median_seconds
FROM problems p
WHERE p.resolution = 'fixed' AND p.resolved_at >= @since
  AND ('*' = ANY (@workspaces::text[]) OR p.workspace = ANY (@workspaces::text[]));

-- name: ProblemActivity :many
SELECT asked.id::text AS problem_id, (date_part('epoch', hour - @since::timestamptz) / 3600)::integer / @step_hours::integer AS slot,
       sum(reports + observations)::bigint AS total
FROM unnest(@ids::text[]) AS asked (id), LATERAL (
    SELECT h.hour, h.reports, h.observations FROM problem_hours h
    WHERE h.problem_id = ANY ((SELECT parts_of(asked.id))::text[]) AND h.hour >= @since::timestamptz OFFSET 0
) hours
GROUP BY 1, 2;

-- name: QueueSizes :one
-- Counting stops at max_rows.
WITH waiting AS NOT MATERIALIZED (
    SELECT o.workspace FROM problems o WHERE o.status = 'open' AND o.snooze IS NULL AND NOT o.latent
    UNION ALL
    SELECT r.workspace FROM problems r
    WHERE r.id IN (SELECT m.problem_id FROM marks_in_force m) AND r.status = 'reviewed' AND r.snooze IS NULL AND NOT r.latent
)
SELECT (SELECT count(*) FROM (
    SELECT FROM waiting p WHERE p.workspace <> 'platform'
      AND ('*' = ANY (@workspaces::text[]) OR p.workspace = ANY (@workspaces::text[])) LIMIT @max_rows::integer
) i) AS inbox, (SELECT count(*) FROM (
    SELECT FROM waiting p WHERE p.workspace = 'platform'
      AND @workspaces::text[] && ARRAY['*', 'platform'] LIMIT @max_rows::integer
) f) AS platform, (SELECT count(DISTINCT subject_id) FROM (
    SELECT d.subject_id FROM deliveries d WHERE d.state = 'held'
      AND ('*' = ANY (@workspaces::text[]) OR d.workspace = ANY (@workspaces::text[]))
      AND (SELECT p.status FROM problems p WHERE p.id = d.subject_id) <> 'resolved' LIMIT 2 * @max_rows::integer
) h) AS held, EXISTS (
    SELECT FROM deliveries d WHERE d.state = 'parked' AND ('*' = ANY (@workspaces::text[]) OR d.workspace = ANY (@workspaces::text[]))
) AS parked, EXISTS (
    SELECT FROM pauses s WHERE '*' = ANY (@workspaces::text[]) OR s.workspace = ANY (@workspaces::text[]) OR s.workspace = '*'
) AS paused;

-- name: AnyProblemIn :one
SELECT EXISTS (SELECT FROM problems WHERE NOT latent AND ('*' = ANY (@workspaces::text[]) OR workspace = ANY (@workspaces::text[])));

-- name: TrendReleases :many
-- The latest to production and the latest to elsewhere, so that neither crowds the other out.
SELECT * FROM releases WHERE id IN (
    SELECT latest.id FROM unnest(ARRAY[true, false]) AS kind (production), LATERAL (
        SELECT r.id FROM releases r
        WHERE (r.environment = 'production') = kind.production AND r.released_at >= @since
          AND ('*' = ANY (@workspaces::text[]) OR r.workspace = ANY (@workspaces::text[]))
        ORDER BY r.released_at DESC LIMIT @max_rows
    ) latest
) ORDER BY released_at DESC;
