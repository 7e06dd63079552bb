-- +goose Up

ALTER TABLE exemplars
    -- The local model's reading of the submission. It is null until the model has read it, and empty once the
    -- submission is gone.
    ADD COLUMN embedding bytea,
    -- Set when the exemplar has changed its problem enough to compare that with the others again.
    ADD COLUMN reconsider boolean NOT NULL DEFAULT false;
ALTER TABLE exemplars ALTER COLUMN embedding SET STORAGE PLAIN;
CREATE INDEX exemplars_to_embed ON exemplars (id) WHERE embedding IS NULL;
CREATE INDEX exemplars_to_reconsider ON exemplars (id) WHERE reconsider;
DROP INDEX exemplars_by_fingerprint, exemplars_by_family;

-- Set while the two are to be merged, unless somebody has acted on one of them.
ALTER TABLE suggestions ADD COLUMN automatic boolean NOT NULL DEFAULT false;
CREATE INDEX suggestions_automatic ON suggestions (problem_id) WHERE automatic;

-- Every worker keeps an exact copy of the exemplars. The rest of this file tells them of each change, whatever makes it.
CREATE TABLE deleted_exemplars (
    workspace  text COLLATE "C" NOT NULL,
    id         bigint PRIMARY KEY,
    written_by bigint NOT NULL DEFAULT pg_current_xact_id()::text::bigint,
    deleted_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX deleted_exemplars_by_writer ON deleted_exemplars (written_by);

-- +goose StatementBegin
CREATE FUNCTION note_deleted_exemplar() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO deleted_exemplars (workspace, id) VALUES (OLD.workspace, OLD.id);
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER note_deleted AFTER DELETE ON exemplars FOR EACH ROW EXECUTE FUNCTION note_deleted_exemplar();

-- +goose StatementBegin
CREATE FUNCTION note_changed_exemplar() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.written_by := pg_current_xact_id()::text::bigint;
    RETURN NEW;
END $$;
-- +goose StatementEnd
CREATE TRIGGER note_changed BEFORE UPDATE OF problem_id, family, submission_id, fingerprint, profile, embedding, pinned
ON exemplars FOR EACH ROW EXECUTE FUNCTION note_changed_exemplar();

-- +goose StatementBegin
CREATE FUNCTION touch_exemplars() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE exemplars SET written_by = DEFAULT WHERE problem_id = NEW.id;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER touch_exemplars AFTER UPDATE ON problems FOR EACH ROW
WHEN ((OLD.workspace, OLD.handed_over, OLD.resolution, OLD.snooze IS NULL)
      IS DISTINCT FROM (NEW.workspace, NEW.handed_over, NEW.resolution, NEW.snooze IS NULL))
EXECUTE FUNCTION touch_exemplars();

-- An embedding says much of its text, so it goes when its submission does.
-- +goose StatementBegin
CREATE FUNCTION erase_embedding() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE exemplars SET embedding = '' WHERE submission_id = OLD.id;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER erase_embedding AFTER DELETE ON reports FOR EACH ROW EXECUTE FUNCTION erase_embedding();
CREATE TRIGGER erase_embedding AFTER DELETE ON observations FOR EACH ROW EXECUTE FUNCTION erase_embedding();

-- What each worker's machine last said of its local model, for the processes that run none.
CREATE TABLE local_models (
    workspace text NOT NULL DEFAULT '*',
    host    text PRIMARY KEY,
    state   text NOT NULL CONSTRAINT local_model_state CHECK (state IN ('ready', 'loading', 'missing')),
    detail  text NOT NULL,
    -- False for a binary that was built without vector instructions.
    fast    boolean NOT NULL,
    seen_at timestamptz NOT NULL DEFAULT now()
);
