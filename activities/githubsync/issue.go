package githubsync

import (
	"context"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"earshot/integrations/github"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/operator/refusal"
	"earshot/internal/problem"
	"earshot/internal/store"
)

// issue is a locked delivery inside the transaction that applies one event.
type issue struct {
	store.Delivery
	commands *command.Service
	q        *store.Queries
	// problem is nil for an incident issue.
	problem *store.Problem
}

// withIssue runs fn and finishes the event in one transaction, so it takes effect once. It gives way
// if the delivery is no longer as it was read, since what was asked of GitHub in between may be stale.
func (s *Syncer) withIssue(ctx context.Context, e *domain.GitHubEvent, known store.Delivery, fn func(*issue) error) error {
	return s.db.InTx(ctx, func(q *store.Queries) (err error) {
		i := &issue{commands: s.commands, q: q}
		if !strings.HasPrefix(known.SubjectID, domain.DigestPrefix) {
			row, err := q.LockProblem(ctx, known.SubjectID)
			if err != nil {
				return fmt.Errorf("lock problem: %w", err)
			}
			i.problem = &row
		}
		if i.Delivery, err = q.LockIssueDelivery(ctx, known.SubjectID); err != nil {
			return fmt.Errorf("lock delivery: %w", err)
		}
		if i.WritingUntil != nil && i.WritingUntil.After(time.Now()) || i.Target != known.Target || i.Ref != known.Ref ||
			i.Closed != known.Closed || !syncedAt(i.Delivery).Equal(syncedAt(known)) {
			return errBusy
		}
		if finished, err := q.FinishGitHubEvent(ctx, e.Key); finished == 0 || err != nil {
			return err
		}
		return fn(i)
	})
}

func syncedAt(d store.Delivery) time.Time {
	if d.SyncedAt == nil {
		return time.Time{}
	}
	return *d.SyncedAt
}

// isNews reports whether a closing or reopening can tell Earshot anything. An issue that is closed again may have a new reason.
func isNews(e *domain.GitHubEvent, known store.Delivery) bool {
	if closed := e.Change == domain.IssueClosed; closed == known.Closed {
		return closed && e.At.After(syncedAt(known))
	}
	return !e.At.Before(syncedAt(known))
}

func (s *Syncer) applyState(ctx context.Context, e *domain.GitHubEvent, known store.Delivery) error {
	// Two changes within one of GitHub's seconds cannot be ordered, so the issue itself decides.
	if isNews(e, known) && e.At.Equal(syncedAt(known)) {
		seen, err := s.client.GetIssue(ctx, known.Target, e.Number)
		if github.IsGone(err) {
			return s.db.DropGitHubEvent(ctx, e.Key)
		}
		if err != nil {
			return err
		}
		if seen.State.Change != e.Change {
			return s.db.DropGitHubEvent(ctx, e.Key)
		}
	}
	own, err := s.isOwn(ctx, e, known)
	if err != nil {
		return err
	}
	return s.withIssue(ctx, e, known, func(i *issue) error { return i.follow(ctx, e, own) })
}

// isOwn catches a write of Earshot's whose answer was lost. Its other writes are already in the
// delivery by the time that their events are applied, which also holds when the token is a person's own.
func (s *Syncer) isOwn(ctx context.Context, e *domain.GitHubEvent, known store.Delivery) (bool, error) {
	bot, unsure := strings.HasSuffix(e.Actor, "[bot]"), known.Failures > 0 || known.WritingUntil != nil || known.StateUnsure
	if !isNews(e, known) || e.Actor == "" || !bot && !unsure {
		return false, nil
	}
	login, err := s.client.Login(ctx)
	return strings.EqualFold(login, e.Actor), err
}

// follow makes the problem match its issue, and stores the issue's state so that it is not written back.
func (i *issue) follow(ctx context.Context, e *domain.GitHubEvent, own bool) error {
	closed := e.Change == domain.IssueClosed
	switch {
	case e.At.Before(syncedAt(i.Delivery)):
		return nil
	case !isNews(e, i.Delivery):
		return i.q.SetIssueState(ctx, i.SubjectID, closed, &e.At)
	}
	overtaken, err := i.q.DecidedElsewhereSince(ctx, i.SubjectID, e.At.Add(time.Second), domain.GitHubActorPrefix)
	if err != nil {
		return fmt.Errorf("read the problem's timeline: %w", err)
	}
	if cmd, needed := i.commandFor(e); needed && !own && !overtaken {
		refused, err := i.run(ctx, e, cmd)
		if err != nil {
			return err
		}
		// A merged problem cannot follow. Noting the new state would only have Earshot undo what the person did.
		if refused {
			closed = i.Closed
		}
	}
	if err := i.q.SetIssueState(ctx, i.SubjectID, closed, &e.At); err != nil {
		return fmt.Errorf("store the issue's state: %w", err)
	}
	return i.wake(ctx)
}

func (i *issue) commandFor(e *domain.GitHubEvent) (cmd command.Command, needed bool) {
	switch {
	case i.problem == nil:
		return cmd, false
	case e.Change == domain.IssueReopened:
		return command.Command{Action: command.Reopen, Reason: "Its issue was reopened."}, true
	case e.Reason == github.ReasonNotPlanned || e.Reason == github.ReasonDuplicate:
		reason := "Its issue was closed as " + strings.ReplaceAll(e.Reason, "_", " ") + "."
		return command.Command{Action: command.Ignore, Reason: reason}, i.problem.Resolution != domain.ResolutionRejected
	default:
		return command.Command{Action: command.Resolve, Reason: "Its issue was closed as completed."}, true
	}
}

// run carries out a command on the issue's problem. A refusal is final, so it is no error.
func (i *issue) run(ctx context.Context, e *domain.GitHubEvent, cmd command.Command) (refused bool, err error) {
	if i.problem == nil {
		return true, nil
	}
	cmd.ID = i.problem.ID
	err = i.commands.RunIn(ctx, i.q, operator(e, i.problem.Workspace), cmd)
	if refusal.As(err) == nil {
		return false, err
	}
	slog.Info("a command from GitHub was refused", "problem", cmd.ID, "action", cmd.Action, "error", err)
	return true, nil
}

// relocate notes that the issue was deleted, or lives elsewhere.
func (i *issue) relocate(ctx context.Context, e *domain.GitHubEvent) (err error) {
	if e.Change == domain.IssueDeleted {
		err = i.q.SetIssueDeleted(ctx, i.SubjectID)
	} else {
		err = i.q.SetIssuePlace(ctx, store.SetIssuePlaceParams{SubjectID: i.SubjectID, Target: e.To.Repo, Ref: strconv.Itoa(e.To.Number), URL: e.To.URL})
	}
	if err != nil {
		return fmt.Errorf("store where the issue is: %w", err)
	}
	return i.wake(ctx)
}

// wake has the subject's workflow plan again.
func (i *issue) wake(ctx context.Context) error {
	return problem.WakeWorkflows(ctx, i.q, []string{i.SubjectID}, i.SubjectID)
}
