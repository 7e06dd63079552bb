package delivery

import (
	"context"
	"fmt"

	"earshot/internal/domain"
	"earshot/internal/publish"
	"earshot/internal/store"
)

type bulletinSubject struct {
	*review
	bulletin store.Bulletin
	body     domain.Bulletin
}

func lockBulletin(ctx context.Context, r *review, id string) (subject, error) {
	s := &bulletinSubject{review: r}
	var err error
	if s.bulletin, err = r.q.LockBulletin(ctx, id); err != nil {
		return nil, fmt.Errorf("lock bulletin: %w", err)
	}
	if s.body, err = publish.Bulletin(ctx, r.q, &s.bulletin, r.Env.PublicURL); err != nil {
		return nil, err
	}
	s.body.Marker = publish.Marker(r.db, id)
	return s, nil
}

func (*bulletinSubject) note(context.Context, *store.Queries, domain.EventKind, string) error {
	return nil
}

func (s *bulletinSubject) want(ctx context.Context, row *store.Delivery) (w want, err error) {
	b, body := &s.bulletin, s.body
	w = s.routed(row, b.Route, b.Workspace)
	w.since = b.CreatedAt
	w.content.bulletin, w.critical = &body, b.Kind != domain.BulletinSummary
	if row.Destination == domain.Slack {
		body.IssueURL = s.row(domain.GitHub).URL
		// A summary of nothing, or of a trouble that has passed, is not worth a message.
		w.open = len(body.Sections) > 0 || b.Kind == domain.BulletinTrouble && b.EndedAt == nil
		return w, nil
	}
	if w.open = b.Kind == domain.BulletinStorm && b.Route.Issue.When != domain.IssueNever && row.GoneAt == nil; !w.open {
		return w, nil
	}
	if row.Closed {
		// Closing an incident issue is people's business.
		w.closing = &closing{}
	}
	if w.public, err = s.q.IsPublicRepository(ctx, currentTarget(row, &w)); err != nil {
		return w, fmt.Errorf("read the repository's visibility: %w", err)
	}
	if w.public {
		body = publish.BulletinForPublic(body, b.Route.Repo)
	}
	return w, nil
}
