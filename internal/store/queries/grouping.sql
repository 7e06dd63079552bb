-- name: ProblemByFingerprint :one
SELECT p.id FROM exemplars e JOIN problems p ON p.id = e.problem_id
WHERE e.workspace = @origin AND e.fingerprint = @fingerprint
  AND (p.workspace = @workspace OR p.handed_over) AND p.resolution NOT IN ('merged', 'rejected')
LIMIT 1;

-- name: AddExemplar :exec
INSERT INTO exemplars (submission_id, problem_id, workspace, fingerprint)
SELECT @submission_id, @problem_id, @origin, @fingerprint
WHERE NOT EXISTS (SELECT FROM exemplars WHERE workspace = @origin AND fingerprint = @fingerprint AND problem_id = @problem_id)
ON CONFLICT DO NOTHING;

-- name: MergeExemplars :exec
UPDATE exemplars SET problem_id = @into_id WHERE problem_id = @from_id;

-- name: DropFingerprint :exec
DELETE FROM exemplars WHERE submission_id = @submission_id OR (problem_id = @problem_id AND fingerprint = @fingerprint);

-- name: ForgetExemplar :exec
DELETE FROM exemplars WHERE submission_id = $1;
