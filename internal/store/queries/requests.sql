-- name: ListCallersToTell :many
-- The MCP callers that have a request for evidence waiting, latest first.
SELECT reply_to FROM reports
WHERE reply_to <> '' AND evidence_due_at IS NOT NULL AND evidence_due_at IS DISTINCT FROM told_request_due
    AND evidence_due_at > now()
ORDER BY evidence_due_at DESC LIMIT @most;

-- name: NextUntoldRequest :one
SELECT id, evidence_due_at::timestamptz AS due FROM reports
WHERE reply_to = @reply_to
    AND reply_to <> '' AND evidence_due_at IS NOT NULL AND evidence_due_at IS DISTINCT FROM told_request_due
    AND evidence_due_at > now()
ORDER BY evidence_due_at LIMIT 1;

-- name: MarkRequestTold :execrows
UPDATE reports SET told_request_due = evidence_due_at
WHERE id = @id AND reply_to = @reply_to AND evidence_due_at = @due::timestamptz
    AND evidence_due_at IS DISTINCT FROM told_request_due;
