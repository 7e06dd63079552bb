-- name: OpenLane :exec
INSERT INTO lanes (name) VALUES ($1) ON CONFLICT DO NOTHING;

-- name: OfferLanes :many
-- Gives each free lane to its most urgent delivery, and among equals to the one written longest ago, so that none starves.
UPDATE lanes SET holder = next.subject_id, held_until = now() + @lease::interval
FROM (
    SELECT l.name, d.subject_id, d.destination
    FROM lanes l, LATERAL (
        SELECT w.subject_id, w.destination FROM deliveries w
        WHERE w.lane = l.name AND w.lane <> '' AND (w.urgency < @spare_urgency OR l.spare_at <= now())
        ORDER BY w.urgency, w.calm_at, w.subject_id LIMIT 1
    ) AS d
    WHERE l.free_at <= now() AND l.held_until <= now()
    FOR UPDATE OF l SKIP LOCKED
) AS next
WHERE lanes.name = next.name
RETURNING next.subject_id, next.destination,
    coalesce((SELECT b.route ->> 'channel' FROM bulletins b WHERE b.id = next.subject_id), '')::text AS bulletin_channel;

-- name: SecondsToNextLane :one
SELECT coalesce(extract(epoch FROM min(GREATEST(l.free_at, l.held_until)) - now()), 3600)::float8
FROM lanes l
WHERE GREATEST(l.free_at, l.held_until) > now() AND EXISTS (SELECT FROM deliveries d WHERE d.lane = l.name AND d.lane <> '');

-- name: TakeLane :execrows
UPDATE lanes SET holder = @holder, held_until = now() + @lease::interval
WHERE name = @name AND free_at <= now() AND (holder = @holder OR held_until <= now());

-- name: ReleaseLanes :exec
-- Gives up the subject's turn in the lanes whose names begin so.
UPDATE lanes SET holder = '', held_until = 'epoch' WHERE holder = @holder AND starts_with(name, @prefix);

-- name: RestLanes :exec
-- Keeps the lanes that match the pattern idle for a while.
UPDATE lanes SET
    free_at = GREATEST(free_at, clock_timestamp() + @rest::interval),
    spare_at = GREATEST(spare_at, clock_timestamp() + @spare_rest::interval)
WHERE name = @name OR starts_with(name, @name || ':');

-- name: SecondsOfRest :one
SELECT coalesce(extract(epoch FROM max(free_at) - now()), 0)::float8 FROM lanes WHERE name = $1 AND free_at > now();

-- name: AddTallies :exec
INSERT INTO tallies (name, at, workspace) SELECT unnest(@names::text[]), @at, @workspace;

-- name: NthTally :one
-- The time of the nth latest entry since a time: when that one ages out, there is room again.
SELECT at FROM tallies WHERE name IN (@name, erased_name(@name)) AND at > @since ORDER BY at DESC OFFSET sqlc.arg(n)::bigint - 1 LIMIT 1;

-- name: ListChargeableSources :many
-- The sources that could be charged for an alert or an issue, tokens first.
SELECT source FROM problem_sources
WHERE problem_id = @problem_id AND last_seen >= @since AND critical >= @critical AND reported >= @reported
ORDER BY starts_with(source, 'token:') DESC, last_seen DESC LIMIT 10;
