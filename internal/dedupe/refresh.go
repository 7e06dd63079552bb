package dedupe

import (
	"context"
	"fmt"
	"strings"

	"earshot/internal/dedupe/match"
	"earshot/internal/domain"
	"earshot/internal/store"
)

// refreshBatch bounds the work that one search does on stale exemplars.
const refreshBatch = 100

// refresh remakes exemplars that were forgotten or that an older matcher wrote. An older one
// serves as it is until its turn comes.
func refresh(ctx context.Context, q *store.Queries, origin string) error {
	rows, err := q.ListStaleExemplars(ctx, origin, match.Version, refreshBatch)
	if err != nil {
		return fmt.Errorf("list stale exemplars: %w", err)
	}
	for _, row := range rows {
		remake := upgrade
		if row.SubmissionID == "" {
			remake = replace
		}
		if err := remake(ctx, q, origin, row); err != nil {
			return fmt.Errorf("remake an exemplar of %s: %w", row.ProblemID, err)
		}
	}
	return nil
}

// upgrade describes an exemplar's submission again. If retention has taken that, the old profile serves on.
func upgrade(ctx context.Context, q *store.Queries, origin string, row store.ListStaleExemplarsRow) error {
	source, err := q.GetExemplarSource(ctx, row.SubmissionID)
	if store.IsNotFound(err) {
		return q.KeepExemplar(ctx, match.Version, origin, row.ID)
	}
	if err != nil {
		return err
	}
	return q.RewriteExemplar(ctx, rewrite(origin, row, row.SubmissionID, describeAs(row.Operation, source.Body, source.Gateway)))
}

// replace gives a forgotten exemplar's place to another report, so that the problem still attracts its like.
func replace(ctx context.Context, q *store.Queries, origin string, row store.ListStaleExemplarsRow) error {
	heir, err := q.GetExemplarHeir(ctx, row.ProblemID)
	if store.IsNotFound(err) {
		return q.DropVacantExemplar(ctx, origin, row.ID)
	}
	if err != nil {
		return err
	}
	row.Operation = heir.Operation
	return q.RewriteExemplar(ctx, rewrite(origin, row, heir.ID, describeAs(heir.Operation, heir.Body, heir.Gateway)))
}

// describeAs keeps the operation that the workspace's templates gave the submission when it was triaged.
func describeAs(operation string, sub domain.Submission, gw *domain.GatewayRecord) *match.Doc {
	if _, query, ok := strings.Cut(sub.Surface, "?"); ok && strings.Contains(operation, "/") {
		operation += "?" + query
	}
	sub.Surface = operation
	return match.Describe(sub.AsFiled(), gw, nil)
}

func rewrite(origin string, row store.ListStaleExemplarsRow, submissionID string, doc *match.Doc) store.RewriteExemplarParams {
	return store.RewriteExemplarParams{
		Origin: origin, ID: row.ID, WasSubmissionID: row.SubmissionID, SubmissionID: submissionID, Version: match.Version,
		Operation: row.Operation, Fingerprint: doc.Fingerprint, Profile: doc.Profile.Encode(),
	}
}
