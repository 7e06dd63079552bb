package delivery

import (
	"context"
	"strconv"
	"time"

	"earshot/integrations/github"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/store"
)

type githubOutlet struct{ client *github.Client }

func (githubOutlet) name() string                                         { return "GitHub" }
func (o githubOutlet) connected() bool                                    { return o.client != nil }
func (githubOutlet) lane(string, action) string                           { return string(domain.GitHub) }
func (githubOutlet) interval(p config.Publishing, _ action) time.Duration { return p.GitHubInterval }
func (githubOutlet) editInterval(p config.Publishing) time.Duration       { return p.GitHubEditInterval }
func (githubOutlet) render(c content) any                                 { return draft(c) }

func draft(c content) github.Draft {
	if c.card != nil {
		return github.RenderCard(*c.card)
	}
	return github.RenderBulletin(*c.bulletin)
}

// visibilityChanged stops a write whose content was made for a repository of the other kind.
type visibilityChanged struct{ public bool }

func (visibilityChanged) Error() string { return "the repository's visibility is not as assumed" }

// checkVisibility asks before every write of an agent's text, since a repository can be made public at any time.
func (o githubOutlet) checkVisibility(ctx context.Context, row *store.Delivery, s *step) error {
	public, err := o.client.IsPublic(ctx, row.Target)
	if err != nil {
		return harmless(err)
	}
	if public != s.public {
		return visibilityChanged{public}
	}
	return nil
}

func (o githubOutlet) create(ctx context.Context, row *store.Delivery, s *step) (place, error) {
	if err := o.checkVisibility(ctx, row, s); err != nil {
		return place{}, err
	}
	issue, err := o.client.Create(ctx, row.Target, draft(s.content))
	return placeOf(issue), err
}

func (o githubOutlet) find(ctx context.Context, row *store.Delivery, marker string, since time.Time) ([]place, error) {
	issues, err := o.client.Find(ctx, row.Target, marker, since)
	places := make([]place, len(issues))
	for i, issue := range issues {
		places[i] = placeOf(issue)
	}
	return places, err
}

func (o githubOutlet) edit(ctx context.Context, row *store.Delivery, s *step) (place, error) {
	if err := o.checkVisibility(ctx, row, s); err != nil {
		return place{}, err
	}
	change := github.Edit{Overwrite: row.Overwrite}
	if !s.frozen {
		change.Draft = new(draft(s.content))
	}
	if closed := s.closing != nil; s.setsState(row) {
		change.State = &github.State{Closed: closed}
		if closed {
			change.State.Reason, change.State.DuplicateOf = closeReason(s.closing.resolution), s.closing.duplicateOf
		}
	}
	issue, err := o.client.Update(ctx, row.Target, domain.IssueNumber(row.Ref), change)
	at := placeOf(issue)
	if at.closed = s.closing != nil; change.State != nil {
		at.changedAt = &issue.UpdatedAt
	}
	return at, err
}

func closeReason(resolution domain.Resolution) string {
	switch resolution {
	case domain.ResolutionFixed:
		return github.ReasonCompleted
	case domain.ResolutionMerged:
		return github.ReasonDuplicate
	default:
		return github.ReasonNotPlanned
	}
}

func (o githubOutlet) assign(ctx context.Context, row *store.Delivery, logins []string) error {
	return o.client.Assign(ctx, row.Target, domain.IssueNumber(row.Ref), logins)
}

func (o githubOutlet) notify(ctx context.Context, row *store.Delivery, n domain.Notice) error {
	return o.client.Comment(ctx, row.Target, domain.IssueNumber(row.Ref), github.RenderNotice(n))
}

func (o githubOutlet) notified(ctx context.Context, row *store.Delivery, marker string, since time.Time) (bool, error) {
	return o.client.HasComment(ctx, row.Target, domain.IssueNumber(row.Ref), marker, since)
}

func (o githubOutlet) drop(ctx context.Context, row *store.Delivery, twin place) error {
	_, err := o.client.Update(ctx, twin.target, domain.IssueNumber(twin.ref), github.Edit{
		State: &github.State{Closed: true, Reason: github.ReasonDuplicate, DuplicateOf: domain.IssueNumber(row.Ref)},
	})
	return err
}

func placeOf(issue github.Issue) place {
	return place{target: issue.Repo, ref: strconv.Itoa(issue.Number), url: issue.URL, closed: issue.Closed}
}
