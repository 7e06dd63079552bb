-- +goose Up

CREATE SEQUENCE exemplar_families;

-- The submissions that later ones are compared with, as hashes. They outlive their reports, and go with their problem.
CREATE TABLE exemplars (
    -- The origin of the problem, which a hand-over leaves alone.
    workspace     text COLLATE "C" NOT NULL,
    id            bigint GENERATED ALWAYS AS IDENTITY,
    problem_id    text COLLATE "C" NOT NULL REFERENCES problems ON DELETE CASCADE,
    -- Exemplars that are compared as one. A merge keeps families apart, so each attracts what it did before.
    family        bigint NOT NULL,
    -- Empty, with version 0, while a forgotten exemplar waits for another report to take its place.
    submission_id text COLLATE "C" NOT NULL,
    version       integer NOT NULL,
    operation     text NOT NULL,
    fingerprint   text COLLATE "C" NOT NULL,
    profile       bytea NOT NULL,
    -- An operator put it here.
    pinned        boolean NOT NULL DEFAULT false,
    -- The writing transaction. Ids commit out of order, so only this tells a worker exactly what it has not seen.
    written_by    bigint NOT NULL DEFAULT pg_current_xact_id()::text::bigint,
    PRIMARY KEY (workspace, id)
);
-- Hashes do not compress, and a profile is under 3 KB.
ALTER TABLE exemplars ALTER COLUMN profile SET STORAGE PLAIN;
CREATE INDEX exemplars_by_fingerprint ON exemplars (fingerprint);
CREATE INDEX exemplars_by_problem ON exemplars (problem_id);
CREATE INDEX exemplars_by_family ON exemplars (family);
CREATE INDEX exemplars_by_submission ON exemplars (submission_id);
CREATE INDEX exemplars_by_writer ON exemplars (written_by);
CREATE INDEX exemplars_by_version ON exemplars (workspace, version);
