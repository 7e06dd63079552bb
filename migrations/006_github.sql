-- +goose Up

-- What webhooks and polls have told of. A row outlives its event, so that a repeat is known by its key.
CREATE TABLE github_events (
    key         text PRIMARY KEY,
    workspace   text NOT NULL DEFAULT '*',
    -- Null once it has been applied.
    event       jsonb,
    received_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    due_at      timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX github_events_waiting ON github_events (due_at) WHERE event IS NOT NULL;
CREATE INDEX github_events_by_age ON github_events (received_at);

-- The time from which the next poll lists a repository's issues.
CREATE TABLE github_polls (
    repo      text PRIMARY KEY,
    workspace text NOT NULL DEFAULT '*',
    since     timestamptz NOT NULL
);

ALTER TABLE deliveries
    -- When a poll last read the issue by itself, and the issue's comment count and time when its comments were last read.
    ADD COLUMN looked_at     timestamptz NOT NULL DEFAULT 'epoch',
    ADD COLUMN comments_read text NOT NULL DEFAULT '';

ALTER TABLE repositories
    -- GitHub's name for it in lower case, which differs from the configured one after a rename.
    ADD COLUMN present_name text NOT NULL DEFAULT '',
    ADD COLUMN etag         text NOT NULL DEFAULT '';

-- A release's commits that touched a path, or with an empty path all of them.
CREATE TABLE release_commits (
    release_id bigint NOT NULL REFERENCES releases ON DELETE CASCADE,
    repo       text NOT NULL,
    path       text NOT NULL,
    workspace  text NOT NULL,
    commits    jsonb,
    PRIMARY KEY (release_id, repo, path)
);

CREATE INDEX problems_awaiting_suspect ON problems (workspace, suspect_since) WHERE suspect_since IS NOT NULL;
