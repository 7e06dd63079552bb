-- +goose Up

-- A merge or a hand-over rewrites no report. Rows of reports, observations, report_words, problem_sources and
-- problem_hours keep the problem and the workspace under which they were filed. So a problem's rows are those of
-- parts_of(its id), a row's problem is survivor_of(its problem_id), and its workspace is that problem's.
ALTER TABLE problems ALTER COLUMN merged_into TYPE text COLLATE "C";

-- A problem's id, and those of the problems that were merged into it. A merged problem has no parts.
-- +goose StatementBegin
CREATE FUNCTION parts_of(problem text) RETURNS text[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT id FROM problems WHERE id = problem AND merged_into = ''
        UNION ALL
        SELECT id FROM problems WHERE merged_into = problem AND merged_into <> '');
END $$;
-- +goose StatementEnd

-- The problem itself, or the one that it was merged into. A merge repoints earlier merges, so one step is enough.
-- +goose StatementBegin
CREATE FUNCTION survivor_of(problem text) RETURNS text LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    RETURN coalesce((SELECT nullif(merged_into, '') FROM problems WHERE id = problem), problem);
END $$;
-- +goose StatementEnd

-- The workspace that now holds a submission.
-- +goose StatementBegin
CREATE FUNCTION workspace_of(problem text, filed_in text) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce((SELECT workspace FROM problems WHERE id = problem), filed_in);
END $$;
-- +goose StatementEnd

-- The ids of a problem's earliest reports that count. Each part is read in the order of its index.
-- +goose StatementBegin
CREATE FUNCTION first_reports_of(problem text, most integer) RETURNS text[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT r.id FROM unnest(parts_of(problem)) AS part, LATERAL (
            SELECT id FROM reports WHERE problem_id = part AND rejected_at IS NULL ORDER BY id LIMIT most
        ) r ORDER BY r.id LIMIT most);
END $$;
-- +goose StatementEnd

-- The problems that have changed workspace, and where each is now. An index by workspace cannot find their reports.
CREATE TABLE moved_problems (
    problem_id text COLLATE "C" PRIMARY KEY REFERENCES problems ON DELETE CASCADE,
    workspace  text NOT NULL
);

-- Trends count a submission in its problem's workspace, and a hand-over moves the sums.
UPDATE observations o SET workspace = p.workspace FROM problems p WHERE p.id = o.problem_id AND p.workspace <> o.workspace;
ALTER TABLE trend_changes ALTER COLUMN reports TYPE integer, ALTER COLUMN observations TYPE integer;

-- +goose StatementBegin
CREATE OR REPLACE FUNCTION note_report_trend() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF OLD.triaged_at IS NOT NULL THEN
        INSERT INTO trend_changes (workspace, at, reports, criticality, operation, category, agent)
        VALUES (workspace_of(OLD.problem_id, OLD.workspace), OLD.received_at, -1,
                OLD.criticality, OLD.operation, OLD.category, OLD.agent);
    END IF;
    IF NEW.triaged_at IS NOT NULL THEN
        -- Triage files a report under its problem's workspace, which spares it the lookup.
        INSERT INTO trend_changes (workspace, at, reports, criticality, operation, category, agent)
        VALUES (CASE WHEN OLD.triaged_at IS NULL THEN NEW.workspace ELSE workspace_of(NEW.problem_id, NEW.workspace) END,
                NEW.received_at, 1, NEW.criticality, NEW.operation, NEW.category, NEW.agent);
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE OR REPLACE FUNCTION note_observation_trend() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF OLD.problem_id IS NOT NULL AND OLD.via <> 'gateway' THEN
        INSERT INTO trend_changes (workspace, at, reports, observations)
        VALUES (workspace_of(OLD.problem_id, OLD.workspace), OLD.received_at, 0, -1);
    END IF;
    IF NEW.problem_id IS NOT NULL AND NEW.via <> 'gateway' THEN
        INSERT INTO trend_changes (workspace, at, reports, observations)
        VALUES (workspace_of(NEW.problem_id, NEW.workspace), NEW.received_at, 0, 1);
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION note_hand_over() RETURNS trigger LANGUAGE plpgsql SET work_mem = '32MB' AS $$
BEGIN
    INSERT INTO moved_problems VALUES (NEW.id, NEW.workspace)
    ON CONFLICT (problem_id) DO UPDATE SET workspace = excluded.workspace;
    UPDATE deliveries SET workspace = NEW.workspace WHERE subject_id = NEW.id;

    INSERT INTO trend_changes (workspace, at, reports, observations, criticality, operation, category, agent)
    SELECT side.workspace, s.hour, side.sign * s.reports, side.sign * s.observations,
           s.criticality, s.operation, s.category, s.agent
    FROM (
        SELECT date_bin('1 hour', received_at, 'epoch') AS hour, count(*) AS reports, 0 AS observations,
               criticality, operation, category, agent
        FROM reports WHERE problem_id = NEW.id AND triaged_at IS NOT NULL GROUP BY 1, 4, 5, 6, 7
        UNION ALL
        SELECT date_bin('1 hour', received_at, 'epoch'), 0, count(*), 0, '', '', ''
        FROM observations WHERE problem_id = NEW.id AND via <> 'gateway' GROUP BY 1
    ) s, (VALUES (OLD.workspace, -1), (NEW.workspace, 1)) AS side (workspace, sign);
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER note_hand_over AFTER UPDATE ON problems FOR EACH ROW WHEN (OLD.workspace <> NEW.workspace)
EXECUTE FUNCTION note_hand_over();

-- Resolving closes every request for evidence that a problem's reports had by then, without rewriting them.
ALTER TABLE reports ADD COLUMN asked_at timestamptz NOT NULL DEFAULT 'epoch';
ALTER TABLE problems ADD COLUMN requests_closed_at timestamptz;
DROP INDEX reports_asked_by_problem;

-- The problem has shown more than one report, so only a version can tell which one an operator read.
ALTER TABLE problems ADD COLUMN text_replaced boolean NOT NULL DEFAULT false;
UPDATE problems SET text_replaced = true
WHERE best_id <> '' AND coalesce(nullif(shown_id, ''), best_id) <> first_report_id;

-- The operators' recent commands on reports and problems, for undo.
CREATE TABLE commands (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- The workspace that the subject was in.
    workspace   text NOT NULL,
    subject_id  text COLLATE "C" NOT NULL,
    action      text NOT NULL,
    actor       text NOT NULL,
    -- The commands of one bulk request share it.
    undo_id     text NOT NULL,
    at          timestamptz NOT NULL DEFAULT now(),
    problem_ids text[] COLLATE "C" NOT NULL DEFAULT '{}',
    undone      boolean NOT NULL DEFAULT false,
    -- Why it can no longer be undone. Its changed rows have then been deleted.
    obstacle    text NOT NULL DEFAULT ''
);
CREATE INDEX commands_by_subject ON commands (subject_id, id);
CREATE INDEX commands_by_problem ON commands USING gin (problem_ids) WITH (fastupdate = off);
CREATE INDEX commands_by_age ON commands (at);

-- Each row that a command changed.
CREATE TABLE changed_rows (
    command_id bigint NOT NULL REFERENCES commands ON DELETE CASCADE,
    workspace  text NOT NULL,
    table_name text NOT NULL,
    key        jsonb NOT NULL,
    -- The row as it was, or null if the command inserted it.
    original   jsonb,
    -- The columns that the command changed, with their new values, or null if it deleted the row.
    changes    jsonb,
    PRIMARY KEY (command_id, table_name, key)
);

-- Its arguments are the columns of the table's key. It fires only in a transaction that has set earshot.command.
-- +goose StatementBegin
CREATE FUNCTION record_change() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    -- No command changes a report's body, which is large.
    old_row jsonb := to_jsonb(OLD) - 'body';
    new_row jsonb := to_jsonb(NEW) - 'body';
    any_row jsonb := coalesce(old_row, new_row);
BEGIN
    INSERT INTO changed_rows AS c (command_id, workspace, table_name, key, original, changes)
    VALUES (
        current_setting('earshot.command')::bigint, any_row ->> 'workspace', TG_TABLE_NAME,
        (SELECT jsonb_object_agg(name, any_row -> name) FROM unnest(TG_ARGV) AS name), old_row,
        CASE WHEN new_row IS NOT NULL THEN (
            SELECT coalesce(jsonb_object_agg(n.key, n.value), '{}') FROM jsonb_each(new_row) n
            WHERE n.value IS DISTINCT FROM old_row -> n.key
        ) END)
    ON CONFLICT (command_id, table_name, key) DO UPDATE SET changes = coalesce(c.changes, '{}') || excluded.changes;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER record_change AFTER INSERT OR UPDATE ON problems FOR EACH ROW
WHEN (current_setting('earshot.command', true) <> '') EXECUTE FUNCTION record_change('id');
CREATE TRIGGER record_change AFTER UPDATE ON reports FOR EACH ROW
WHEN (current_setting('earshot.command', true) <> '') EXECUTE FUNCTION record_change('id');
CREATE TRIGGER record_change AFTER INSERT OR UPDATE OF problem_id, family, submission_id, pinned OR DELETE ON exemplars FOR EACH ROW
WHEN (current_setting('earshot.command', true) <> '') EXECUTE FUNCTION record_change('workspace', 'id');
CREATE TRIGGER record_change AFTER INSERT OR UPDATE OR DELETE ON suggestions FOR EACH ROW
WHEN (current_setting('earshot.command', true) <> '') EXECUTE FUNCTION record_change('problem_id', 'other_id');
CREATE TRIGGER record_change AFTER INSERT ON events FOR EACH ROW
WHEN (current_setting('earshot.command', true) <> '') EXECUTE FUNCTION record_change('id');
