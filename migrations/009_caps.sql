-- +goose Up

-- False when triage only guessed that the submission belongs to its problem. A guess reopens nothing, and its
-- receipt states no workaround as fact.
ALTER TABLE reports ADD COLUMN sure_match boolean NOT NULL DEFAULT true;
ALTER TABLE observations ADD COLUMN sure_match boolean NOT NULL DEFAULT true;

ALTER TABLE problems
    -- It is critical only because one anonymous source's credential was refused, which may be that caller's own doing.
    ADD COLUMN unconfirmed boolean NOT NULL DEFAULT false,
    -- Names the 401 or 403 that it is about, by which the same error on another operation finds it.
    ADD COLUMN auth_error text NOT NULL DEFAULT '';
CREATE INDEX problems_by_auth_error ON problems (origin, auth_error) WHERE auth_error <> '';

ALTER TABLE deliveries
    -- The next edit or comment has passed the caps.
    ADD COLUMN edit_admitted boolean NOT NULL DEFAULT false,
    -- The last operator's event that it shows. Writes that catch up with a later one are charged to no source.
    ADD COLUMN last_command bigint NOT NULL DEFAULT 0;

ALTER TABLE calls
    ADD COLUMN no_credential boolean NOT NULL DEFAULT false,
    -- A keyed hash of the one give_feedback call that this failure verifies.
    ADD COLUMN claimed_by bytea;

-- give_feedback used to take no severity. Earshot stored one that follows from the category, as if the agent had said it.
UPDATE reports SET body = body - 'severity' WHERE via IN ('tool', 'mcp') AND body -> 'tool' IS NOT NULL;
