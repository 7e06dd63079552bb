package githubsync

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"time"

	"earshot/integrations/github"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/operator/refusal"
	"earshot/internal/publish"
	"earshot/internal/store"
)

const (
	eventsPerRun = 100
	// A failed event waits for half of its age, within these bounds.
	shortestWait, longestWait = 200 * time.Millisecond, 2 * time.Minute
)

// errBusy means that Earshot is writing to the issue, or just has. Only afterwards can its own change be told from a person's.
var errBusy = errors.New("the issue is being written to")

// HasEvents reports whether ApplyEvents has work to do.
func (s *Syncer) HasEvents(ctx context.Context) (bool, error) {
	due, err := s.db.ListDueGitHubEvents(ctx, 1)
	return len(due) > 0, err
}

// ApplyEvents applies the events that are due, whether a webhook or a poll brought them. One that fails is tried later.
func (s *Syncer) ApplyEvents(ctx context.Context) error {
	due, err := s.db.ListDueGitHubEvents(ctx, eventsPerRun)
	if err != nil {
		return fmt.Errorf("list GitHub's events: %w", err)
	}
	for _, row := range due {
		cause := s.apply(ctx, row.Event)
		if cause == nil {
			continue
		}
		if !errors.Is(cause, errBusy) {
			slog.Warn("an event from GitHub must wait", "change", row.Event.Change, "repo", row.Event.Repo, "error", cause)
		}
		wait := max(min(time.Since(row.ReceivedAt)/2, longestWait), shortestWait, domain.AsFailure(cause).RetryAfter)
		if err := s.db.PostponeGitHubEvent(ctx, wait, row.Event.Key); err != nil {
			return fmt.Errorf("postpone GitHub's event: %w", err)
		}
	}
	return nil
}

func (s *Syncer) apply(ctx context.Context, e *domain.GitHubEvent) error {
	if e.Change == domain.Released {
		return s.addRelease(ctx, e)
	}
	known, err := s.locate(ctx, e)
	if store.IsNotFound(err) || (err == nil && s.client == nil) {
		// The key is not kept: if the issue turns out to be Earshot's, a poll will tell of this again.
		return s.db.DropGitHubEvent(ctx, e.Key)
	}
	if err != nil {
		return err
	}
	switch e.Change {
	case domain.IssueClosed, domain.IssueReopened:
		return s.applyState(ctx, e, known)
	case domain.IssueEdited:
		return s.applyEdit(ctx, e, known)
	case domain.EvidenceAsked:
		return s.askForEvidence(ctx, e, known)
	default:
		return s.withIssue(ctx, e, known, func(i *issue) error { return i.relocate(ctx, e) })
	}
}

// locate finds the delivery whose issue the event is about. A webhook uses a repository's new name
// before Earshot has heard of it, so a matching marker makes Earshot ask GitHub where its issue is now.
func (s *Syncer) locate(ctx context.Context, e *domain.GitHubEvent) (store.Delivery, error) {
	ref := strconv.Itoa(e.Number)
	known, missing := s.db.DeliveryOfIssue(ctx, e.Repo, ref)
	if !store.IsNotFound(missing) || e.Marker == "" || s.client == nil {
		return known, missing
	}
	candidates, err := s.db.ListDeliveriesByIssueNumber(ctx, ref)
	if err != nil {
		return known, fmt.Errorf("list issues by number: %w", err)
	}
	i := slices.IndexFunc(candidates, func(d store.Delivery) bool { return publish.Marker(s.db, d.SubjectID) == e.Marker })
	if i < 0 {
		return known, missing
	}
	seen, err := s.client.GetIssue(ctx, candidates[i].Target, e.Number)
	if err != nil && !github.IsGone(err) {
		return known, err
	}
	if err != nil || !strings.EqualFold(seen.Repo, e.Repo) || seen.Number != e.Number {
		return known, missing
	}
	// The move is stored like any other, and this event follows it.
	if err := s.addEvent(ctx, moved(candidates[i], seen)); err != nil {
		return known, err
	}
	return known, errBusy
}

func (s *Syncer) askForEvidence(ctx context.Context, e *domain.GitHubEvent, known store.Delivery) error {
	allowed, err := s.client.CanWrite(ctx, e.Repo, e.Actor)
	if err != nil {
		return err
	}
	return s.withIssue(ctx, e, known, func(i *issue) error {
		if !allowed || time.Since(e.At) > commandLife {
			slog.Info("a command on GitHub is ignored", "repo", e.Repo, "issue", e.Number, "author", e.Actor, "write_access", allowed)
			return nil
		}
		named := func(t domain.EvidenceType) bool {
			return t != domain.EvidenceOther && strings.Contains(strings.ToLower(e.Message), string(t))
		}
		_, err := i.run(ctx, e, command.Command{
			Action: command.AskProblem, Message: domain.Shorten(e.Message, command.MaxText),
			Types: slices.DeleteFunc(slices.Clone(domain.EvidenceTypes), func(t domain.EvidenceType) bool { return !named(t) }),
		})
		return err
	})
}

// addRelease gives a release to each workspace that routes to its repository. Adding one twice is harmless.
func (s *Syncer) addRelease(ctx context.Context, e *domain.GitHubEvent) error {
	names, err := s.db.ListRepositoryNames(ctx, e.Repo)
	if err != nil {
		return fmt.Errorf("read the repository's names: %w", err)
	}
	names = append(names, strings.ToLower(e.Repo))
	for _, w := range s.cfg.Get().AllWorkspaces() {
		if !slices.ContainsFunc(w.Repos(), func(repo string) bool { return slices.Contains(names, strings.ToLower(repo)) }) {
			continue
		}
		_, err := s.commands.Run(ctx, operator(e, w.Name), command.Command{
			Action: command.AddRelease, Workspace: w.Name, ReleasedAt: e.At.Format(time.RFC3339),
			Version: e.Release.Version, Commit: e.Release.Commit, Environment: e.Release.Environment,
		})
		if refusal.As(err) != nil {
			slog.Warn("a release from GitHub was refused", "repo", e.Repo, "error", err)
		} else if err != nil {
			return err
		}
	}
	_, err = s.db.FinishGitHubEvent(ctx, e.Key)
	return err
}
