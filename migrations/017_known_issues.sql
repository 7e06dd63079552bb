-- +goose Up

-- An operator has put the problem on its API's list of known issues, which anyone may read.
ALTER TABLE problems ADD COLUMN public boolean NOT NULL DEFAULT false;
CREATE INDEX problems_public ON problems (origin, id) WHERE public;

ALTER TABLE reports
    -- A keyed hash of the MCP caller that filed it, by which a request for evidence finds that caller again.
    ADD COLUMN reply_to         text NOT NULL DEFAULT '',
    -- The evidence_due_at of the request that the caller was last told of.
    ADD COLUMN told_request_due timestamptz;
CREATE INDEX reports_with_untold_request ON reports (reply_to)
WHERE reply_to <> '' AND evidence_due_at IS NOT NULL AND evidence_due_at IS DISTINCT FROM told_request_due;

-- The replies and comments that quote a report's evidence, so that they can be deleted with the report.
CREATE TABLE quotes (
    problem_id  text COLLATE "C" NOT NULL REFERENCES problems ON DELETE CASCADE,
    destination text NOT NULL,
    target      text NOT NULL,
    ref         text NOT NULL,
    workspace   text NOT NULL,
    report_id   text COLLATE "C" NOT NULL,
    -- The report has been erased, and the quote is still to be deleted.
    erased      boolean NOT NULL,
    PRIMARY KEY (problem_id, destination, target, ref)
);
CREATE INDEX quotes_by_report ON quotes (report_id);
