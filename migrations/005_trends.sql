-- +goose Up

-- Trends count the submissions that are stored. Triggers append each arrival, move and deletion here, so triage
-- shares no counter's row, and erasure and retention need not know of trends. A worker folds it into the tables below.
CREATE TABLE trend_changes (
    workspace    text NOT NULL,
    at           timestamptz NOT NULL,
    reports      smallint NOT NULL,
    observations smallint NOT NULL DEFAULT 0,
    criticality  smallint NOT NULL DEFAULT 0,
    operation    text NOT NULL DEFAULT '',
    category     text NOT NULL DEFAULT '',
    agent        text NOT NULL DEFAULT ''
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

CREATE TABLE trend_hours (
    hour         timestamptz NOT NULL,
    workspace    text NOT NULL,
    reports      integer NOT NULL,
    claimed      integer NOT NULL,
    verified     integer NOT NULL,
    observations integer NOT NULL,
    PRIMARY KEY (hour, workspace)
) WITH (fillfactor = 80);
CREATE INDEX trend_hours_emptied ON trend_hours (hour) WHERE reports = 0 AND observations = 0;

-- An hour's reports by operation, by category and by agent.
CREATE TABLE trend_parts (
    hour      timestamptz NOT NULL,
    workspace text COLLATE "C" NOT NULL,
    dimension text COLLATE "C" NOT NULL,
    value     text COLLATE "C" NOT NULL,
    reports   integer NOT NULL,
    PRIMARY KEY (hour, workspace, dimension, value)
);
CREATE INDEX trend_parts_emptied ON trend_parts (hour) WHERE reports = 0;

-- The periods that the dashboard offers, and the first hour that each one's totals now include.
CREATE TABLE trend_spans (
    days      integer PRIMARY KEY,
    workspace text NOT NULL DEFAULT '*',
    since     timestamptz NOT NULL DEFAULT 'epoch'
);
INSERT INTO trend_spans (days) VALUES (1), (7), (30), (90);

-- Running sums of trend_parts, so that a top ten is ten rows however many operations there are.
CREATE TABLE trend_totals (
    days      integer NOT NULL,
    workspace text COLLATE "C" NOT NULL,
    dimension text COLLATE "C" NOT NULL,
    value     text COLLATE "C" NOT NULL,
    reports   integer NOT NULL,
    PRIMARY KEY (days, workspace, dimension, value)
);
CREATE INDEX trend_totals_ranked ON trend_totals (days, workspace, dimension, reports DESC);
CREATE INDEX trend_totals_emptied ON trend_totals (days) WHERE reports = 0;

-- +goose StatementBegin
CREATE FUNCTION note_report_trend() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF OLD.triaged_at IS NOT NULL THEN
        INSERT INTO trend_changes (workspace, at, reports, criticality, operation, category, agent)
        VALUES (OLD.workspace, OLD.received_at, -1, OLD.criticality, OLD.operation, OLD.category, OLD.agent);
    END IF;
    IF NEW.triaged_at IS NOT NULL THEN
        INSERT INTO trend_changes (workspace, at, reports, criticality, operation, category, agent)
        VALUES (NEW.workspace, NEW.received_at, 1, NEW.criticality, NEW.operation, NEW.category, NEW.agent);
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER trend_insert AFTER INSERT ON reports FOR EACH ROW WHEN (NEW.triaged_at IS NOT NULL) EXECUTE FUNCTION note_report_trend();
CREATE TRIGGER trend_delete AFTER DELETE ON reports FOR EACH ROW EXECUTE FUNCTION note_report_trend();
CREATE TRIGGER trend_update AFTER UPDATE ON reports FOR EACH ROW WHEN (
    (OLD.triaged_at IS NULL, OLD.workspace, OLD.received_at, OLD.criticality, OLD.operation, OLD.category, OLD.agent) <>
    (NEW.triaged_at IS NULL, NEW.workspace, NEW.received_at, NEW.criticality, NEW.operation, NEW.category, NEW.agent)
) EXECUTE FUNCTION note_report_trend();

-- The observations that stand for the gateway's failed calls are charted with its calls instead.
-- +goose StatementBegin
CREATE FUNCTION note_observation_trend() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF OLD.problem_id IS NOT NULL AND OLD.via <> 'gateway' THEN
        INSERT INTO trend_changes (workspace, at, reports, observations) VALUES (OLD.workspace, OLD.received_at, 0, -1);
    END IF;
    IF NEW.problem_id IS NOT NULL AND NEW.via <> 'gateway' THEN
        INSERT INTO trend_changes (workspace, at, reports, observations) VALUES (NEW.workspace, NEW.received_at, 0, 1);
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER trend_insert AFTER INSERT ON observations FOR EACH ROW WHEN (NEW.problem_id IS NOT NULL) EXECUTE FUNCTION note_observation_trend();
CREATE TRIGGER trend_delete AFTER DELETE ON observations FOR EACH ROW EXECUTE FUNCTION note_observation_trend();
CREATE TRIGGER trend_update AFTER UPDATE ON observations FOR EACH ROW WHEN (
    (OLD.problem_id IS NULL, OLD.workspace, OLD.received_at) <> (NEW.problem_id IS NULL, NEW.workspace, NEW.received_at)
) EXECUTE FUNCTION note_observation_trend();
