package dedupe

import (
	"context"
	"fmt"

	"earshot/internal/dedupe/match"
	"earshot/internal/store"
)

// maxExemplars is how many exemplars a problem learns by itself. Merges and moves bring their own.
const maxExemplars = 8

// Lesson is an exemplar that is yet to be stored. A nil one stores nothing.
type Lesson struct {
	origin, submissionID string
	family               int64
	doc                  *match.Doc
}

// lesson returns what a submission would teach a problem, or nil if the problem knows enough or knows its like.
func lesson(origin, submissionID string, doc *match.Doc, known []match.Family) *Lesson {
	exemplars := 0
	for _, family := range known {
		exemplars += len(family.Profiles)
	}
	if exemplars >= maxExemplars {
		return nil
	}
	family, novel := match.Home(doc, known)
	if !novel {
		return nil
	}
	return &Lesson{origin: origin, submissionID: submissionID, family: family, doc: doc}
}

// Store gives the exemplar to a problem, whose row the caller has locked.
func (l *Lesson) Store(ctx context.Context, q *store.Queries, problemID string) error {
	if l == nil {
		return nil
	}
	params := exemplar(l.origin, problemID, l.submissionID, l.doc)
	params.Family, params.Most = l.family, maxExemplars
	if err := q.AddExemplar(ctx, params); err != nil {
		return fmt.Errorf("add an exemplar: %w", err)
	}
	return nil
}

// Learn teaches a problem a submission that no search led to it. The caller holds the problem's row lock.
func (*Index) Learn(ctx context.Context, q *store.Queries, origin, problemID, submissionID string, doc *match.Doc) error {
	rows, err := q.ListProblemExemplars(ctx, problemID, maxExemplars)
	if err != nil {
		return fmt.Errorf("read the problem's exemplars: %w", err)
	}
	known := make([]match.Family, len(rows))
	for i, row := range rows {
		profile, err := match.Decode(row.Profile)
		if err != nil {
			return fmt.Errorf("read an exemplar of %s: %w", problemID, err)
		}
		known[i].Family, known[i].Profiles = row.Family, []*match.Profile{profile}
	}
	return lesson(origin, submissionID, doc, known).Store(ctx, q, problemID)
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
