-- name: ReadRateLimit :one
-- The seconds until both a limit and its service's throttle are free, which are negative once they are.
SELECT coalesce(extract(epoch FROM max(free_at) FILTER (WHERE NOT busy) - clock_timestamp()), -3600)::float8 AS seconds,
       coalesce(bool_or(busy AND free_at > clock_timestamp()), false)::boolean AS busy
FROM rate_limits WHERE name IN (@name::text, @throttle::text) AND set_at <= clock_timestamp();

-- name: TakeRateLimit :execrows
INSERT INTO rate_limits AS l (name, free_at, busy) VALUES (@name, clock_timestamp() + @lease::interval, true)
ON CONFLICT (name) DO UPDATE SET free_at = excluded.free_at, busy = true, set_at = excluded.set_at
WHERE l.free_at <= clock_timestamp() OR l.set_at > clock_timestamp();

-- name: PauseRateLimit :exec
-- Ends any call's lease, and keeps the limit idle for at least that long.
INSERT INTO rate_limits AS l (name, free_at) VALUES (@name, clock_timestamp() + @pause::interval)
ON CONFLICT (name) DO UPDATE SET busy = false, set_at = excluded.set_at,
    free_at = GREATEST(excluded.free_at, CASE WHEN NOT l.busy AND l.set_at <= clock_timestamp() THEN l.free_at END);

-- name: CountWritesAhead :one
SELECT count(*) FROM deliveries
WHERE rate_limit = @rate_limit AND rate_limit <> '' AND (urgency, subject_id) < (@urgency::smallint, @subject_id::text);

-- name: AddTallies :exec
INSERT INTO tallies (name, at, workspace) SELECT unnest(@names::text[]), @at, @workspace;

-- name: NthTally :one
-- The time of the nth latest entry since a time: when that one ages out, there is room again. An entry from the
-- future was made before the clock stepped back, and would keep the tally full until the clock caught up.
SELECT at FROM tallies WHERE name IN (@name::text, erased_name(@name)) AND at > @since AND at < now() + interval '1 minute'
ORDER BY at DESC OFFSET sqlc.arg(n)::bigint - 1 LIMIT 1;

-- name: ListChargeableSources :many
-- The sources that could be charged for an alert or an issue, tokens first.
SELECT source FROM problem_sources
WHERE problem_id = ANY ((SELECT parts_of(@problem_id))::text[]) AND last_seen >= @since AND critical >= @critical AND reported >= @reported
ORDER BY starts_with(source, 'token:') DESC, last_seen DESC LIMIT 10;
