-- +goose Up

-- The event's public name, such as problem.resolved, if webhooks can receive it.
ALTER TABLE events ADD COLUMN topic text NOT NULL DEFAULT '';
CREATE INDEX events_with_topic ON events (problem_id, id) WHERE topic <> '';

-- Where each configured webhook's events begin, so that a new one is sent no history.
CREATE TABLE webhooks (
    id          text PRIMARY KEY,
    workspace   text NOT NULL,
    after_event bigint NOT NULL,
    -- One that leaves the settings and comes back begins anew.
    removed     boolean NOT NULL DEFAULT false
);

CREATE INDEX problems_open_critical ON problems (workspace) WHERE criticality > 0 AND status <> 'resolved';
