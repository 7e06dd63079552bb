-- +goose Up

ALTER TABLE problems
    ADD COLUMN assignee       text NOT NULL DEFAULT '',
    -- An operator's choice, which overrules the route's. Empty until there is one.
    ADD COLUMN priority       text NOT NULL DEFAULT ''
        CONSTRAINT problem_priority CHECK (priority IN ('', 'urgent', 'high', 'normal', 'low')),
    -- An operator wrote the title. It is unread if that operator was a program that reads agents' text.
    ADD COLUMN title_edited   boolean NOT NULL DEFAULT false,
    ADD COLUMN title_unread   boolean NOT NULL DEFAULT false,
    -- Whether the accepting screen showed accepted_report's own title, and not another that the problem had.
    ADD COLUMN accepted_title boolean NOT NULL DEFAULT false,
    -- Why it is ignored, as an operator put it for agents.
    ADD COLUMN explanation    text NOT NULL DEFAULT '';

-- The priority in force, as a number that sorts: domain.Priority.Level.
ALTER TABLE problems ADD COLUMN priority_level smallint NOT NULL GENERATED ALWAYS AS (
    CASE coalesce(nullif(priority, ''), route ->> 'priority') WHEN 'urgent' THEN 2 WHEN 'high' THEN 1 WHEN 'low' THEN -1 ELSE 0 END
) STORED;

UPDATE problems p SET accepted_title = true FROM reports r
WHERE r.id = p.accepted_report AND (r.title = p.title OR r.id <> coalesce(nullif(p.shown_id, ''), p.best_id));

DROP INDEX problems_by_rank;
CREATE INDEX problems_by_priority ON problems (priority_level, rank, id);
CREATE INDEX events_noted ON events (problem_id, id) WHERE kind = 'noted';
CREATE INDEX problems_by_assignee ON problems (lower(assignee)) WHERE assignee <> '';
CREATE INDEX problems_by_team ON problems (lower(ltrim(route ->> 'team', '@'))) WHERE route ->> 'team' IS NOT NULL;

-- The ids by which the API's own logs know the calls that a report is about. They move and go with their report.
ALTER TABLE reports ADD COLUMN request_ids text[];
CREATE INDEX reports_with_request_ids ON reports (problem_id, id) WHERE request_ids IS NOT NULL;

-- What Earshot and an issue last agreed on (domain.IssueSync), by which a change is told from its echo.
ALTER TABLE deliveries ADD COLUMN issue_sync jsonb;
