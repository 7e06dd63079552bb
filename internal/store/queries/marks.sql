-- name: ClearMarks :execrows
DELETE FROM marks WHERE problem_id = $1;
