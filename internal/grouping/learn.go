package grouping

import (
	"context"
	"fmt"
	"slices"

	"earshot/internal/match"
	"earshot/internal/store"
)

// maxExemplars is how many exemplars a problem learns by itself. Merges and moves bring their own.
const maxExemplars = 8

// Learn remembers that a submission founded or joined a problem, unless the problem knows enough or knows
// its like. The caller holds the problem's row lock.
func (*Index) Learn(ctx context.Context, q *store.Queries, origin, problemID, submissionID string, doc *match.Doc) error {
	rows, err := q.ListProblemExemplars(ctx, problemID, maxExemplars)
	if err != nil {
		return fmt.Errorf("read the problem's exemplars: %w", err)
	}
	known := slices.ContainsFunc(rows, func(row store.ListProblemExemplarsRow) bool { return row.Fingerprint == doc.Fingerprint })
	if known || len(rows) == maxExemplars {
		return nil
	}
	var examples []match.Family
	for _, row := range rows {
		// A forgotten exemplar has no profile.
		if profile, err := match.Decode(row.Profile); err == nil {
			examples = append(examples, match.Family{Candidate: match.Candidate{Family: row.Family}, Profiles: []*match.Profile{profile}})
		}
	}
	family, novel := match.Home(doc, examples)
	if !novel {
		return nil
	}
	params := exemplar(origin, problemID, submissionID, doc)
	params.Family = family
	if err := q.AddExemplar(ctx, params); err != nil {
		return fmt.Errorf("add an exemplar: %w", err)
	}
	return nil
}

// Move records an operator's split or mark-duplicate, so that later submissions like this one follow it.
func (*Index) Move(ctx context.Context, q *store.Queries, origin, submissionID, from, to string, doc *match.Doc) error {
	if err := Forget(ctx, q, submissionID); err != nil {
		return err
	}
	if err := q.UnpinExemplars(ctx, from, doc.Fingerprint); err != nil {
		return fmt.Errorf("undo an earlier move: %w", err)
	}
	params := exemplar(origin, to, submissionID, doc)
	params.Pinned = true
	if err := q.AddExemplar(ctx, params); err != nil {
		return fmt.Errorf("pin an exemplar: %w", err)
	}
	return nil
}

// Merge records an operator's merge, so that one problem attracts what both did.
func Merge(ctx context.Context, q *store.Queries, from, into string) error {
	if err := q.MergeExemplars(ctx, into, from); err != nil {
		return fmt.Errorf("move the exemplars: %w", err)
	}
	return nil
}

// Forget removes everything that was derived from a submission's text. If it was an exemplar, the next
// search puts another of the problem's reports in its place.
func Forget(ctx context.Context, q *store.Queries, submissionID string) error {
	if err := q.ForgetExemplar(ctx, submissionID); err != nil {
		return fmt.Errorf("forget an exemplar: %w", err)
	}
	return nil
}

// exemplar describes the first row of a new family.
func exemplar(origin, problemID, submissionID string, doc *match.Doc) store.AddExemplarParams {
	return store.AddExemplarParams{
		Origin: origin, ProblemID: problemID, SubmissionID: submissionID, Version: match.Version,
		Operation: doc.Operation.String(), Fingerprint: doc.Fingerprint, Profile: doc.Profile.Encode(),
	}
}
