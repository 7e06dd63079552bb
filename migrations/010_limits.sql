-- +goose Up

-- The storage that a source had used and not yet been given back, as of bytes_at.
ALTER TABLE budgets ADD COLUMN bytes bigint NOT NULL DEFAULT 0, ADD COLUMN bytes_at timestamptz NOT NULL DEFAULT 'epoch';

-- The evidence ids and time that each attachment was answered with, by a keyed hash of what it said.
-- A repeat is known by it without being redacted again.
ALTER TABLE reports ADD COLUMN attachments jsonb;

-- The workspaces of the settings that were last accepted, so that one which goes missing is noticed.
CREATE TABLE configured_workspaces (
    workspace text PRIMARY KEY
);
