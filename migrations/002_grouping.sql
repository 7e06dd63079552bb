-- +goose Up

CREATE TABLE exemplars (
    submission_id text COLLATE "C" PRIMARY KEY,
    problem_id    text COLLATE "C" NOT NULL REFERENCES problems ON DELETE CASCADE,
    workspace     text NOT NULL,
    fingerprint   text NOT NULL
);
CREATE INDEX exemplars_by_fingerprint ON exemplars (workspace, fingerprint);
CREATE INDEX exemplars_by_problem ON exemplars (problem_id);
