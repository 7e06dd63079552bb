-- name: GetAnswer :one
-- The report that an evidence_attached event is about, and the time of its previous such event.
SELECT r.body, coalesce((
    SELECT max(e.at) FROM events e
    WHERE e.report_id = r.id AND e.report_id <> '' AND e.kind = 'evidence_attached' AND e.id < @event_id
), 'epoch')::timestamptz AS since
FROM reports r WHERE r.id = @report_id AND r.rejected_at IS NULL;

-- name: AddQuote :exec
-- The report may have been erased while its quote was being posted.
INSERT INTO quotes (problem_id, destination, target, ref, workspace, report_id, erased)
VALUES (@problem_id, @destination, @target, @ref, @workspace, @report_id,
        NOT EXISTS (SELECT FROM reports r WHERE r.id = @report_id))
ON CONFLICT DO NOTHING;

-- name: NextQuoteToDelete :one
SELECT * FROM quotes WHERE problem_id = @problem_id AND destination = @destination AND (erased OR @any_quote::boolean)
ORDER BY ref LIMIT 1;

-- name: ForgetQuote :exec
DELETE FROM quotes WHERE problem_id = @problem_id AND destination = @destination AND target = @target AND ref = @ref;

-- name: EraseQuotes :many
-- Returns the problems that have quotes to delete. A report may have left the problem in which it was quoted.
UPDATE quotes SET erased = true WHERE report_id = ANY (@report_ids::text[]) RETURNING problem_id;
