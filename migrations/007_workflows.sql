-- +goose Up

-- What the team's own steps said of a report, and what they add to its problem's route.
ALTER TABLE reports ADD COLUMN steps jsonb;
ALTER TABLE problems ADD COLUMN adjustment jsonb NOT NULL DEFAULT '{}';

-- An entry that is claimed while it is still leased has a workflow that did not finish.
ALTER TABLE outbox RENAME COLUMN turn TO sort_key;
ALTER TABLE outbox ADD COLUMN leased boolean NOT NULL DEFAULT false;

-- The first version's workflows cannot replay on this code. Two failures make the dispatcher replace an entry's
-- workflow, which then starts again from these tables.
INSERT INTO outbox (workspace, job, subject_id, priority)
SELECT workspace, 'wake', id, 2 FROM reports WHERE evidence_due_at IS NOT NULL
UNION
SELECT workspace, 'wake', founder_id, 2 FROM problems
WHERE status = 'open' AND founder_id <> '' AND last_seen > now() - interval '7 days';
UPDATE outbox SET failures = 2, ready_at = '-infinity' WHERE failures < 2 AND job <> 'observe';
