-- +goose Up

ALTER TABLE problems
    -- Once people have been shown the problem, a better report no longer replaces its title and account.
    ADD COLUMN text_fixed        boolean NOT NULL DEFAULT false,
    -- The report whose account is shown. Empty until the text is fixed, and after retention has deleted that report.
    ADD COLUMN shown_id          text NOT NULL DEFAULT '',
    -- How much of accepted_report the accepting screen showed: its text (domain.Extent), and its first pieces of evidence.
    ADD COLUMN accepted_extent   smallint NOT NULL DEFAULT 0,
    ADD COLUMN accepted_evidence integer NOT NULL DEFAULT 0;

UPDATE problems p SET text_fixed = true, shown_id = best_id
WHERE accepted_at IS NOT NULL OR EXISTS (
    SELECT FROM deliveries d WHERE d.subject_id = p.id AND (d.ref <> '' OR d.state NOT IN ('none', 'preview'))
);

-- An earlier acceptance covered the whole report, with the evidence that it had at that moment.
UPDATE problems p SET accepted_extent = 3, accepted_evidence = (
    SELECT count(*) FROM jsonb_array_elements(r.body -> 'evidence') AS e
    WHERE coalesce((e ->> 'attached_at')::timestamptz <= p.accepted_at, true)
)
FROM reports r WHERE r.id = p.accepted_report;

-- The name under which an erased source's budget, caps and blocks live on, so that erasure lifts none of them.
-- It is keyed, or a list of addresses would reverse it.
CREATE FUNCTION erased_name(name text) RETURNS text LANGUAGE sql STABLE
RETURN 'erased:' || left(encode(sha256((SELECT secret FROM installation) || convert_to(name, 'UTF8')), 'hex'), 24);
