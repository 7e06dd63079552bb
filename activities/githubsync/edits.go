package githubsync

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"earshot/integrations/github"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/store"
)

// isEdited reports whether an issue's title or assignees differ from what it and Earshot last agreed on.
func isEdited(seen domain.IssueFields, known store.Delivery) bool {
	sync := known.Sync()
	return !strings.HasPrefix(known.SubjectID, domain.DigestPrefix) && (sync.Retitled(seen) || sync.Reassigned(seen))
}

// applyEdit takes the event only as a hint, since webhooks come late and out of order. The issue itself decides.
func (s *Syncer) applyEdit(ctx context.Context, e *domain.GitHubEvent, known store.Delivery) error {
	if !isEdited(e.Fields, known) {
		return s.db.DropGitHubEvent(ctx, e.Key)
	}
	seen, err := s.client.GetIssue(ctx, known.Target, e.Number)
	if github.IsGone(err) {
		return s.db.DropGitHubEvent(ctx, e.Key)
	}
	if err != nil {
		return err
	}
	return s.withIssue(ctx, e, known, func(i *issue) error {
		if !reflect.DeepEqual(i.IssueSync, known.IssueSync) {
			return errBusy
		}
		sync := i.Sync()
		if err := i.followTitle(ctx, e, seen.Fields, &sync); err != nil {
			return err
		}
		if err := i.followAssignees(ctx, e, seen.Fields, &sync); err != nil {
			return err
		}
		// With this stored, the change is not written back.
		if err := i.q.SetIssueSync(ctx, i.SubjectID, &sync); err != nil {
			return fmt.Errorf("store the issue's title and assignees: %w", err)
		}
		return nil
	})
}

func (i *issue) followTitle(
	ctx context.Context, e *domain.GitHubEvent, seen domain.IssueFields, sync *domain.IssueSync,
) error {
	if !sync.Retitled(seen) {
		return nil
	}
	refused, err := i.run(ctx, e, command.Command{Action: command.Edit, Title: new(github.PlainTitle(seen.Title))})
	if !refused {
		sync.Title = seen.TitleHash
	}
	return err
}

// followAssignees keeps the problem's assignee while the issue lists them. Otherwise it takes a newcomer, or if the
// assignee was taken off, whoever is left.
func (i *issue) followAssignees(
	ctx context.Context, e *domain.GitHubEvent, seen domain.IssueFields, sync *domain.IssueSync,
) error {
	current := i.problem.Assignee
	if !strings.EqualFold(current, sync.Assignee) {
		// Earshot has a change of its own still to write, and that comes first.
		return nil
	}
	// The route's assignees are there because Earshot put them there, which is nobody's decision to take the problem.
	// They are among the logins only once that write has been recorded for this issue.
	recorded := i.FollowedUp && i.IssueSync != nil && i.IssueSync.Issue == i.URL
	newcomers := slices.DeleteFunc(slices.Clone(seen.Assignees), func(login string) bool {
		return sync.Lists(login) || !recorded && domain.HasLogin(i.problem.Route.Assignees, login)
	})
	next := current
	switch {
	case domain.HasLogin(seen.Assignees, current):
	case len(newcomers) > 0:
		next = newcomers[0]
	case sync.Lists(current):
		next = append(seen.Assignees, "")[0]
	}
	sync.Logins = seen.Assignees
	if next == current {
		return nil
	}
	refused, err := i.run(ctx, e, command.Command{Action: command.Assign, Assignee: "@" + next})
	if !refused {
		sync.Assignee = next
	}
	return err
}
