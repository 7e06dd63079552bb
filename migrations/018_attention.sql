-- +goose Up

-- Why a problem needs a person again. Triggers add the marks, and an operator's next decision deletes them.
CREATE TABLE marks (
    problem_id text COLLATE "C" NOT NULL REFERENCES problems ON DELETE CASCADE,
    -- The kind of the event, or 'suggested' for a likely duplicate.
    kind       text NOT NULL,
    workspace  text NOT NULL,
    PRIMARY KEY (problem_id, kind)
);
CREATE TRIGGER record_change AFTER DELETE ON marks FOR EACH ROW
WHEN (current_setting('earshot.command', true) <> '') EXECUTE FUNCTION record_change('problem_id', 'kind');

-- +goose StatementBegin
CREATE FUNCTION mark_news() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO marks SELECT id, NEW.kind, workspace FROM problems WHERE id = NEW.problem_id ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;
-- +goose StatementEnd
-- Evidence is announced only when it answers a request.
CREATE TRIGGER mark_news AFTER INSERT ON events FOR EACH ROW
WHEN (NEW.announce AND NEW.actor = '' AND NEW.kind IN ('regressed', 'spiked', 'woke', 'evidence_attached'))
EXECUTE FUNCTION mark_news();

-- Only the later problem of a pair is marked, so that the question is asked once.
-- +goose StatementBegin
CREATE FUNCTION mark_duplicate() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.score >= 0.5 AND coalesce(OLD.score, 0) < 0.5 THEN
        INSERT INTO marks VALUES (NEW.other_id, 'suggested', NEW.workspace) ON CONFLICT DO NOTHING;
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd
-- A command only moves or restores suggestions, and finds no new ones.
CREATE TRIGGER mark_duplicate AFTER INSERT OR UPDATE OF score ON suggestions FOR EACH ROW
WHEN (coalesce(current_setting('earshot.command', true), '') = '') EXECUTE FUNCTION mark_duplicate();

-- A likely duplicate can also be settled from the other problem's side.
CREATE VIEW marks_in_force AS
SELECT m.problem_id, m.kind, p.workspace FROM marks m JOIN problems p ON p.id = m.problem_id
WHERE p.status <> 'resolved' AND (m.kind <> 'suggested' OR EXISTS (
    SELECT FROM suggestions s JOIN problems other ON other.id = s.problem_id
    WHERE s.other_id = p.id AND s.score >= 0.5 AND NOT s.dismissed
      AND other.workspace = p.workspace AND other.resolution NOT IN ('merged', 'rejected')));

-- Trends leave out a report that joined no problem, such as a blocked source's.
INSERT INTO trend_changes (workspace, at, reports, criticality, operation, category, agent)
SELECT workspace, received_at, -1, criticality, operation, category, agent
FROM reports WHERE problem_id IS NULL AND triaged_at IS NOT NULL;

-- +goose StatementBegin
CREATE OR REPLACE FUNCTION note_report_trend() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF OLD.triaged_at IS NOT NULL AND OLD.problem_id IS NOT NULL THEN
        INSERT INTO trend_changes (workspace, at, reports, criticality, operation, category, agent)
        VALUES (workspace_of(OLD.problem_id, OLD.workspace), OLD.received_at, -1,
                OLD.criticality, OLD.operation, OLD.category, OLD.agent);
    END IF;
    IF NEW.triaged_at IS NOT NULL AND NEW.problem_id IS NOT NULL THEN
        -- Triage files a report under its problem's workspace, which spares it the lookup.
        INSERT INTO trend_changes (workspace, at, reports, criticality, operation, category, agent)
        VALUES (CASE WHEN OLD.triaged_at IS NULL THEN NEW.workspace ELSE workspace_of(NEW.problem_id, NEW.workspace) END,
                NEW.received_at, 1, NEW.criticality, NEW.operation, NEW.category, NEW.agent);
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

DROP TRIGGER trend_update ON reports;
CREATE TRIGGER trend_update AFTER UPDATE ON reports FOR EACH ROW WHEN (
    (OLD.triaged_at IS NULL, OLD.problem_id IS NULL, OLD.workspace, OLD.received_at,
     OLD.criticality, OLD.operation, OLD.category, OLD.agent) <>
    (NEW.triaged_at IS NULL, NEW.problem_id IS NULL, NEW.workspace, NEW.received_at,
     NEW.criticality, NEW.operation, NEW.category, NEW.agent)
) EXECUTE FUNCTION note_report_trend();
