-- +goose Up

ALTER TABLE reports
    -- What the language model said of it, or why it said nothing.
    ADD COLUMN opinion jsonb,
    -- A hash of the text that the model answered for, by which a repeat finds that answer.
    ADD COLUMN opinion_key bytea;
CREATE INDEX reports_by_opinion_key ON reports (opinion_key) WHERE opinion_key IS NOT NULL;

-- A day's calls to the language model. A workspace has one row for its total, and one for each anonymous source.
CREATE TABLE language_model_usage (
    day           date NOT NULL,
    workspace     text NOT NULL,
    -- A keyed hash of the source. It is empty in the row of the total.
    source_hash   bytea NOT NULL,
    calls         bigint NOT NULL DEFAULT 1,
    failures      bigint NOT NULL DEFAULT 0,
    input_tokens  bigint NOT NULL DEFAULT 0,
    output_tokens bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (day, workspace, source_hash)
);
