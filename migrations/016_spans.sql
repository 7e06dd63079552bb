-- +goose Up

ALTER TABLE tokens DROP CONSTRAINT token_role,
    ADD CONSTRAINT token_role CHECK (role IN ('viewer', 'operator', 'admin', 'agent', 'service'));

ALTER TABLE calls
    ADD COLUMN request_id text NOT NULL DEFAULT '',
    ADD COLUMN trace_id   text NOT NULL DEFAULT '',
    ADD COLUMN error_code text NOT NULL DEFAULT '',
    -- Empty for a call that the gateway recorded.
    ADD COLUMN span_id    text NOT NULL DEFAULT '';
CREATE INDEX calls_by_request_id ON calls (lower(request_id), workspace, (claimed_by IS NOT NULL), at)
    WHERE request_id <> '' AND outcome <> 'ok';
CREATE INDEX calls_by_trace_id ON calls (trace_id, workspace, (claimed_by IS NOT NULL), at)
    WHERE trace_id <> '' AND outcome <> 'ok';
-- An exporter that got no answer sends its spans again.
CREATE UNIQUE INDEX calls_by_span ON calls (span_id, trace_id, workspace) WHERE span_id <> '';
-- A workspace keeps its newest 4xx spans and its newest other failures apart, so that neither pushes the other out.
CREATE INDEX calls_by_kind_of_span ON calls (workspace, (coalesce(status_code, 500) < 500), id) WHERE span_id <> '';

ALTER TABLE reports
    -- What may be request ids and trace ids, from its text and its record, in lower case. Null when there are none.
    ADD COLUMN call_ids      text[],
    -- It has been given the record of its call, and has yet to be scored with it.
    ADD COLUMN call_unscored boolean NOT NULL DEFAULT false;
-- Each batch of spans searches this index, and would read all of a pending list for every id.
CREATE INDEX reports_by_call_id ON reports USING gin (call_ids) WITH (fastupdate = off) WHERE call_ids IS NOT NULL;

-- The first error code that was recorded for its status. A call that failed with another is another fault.
ALTER TABLE problems ADD COLUMN error_code text NOT NULL DEFAULT '';

-- A problem lists the ids of its latest failures, and a search finds it by any of them.
CREATE INDEX observations_with_ids ON observations (problem_id, id)
    WHERE problem_id IS NOT NULL AND gateway ?| ARRAY['request_id', 'trace_id'];
CREATE INDEX observations_by_request_id ON observations (lower(gateway ->> 'request_id'))
    WHERE problem_id IS NOT NULL AND gateway ->> 'request_id' IS NOT NULL;
CREATE INDEX observations_by_trace_id ON observations ((gateway ->> 'trace_id'))
    WHERE problem_id IS NOT NULL AND gateway ->> 'trace_id' IS NOT NULL;
