-- +goose Up

-- What Earshot has read of each repository, so that routing never waits for GitHub.
CREATE TABLE repositories (
    -- In lower case.
    name         text PRIMARY KEY,
    workspace    text NOT NULL DEFAULT '*',
    public       boolean NOT NULL DEFAULT false,
    codeowners   text NOT NULL DEFAULT '',
    files        text[] NOT NULL DEFAULT '{}',
    -- When codeowners or files last changed.
    changed_at   timestamptz NOT NULL DEFAULT now(),
    -- GitHub's name for it in lower case, which differs from the configured one after a rename.
    present_name text NOT NULL DEFAULT '',
    etag         text NOT NULL DEFAULT ''
);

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

-- A release's commits that touched a path, or with an empty path all of them.
CREATE TABLE release_commits (
    release_id bigint NOT NULL REFERENCES releases ON DELETE CASCADE,
    repo       text NOT NULL,
    path       text NOT NULL,
    workspace  text NOT NULL,
    commits    jsonb,
    PRIMARY KEY (release_id, repo, path)
);
