// Package grouping finds the problem that a submission belongs to, from an index in Postgres.
package grouping

import (
	"context"
	"fmt"

	"earshot/internal/domain"
	"earshot/internal/match"
	"earshot/internal/store"
)

// Pool names the problems that a submission may join.
type Pool struct {
	// Origin is the workspace that the submission was meant for, and Workspace the one that handles it.
	Origin, Workspace string
}

// Match is where a submission belongs.
type Match struct {
	// ProblemID is empty when the submission should found a problem.
	ProblemID string
	// Reason is for operators. It may quote the submission's own words.
	Reason string
	// Similar holds up to 10 problems, best first, the joined one included.
	Similar []domain.Similar
	// Bridge holds the other problems that the submission matches well enough to suggest a merge.
	Bridge []domain.Similar
}

// Index finds and remembers problems. It is safe for concurrent use.
type Index struct{}

// New returns an index.
func New() *Index { return &Index{} }

// Find looks for the problem that doc describes.
func (*Index) Find(ctx context.Context, q *store.Queries, pool Pool, doc *match.Doc) (Match, error) {
	id, err := q.ProblemByFingerprint(ctx, pool.Origin, doc.Fingerprint, pool.Workspace)
	if store.IsNotFound(err) {
		return Match{Reason: "No earlier problem is like it."}, nil
	}
	if err != nil {
		return Match{}, fmt.Errorf("look up the fingerprint: %w", err)
	}
	return Match{ProblemID: id, Reason: "Same operation and wording.", Similar: []domain.Similar{{ProblemID: id, Score: 1}}}, nil
}

// Learn remembers that a submission founded or joined a problem. The caller holds the problem's row lock.
func (*Index) Learn(ctx context.Context, q *store.Queries, origin, problemID, submissionID string, doc *match.Doc) error {
	return q.AddExemplar(ctx, store.AddExemplarParams{SubmissionID: submissionID, ProblemID: problemID, Origin: origin, Fingerprint: doc.Fingerprint})
}

// Move records an operator's split or mark-duplicate, so that later submissions like this one follow it.
func (x *Index) Move(ctx context.Context, q *store.Queries, origin, submissionID, from, to string, doc *match.Doc) error {
	if err := q.DropFingerprint(ctx, submissionID, from, doc.Fingerprint); err != nil {
		return fmt.Errorf("drop the fingerprint: %w", err)
	}
	return x.Learn(ctx, q, origin, to, submissionID, doc)
}

// Merge records an operator's merge, so that one problem attracts what both did.
func Merge(ctx context.Context, q *store.Queries, from, into string) error {
	return q.MergeExemplars(ctx, into, from)
}

// Forget removes everything that was derived from a submission's text.
func Forget(ctx context.Context, q *store.Queries, submissionID string) error {
	return q.ForgetExemplar(ctx, submissionID)
}
