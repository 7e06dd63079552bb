package delivery

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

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
	guarded := w.public && !p.Route.Issue.PublicText
	if guarded && !w.retire {
		if *w.content.card, err = publish.ForPublic(ctx, s.q, p, *w.content.card); err != nil {
			return err
		}
	}
	if row.Ref != "" {
		w.frozen = p.ExpiredReports > 0 && !row.Overwrite && !w.retire && (p.BestID == "" || p.AcceptedAt != nil && w.content.card.Withheld != "")
		w.closing, err = s.closing(ctx, row, w)
		return err
	}
	var wanted bool
	if wanted, w.reason = publish.Issue(p); !wanted {
		return nil
	}
	switch {
	case row.GoneAt != nil && !s.revivedSince(*row.GoneAt):
		w.reason = "No issue: a person deleted it. Accepting the problem opens another."
	case guarded && p.AcceptedAt == nil:
		w.state, w.reason = domain.DeliveryHeld, publish.HeldAsPublic
	case row.Admitted > 0 || w.preview:
		w.open = true
	default:
		w.open, err = s.admitIssue(ctx, row, w)
	}
	return err
}

func (s *problemSubject) admitIssue(ctx context.Context, row *store.Delivery, w *want) (bool, error) {
	if stormID := s.row(domain.Slack).StormID; stormID != "" && s.problem.AcceptedAt == nil {
		storm, err := s.q.GetBulletin(ctx, stormID)
		if err != nil && !store.IsNotFound(err) {
			return false, fmt.Errorf("read storm: %w", err)
		}
		if err == nil && (storm.EndedAt == nil || !s.problem.LastSeen.After(*storm.EndedAt)) {
			w.state = domain.DeliveryDigested
			w.reason = "It is in a storm's incident issue. It gets its own if it is reported after the storm, or accepted."
			return false, nil
		}
	}
	if paused, err := s.holdIfPaused(ctx, w); paused || err != nil {
		return false, err
	}
	hold, err := s.gate().AdmitIssue(ctx, &s.problem)
	if err != nil {
		return false, err
	}
	if hold != nil {
		s.hold(w, hold)
		return false, nil
	}
	row.Admitted = 1
	return true, nil
}

func (s *problemSubject) revivedSince(at time.Time) bool {
	return s.problem.AcceptedAt != nil && s.problem.AcceptedAt.After(at) ||
		slices.ContainsFunc(s.news, func(e store.Event) bool { return e.Kind == domain.EventRegressed && e.At.After(at) })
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
