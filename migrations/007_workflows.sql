-- +goose Up

-- What the team's own steps said of a report, and what they add to its problem's route.
ALTER TABLE reports ADD COLUMN steps jsonb;
ALTER TABLE problems ADD COLUMN adjustment jsonb NOT NULL DEFAULT '{}';

-- An entry that is claimed while it is still leased has a workflow that did not finish.
ALTER TABLE outbox RENAME COLUMN turn TO sort_key;
ALTER TABLE outbox ADD COLUMN leased boolean NOT NULL DEFAULT false;

-- The first version's workflows cannot replay on this code. Two failures make the dispatcher replace an entry's
-- workflow, which then starts again from these tables.
INSERT INTO outbox (workspace, job, subject_id, priority)
SELECT workspace, 'wake', id, 2 FROM reports WHERE evidence_due_at IS NOT NULL
UNION
SELECT workspace, 'wake', founder_id, 2 FROM problems
WHERE status = 'open' AND founder_id <> '' AND last_seen > now() - interval '7 days';
UPDATE outbox SET failures = 2, ready_at = '-infinity' WHERE failures < 2 AND job <> 'observe';

-- The outbox of problems' and digests' workflows. A change sets signal_at in its own transaction, so no wake-up is
-- lost, and many changes make one signal.
CREATE TABLE wakeups (
    subject_id   text COLLATE "C" PRIMARY KEY,
    workspace    text NOT NULL,
    signal_at    timestamptz,
    urgent       boolean NOT NULL DEFAULT false,
    -- When the workflow should have planned again by itself. If it has not, Temporal has lost it or it is stuck.
    overdue_at   timestamptz,
    -- It has been signalled, and has not planned since.
    leased       boolean NOT NULL DEFAULT false,
    failures     integer NOT NULL DEFAULT 0,
    error        text NOT NULL DEFAULT '',
    -- From when a duplicate, or a new source, is worth a signal. Null means that it is not.
    counts_from  timestamptz,
    sources_from timestamptz
) WITH (fillfactor = 80);
CREATE INDEX wakeups_due ON wakeups (LEAST(signal_at, overdue_at));
CREATE INDEX wakeups_unanswered ON wakeups (subject_id) WHERE leased OR signal_at IS NOT NULL OR failures > 0;

INSERT INTO wakeups (subject_id, workspace, signal_at, failures, counts_from, sources_from)
SELECT subject_id, min(workspace),
    min(CASE WHEN lane <> '' OR writing_until IS NOT NULL THEN now() WHEN state <> 'preview' OR due_at <= now() THEN due_at END),
    max(CASE WHEN lane <> '' OR writing_until IS NOT NULL THEN 2 ELSE 0 END), now(), now()
FROM deliveries GROUP BY subject_id;
-- Their workflows own these timers now.
UPDATE wakeups SET signal_at = now() WHERE subject_id IN (
    SELECT id FROM problems WHERE snooze IS NOT NULL UNION ALL SELECT id FROM bulletins WHERE ended_at IS NULL AND kind <> 'summary'
);

DROP INDEX deliveries_waiting;
ALTER TABLE deliveries
    DROP CONSTRAINT delivery_destination,
    DROP COLUMN due_at,
    DROP COLUMN lane,
    -- The write that is next, and the rate limit that it waits for. The second is empty while it is being made or retried.
    ADD COLUMN activity   text NOT NULL DEFAULT '',
    ADD COLUMN rate_limit text NOT NULL DEFAULT '',
    -- Goes up when a write that Temporal is retrying should be dropped and planned afresh.
    ADD COLUMN resumed    integer NOT NULL DEFAULT 0,
    ADD COLUMN alerted_at timestamptz;
ALTER TABLE deliveries RENAME COLUMN calm_at TO next_edit_at;
ALTER TABLE deliveries RENAME COLUMN gist_hash TO outline_hash;
ALTER TABLE deliveries RENAME COLUMN twins_since TO duplicates_since;
ALTER TABLE deliveries RENAME COLUMN twins_at TO duplicates_at;
CREATE INDEX deliveries_waiting ON deliveries (rate_limit, urgency, subject_id) WHERE rate_limit <> '';

-- The pace of calls to a service, and its demands to wait, for all workers.
CREATE TABLE rate_limits (
    name    text PRIMARY KEY,
    workspace text NOT NULL DEFAULT '*',
    free_at timestamptz NOT NULL,
    -- A call is under way, and free_at is when its lease lapses.
    busy    boolean NOT NULL DEFAULT false,
    -- In the future after the clock has stepped back, and then free_at means nothing.
    set_at  timestamptz NOT NULL DEFAULT clock_timestamp()
);
INSERT INTO rate_limits (name, free_at)
SELECT CASE WHEN name LIKE 'slack%' THEN 'throttle of slack posts' ELSE 'throttle of github' END, max(free_at)
FROM lanes WHERE name <> 'github' GROUP BY 1;
DROP TABLE lanes;

ALTER TABLE bulletins RENAME TO digests;
ALTER INDEX bulletins_current RENAME TO digests_current;
ALTER TABLE slack_interactions RENAME COLUMN digest TO hash;
ALTER TABLE problems RENAME COLUMN founder_id TO first_report_id;
ALTER TABLE problems RENAME COLUMN pulse TO rate;
