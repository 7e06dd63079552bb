package delivery

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"earshot/internal/domain"
	"earshot/internal/publish"
	"earshot/internal/store"
)

func (s *problemSubject) wantIssue(ctx context.Context, row *store.Delivery, w *want) (err error) {
	p := &s.problem
	w.assignees = p.Route.Assignees
	if w.public, err = s.q.IsPublicRepository(ctx, currentTarget(row, w)); err != nil {
		return fmt.Errorf("read the repository's visibility: %w", err)
	}
	repo := w.target
	if row.Ref != "" || row.Intent != nil {
		repo = row.RoutedTo
	}
	guarded := w.public && !publish.AllowsUnreadText(p.Route, repo)
	if guarded && !w.retire {
		if *w.content.card, err = publish.ForPublic(ctx, s.q, p, *w.content.card); err != nil {
			return err
		}
	}
	if row.Ref != "" {
		w.frozen = !row.Overwrite && !w.retire && publish.KeepsIssueText(p, w.content.card)
		if w.closing, err = s.closing(ctx, row, w); err != nil {
			return err
		}
		return s.wantComments(ctx, row, w)
	}
	decision, err := s.gate(w).PlanIssue(ctx, row, s.row(domain.Slack).StormID, guarded)
	s.apply(w, decision)
	return err
}

func (s *problemSubject) wantComments(ctx context.Context, row *store.Delivery, w *want) error {
	notices, hold, err := s.gate(w).PlanComments(ctx, row)
	w.notices = notices
	if hold == nil {
		return err
	}
	s.hold(w, hold)
	if row.Closed {
		w.reopeningHeld, w.closing, w.notices = true, &closing{}, nil
	}
	return nil
}

func (s *problemSubject) closing(ctx context.Context, row *store.Delivery, w *want) (*closing, error) {
	p := &s.problem
	if p.Status != domain.StatusResolved && !w.retire {
		return nil, nil
	}
	c := &closing{resolution: cmp.Or(p.Resolution, domain.ResolutionIgnored)}
	if p.MergedInto == "" {
		return c, nil
	}
	survivor, err := s.q.IssueOfProblem(ctx, p.MergedInto)
	if err != nil && !store.IsNotFound(err) {
		return nil, fmt.Errorf("find the surviving issue: %w", err)
	}
	if strings.EqualFold(survivor.Target, row.Target) {
		c.duplicateOf = domain.IssueNumber(survivor.Ref)
	}
	return c, nil
}
