SET LOCAL work_mem = '512MB';
SET LOCAL maintenance_work_mem = '1GB';
SET LOCAL temp_buffers = '1GB';
-- The trends are summed at the end.
ALTER TABLE reports DISABLE TRIGGER USER;

CREATE TEMP TABLE seed_problems (
    number integer, id text COLLATE "C", source_count bigint, spread_at timestamptz, rank double precision
) ON COMMIT DROP;

CREATE TEMP TABLE seed_wordings (
    id integer PRIMARY KEY, problem_id text COLLATE "C", body jsonb, title text, agent text, category text, defect boolean,
    operation text, status_code integer, score double precision, criticality smallint, assessment jsonb,
    family bigint, version integer, fingerprint text, profile bytea,
    words tsvector GENERATED ALWAYS AS (
        strip(to_tsvector('simple', translate(title || ' ' || (body->>'surface') || ' ' || (body->>'summary'), '/_-=.,;''', '        ')))
    ) STORED
) WITH (toast_tuple_target = 8160) ON COMMIT DROP;

CREATE TEMP TABLE seed_arrivals (
    id text COLLATE "C", wording integer, turn integer, source text, received_at timestamptz
) ON COMMIT DROP;

-- Indexes are quicker to build than to keep up.
CREATE TEMP TABLE seed_indexes ON COMMIT DROP AS
SELECT indexrelid::regclass::text AS name, pg_get_indexdef(indexrelid) AS definition FROM pg_index
WHERE NOT indisunique AND indrelid = ANY ('{reports,report_words,problem_sources,exemplars,events}'::regclass[]);

DO $$
DECLARE i record;
BEGIN
    FOR i IN SELECT name FROM seed_indexes LOOP EXECUTE 'DROP INDEX ' || i.name; END LOOP;
END $$;
