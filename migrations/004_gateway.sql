-- +goose Up

-- The gateway's record of each tool call. It never holds arguments or payloads.
CREATE TABLE calls (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    workspace   text NOT NULL,
    deployment  text NOT NULL,
    -- A token's id, a keyed hash of a session or a credential, or an address.
    caller      text NOT NULL,
    agent       text NOT NULL,
    tool        text NOT NULL,
    method      text NOT NULL,
    path        text NOT NULL,
    outcome     text NOT NULL,
    status_code integer,
    latency_ms  bigint NOT NULL,
    unverified  boolean NOT NULL,
    at          timestamptz NOT NULL
);
CREATE INDEX calls_by_caller ON calls (caller, deployment, lower(tool), (outcome <> 'ok'), at);
CREATE INDEX calls_by_time ON calls (at);

CREATE TABLE call_hours (
    hour       timestamptz NOT NULL,
    workspace  text NOT NULL,
    deployment text NOT NULL,
    tool       text NOT NULL,
    calls      bigint NOT NULL,
    failures   bigint NOT NULL,
    -- The sum over its calls.
    latency_ms bigint NOT NULL,
    PRIMARY KEY (hour, workspace, deployment, tool)
) WITH (fillfactor = 80);

-- What quotas count. It is apart from call_hours because retention may be shorter than a month.
CREATE TABLE call_months (
    month      timestamptz NOT NULL,
    deployment text NOT NULL,
    workspace  text NOT NULL,
    calls      bigint NOT NULL,
    PRIMARY KEY (month, deployment)
) WITH (fillfactor = 50);

-- The processes that may hold calls which are not written yet.
CREATE TABLE call_writers (
    id         text PRIMARY KEY,
    workspace  text NOT NULL DEFAULT '*',
    -- Every call that the process made before this time is in the calls table.
    flushed_at timestamptz NOT NULL
);

-- What give_feedback has filed: it gives a repeat the same receipt, and a deployment its hourly count.
CREATE TABLE tool_filings (
    -- A keyed hash of the deployment, the caller and the arguments.
    key        bytea PRIMARY KEY,
    workspace  text NOT NULL,
    deployment text NOT NULL,
    verified   boolean NOT NULL,
    -- Empty while the report is being stored.
    receipt_id text NOT NULL DEFAULT '',
    at         timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX tool_filings_by_deployment ON tool_filings (workspace, deployment, verified, at);
