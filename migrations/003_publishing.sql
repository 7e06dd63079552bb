-- +goose Up

-- Messages about more than one problem: a storm's digest, a morning summary, a warning.
CREATE TABLE bulletins (
    id         text COLLATE "C" PRIMARY KEY,
    workspace  text NOT NULL,
    kind       text NOT NULL,
    -- What makes it the only one: a storm's channel, a summary's date, a trouble's name.
    key        text NOT NULL,
    route      jsonb NOT NULL,
    -- A warning's words. Lists of problems are read when it is rendered, so that erased text leaves them.
    text       text NOT NULL DEFAULT '',
    created_at timestamptz NOT NULL,
    last_at    timestamptz NOT NULL,
    ended_at   timestamptz
);
CREATE UNIQUE INDEX bulletins_current ON bulletins (workspace, kind, key) WHERE ended_at IS NULL;

-- One row for each problem or bulletin and destination. The table is also their queue: every change to a
-- subject sets due_at in the same transaction, so no wake-up can be lost.
CREATE TABLE deliveries (
    subject_id    text COLLATE "C" NOT NULL,
    destination   text NOT NULL CONSTRAINT delivery_destination CHECK (destination IN ('slack', 'github')),
    workspace     text NOT NULL,
    state         text NOT NULL DEFAULT 'none',
    -- Why it is in that state, in words for an operator.
    reason        text NOT NULL DEFAULT '',
    -- The message or issue as last sent, or as it would be.
    content       jsonb,
    -- Digests of what was last sent: all of it, and all but its counts.
    content_hash  text NOT NULL DEFAULT '',
    gist_hash     text NOT NULL DEFAULT '',

    -- The channel or repository as configured, and as the service knows it (a channel's id, a new name).
    routed_to     text NOT NULL DEFAULT '',
    target        text NOT NULL DEFAULT '',
    -- The workspace that chose that target. After a hand-over it differs from the subject's.
    routed_for    text NOT NULL DEFAULT '',
    -- The message's ts or the issue's number, once there is one.
    ref           text NOT NULL DEFAULT '',
    url           text NOT NULL DEFAULT '',
    -- Whether the issue was closed when last written or read, and GitHub's time of the last change of that.
    closed        boolean NOT NULL DEFAULT false,
    synced_at     timestamptz,
    -- A write that would close or reopen it has begun, and has not been seen to succeed.
    state_unsure  boolean NOT NULL DEFAULT false,
    assigned      boolean NOT NULL DEFAULT false,
    -- When a person deleted the issue. Only a later acceptance or regression opens another.
    gone_at       timestamptz,
    -- Set by an erasure: the next edit replaces Earshot's part of the issue even if a person changed it.
    overwrite     boolean NOT NULL DEFAULT false,

    -- The last alerting event that passed the caps (1 for an issue that did), and the last events sent.
    admitted      bigint NOT NULL DEFAULT 0,
    alerted       bigint NOT NULL DEFAULT 0,
    announced     bigint NOT NULL DEFAULT 0,
    storm_id      text NOT NULL DEFAULT '',

    intent        jsonb,
    -- The restore after which it was last searched for.
    searched_for  timestamptz NOT NULL DEFAULT 'epoch',
    -- After a write was given up and made again: since when to look for a twin, and when to look next.
    twins_since   timestamptz,
    twins_at      timestamptz,
    writing_until timestamptz,
    failures      integer NOT NULL DEFAULT 0,
    retry_at      timestamptz,

    -- When to look at it again, or null when it is current or in a lane. A change of counts alone waits for calm_at.
    due_at        timestamptz,
    calm_at       timestamptz NOT NULL DEFAULT now(),
    -- The lane in which it waits to write, or empty. Lower urgency goes first.
    lane          text NOT NULL DEFAULT '',
    urgency       smallint NOT NULL DEFAULT 0,

    -- When a poll last read the issue by itself, and the issue's comment count and time when its comments were last read.
    looked_at     timestamptz NOT NULL DEFAULT 'epoch',
    comments_read text NOT NULL DEFAULT '',
    PRIMARY KEY (subject_id, destination)
) WITH (fillfactor = 80);
CREATE INDEX deliveries_due ON deliveries (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX deliveries_waiting ON deliveries (lane, urgency, calm_at, subject_id) WHERE lane <> '';
CREATE INDEX deliveries_by_ref ON deliveries (destination, lower(target), ref) WHERE ref <> '';
CREATE INDEX deliveries_by_state ON deliveries (state, workspace) WHERE state IN ('pending', 'paused', 'parked', 'held');
CREATE INDEX deliveries_by_storm ON deliveries (storm_id) WHERE storm_id <> '';

-- A lane paces the posts to one Slack channel, Slack's other calls, or all of GitHub, for every worker.
CREATE TABLE lanes (
    name       text PRIMARY KEY,
    workspace  text NOT NULL DEFAULT '*',
    free_at    timestamptz NOT NULL DEFAULT 'epoch',
    -- Edits of counts wait until the lane has room to spare.
    spare_at   timestamptz NOT NULL DEFAULT 'epoch',
    -- The subject whose turn it is. The turn lapses by itself, in case its worker dies.
    holder     text NOT NULL DEFAULT '',
    held_until timestamptz NOT NULL DEFAULT 'epoch'
);

-- What the caps count: each alert, issue and write, once under every tally that it belongs to.
CREATE TABLE tallies (
    name      text NOT NULL,
    at        timestamptz NOT NULL,
    workspace text NOT NULL
);
CREATE INDEX tallies_by_name ON tallies (name, at);

-- A row stops all outbound writes of a workspace, or with '*' of every one.
CREATE TABLE pauses (
    workspace text PRIMARY KEY,
    actor     text NOT NULL,
    paused_at timestamptz NOT NULL DEFAULT now()
);

-- Digests of the clicks and forms that came from Slack, kept for longer than a signature lasts, so that a replay does nothing.
CREATE TABLE slack_interactions (
    digest      bytea PRIMARY KEY,
    workspace   text NOT NULL,
    received_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX slack_interactions_by_age ON slack_interactions (received_at);
