package dedupe

import (
	"context"
	"fmt"

	"earshot/internal/dedupe/match"
	"earshot/internal/domain"
	"earshot/internal/store"
)

// Learn keeps a submission as an exemplar of a problem, unless that has enough or has its like.
// The caller holds the problem's row lock.
func (x *Index) Learn(ctx context.Context, q *store.Queries, origin, problemID, submissionID string, doc *match.Doc) error {
	rows, err := q.ListProblemExemplars(ctx, problemID, match.MaxExemplars)
	if err != nil {
		return fmt.Errorf("read the problem's exemplars: %w", err)
	}
	known := make([]*match.Exemplar, len(rows))
	for i, row := range rows {
		profile, err := match.Decode(row.Operation, row.Profile)
		if err != nil {
			return fmt.Errorf("read an exemplar of %s: %w", problemID, err)
		}
		known[i] = &match.Exemplar{
			Family: row.Family, Fingerprint: row.Fingerprint, Profile: profile,
			Observation: domain.IsID(domain.ObservationPrefix, row.SubmissionID),
		}
	}
	family, novel := match.NearestFamily(doc, known)
	if !novel {
		return nil
	}
	params := x.exemplar(origin, problemID, submissionID, doc)
	params.Family, params.Most = family, match.MaxExemplars
	if err := q.AddExemplar(ctx, params); err != nil {
		return fmt.Errorf("add an exemplar: %w", err)
	}
	return nil
}

// Move records an operator's split or mark-duplicate, so that later submissions like this one follow it.
func (x *Index) Move(ctx context.Context, q *store.Queries, origin, submissionID, from, to string, doc *match.Doc) error {
	if err := Forget(ctx, q, submissionID); err != nil {
		return err
	}
	if err := q.UnpinExemplars(ctx, from, doc.Fingerprint); err != nil {
		return fmt.Errorf("undo an earlier move: %w", err)
	}
	params := x.exemplar(origin, to, submissionID, doc)
	params.Pinned = true
	if err := q.AddExemplar(ctx, params); err != nil {
		return fmt.Errorf("pin an exemplar: %w", err)
	}
	return nil
}

// Merge has one problem attract what both did.
func Merge(ctx context.Context, q *store.Queries, from, into string) error {
	if err := q.MergeExemplars(ctx, into, from); err != nil {
		return fmt.Errorf("move the exemplars: %w", err)
	}
	return nil
}

// Forget removes everything that was derived from the submissions' text. If one was an exemplar, the next
// search puts another of the problem's reports in its place.
func Forget(ctx context.Context, q *store.Queries, submissionIDs ...string) error {
	if err := q.ForgetExemplars(ctx, submissionIDs); err != nil {
		return fmt.Errorf("forget exemplars: %w", err)
	}
	return nil
}

// exemplar describes the first row of a new family. One that lacks an embedding is given it by EmbedStored.
func (x *Index) exemplar(origin, problemID, submissionID string, doc *match.Doc) store.AddExemplarParams {
	x.recall(doc)
	return store.AddExemplarParams{
		Origin: origin, ProblemID: problemID, SubmissionID: submissionID, Version: match.Version,
		Operation: doc.Operation.String(), Fingerprint: doc.Fingerprint, Profile: doc.Profile.Encode(),
		Embedding: doc.Embedding,
	}
}
