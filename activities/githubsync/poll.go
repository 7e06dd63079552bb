package githubsync

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"earshot/integrations/github"
	"earshot/internal/domain"
	"earshot/internal/store"
	"earshot/internal/store/githubinbox"
)

const (
	// pollOverlap has each change listed by many polls, since lists lag and sometimes come back empty.
	pollOverlap = 15 * time.Minute
	// issuesPerPoll open issues are also read one by one, because no list shows a deletion or a transfer.
	issuesPerPoll = 5
	// An event's key is kept for longer than a command counts, so no comment can be obeyed twice.
	commandLife = 3 * 24 * time.Hour
	keyLife     = 7 * 24 * time.Hour
)

// Connected reports whether Earshot has credentials for GitHub.
func (s *Syncer) Connected() bool { return s.client != nil }

// ExpireEvents forgets a batch of old events, and says whether there may be more.
func (s *Syncer) ExpireEvents(ctx context.Context) (more bool, err error) {
	expired, err := s.db.ExpireGitHubEvents(ctx, time.Now().Add(-keyLife))
	if err != nil {
		return false, fmt.Errorf("expire GitHub's events: %w", err)
	}
	return expired > 0, nil
}

// Poll reads Earshot's issues back, and stores as events what no webhook has told of.
func (s *Syncer) Poll(ctx context.Context) error {
	if s.client == nil {
		return nil
	}
	repos, err := s.db.ListPolledRepositories(ctx)
	if err != nil {
		return fmt.Errorf("list repositories: %w", err)
	}
	var failures []error
	for _, repo := range repos {
		failures = append(failures, s.pollRepository(ctx, repo.Name, repo.Since))
	}
	issues, err := s.db.TakeIssuesToLookAt(ctx, issuesPerPoll)
	if err != nil {
		return fmt.Errorf("choose issues to read: %w", err)
	}
	for _, known := range issues {
		failures = append(failures, s.pollIssue(ctx, known))
	}
	return errors.Join(failures...)
}

func (s *Syncer) pollRepository(ctx context.Context, repo string, since time.Time) error {
	next := time.Now().Add(-pollOverlap)
	if since.After(next) {
		since = next
	}
	changed, rest, err := s.client.Changed(ctx, repo, since)
	if err != nil {
		return err
	}
	for _, seen := range changed {
		known, err := s.db.DeliveryOfIssue(ctx, repo, strconv.Itoa(seen.Number))
		if err == nil {
			err = s.compare(ctx, known, seen)
		}
		if err != nil && !store.IsNotFound(err) && !github.IsGone(err) {
			return err
		}
	}
	return s.db.SetPolledSince(ctx, repo, cmp.Or(rest, next))
}

func (s *Syncer) pollIssue(ctx context.Context, known store.Delivery) error {
	seen, err := s.client.GetIssue(ctx, known.Target, domain.IssueNumber(known.Ref))
	if github.IsGone(err) {
		return s.addEvent(ctx, domain.GitHubEvent{Change: domain.IssueDeleted, Repo: known.Target, Number: domain.IssueNumber(known.Ref)})
	}
	if err != nil {
		return err
	}
	return s.compare(ctx, known, seen)
}

// compare stores an event for each way in which an issue differs from what Earshot knows of it.
func (s *Syncer) compare(ctx context.Context, known store.Delivery, seen github.PolledIssue) error {
	if !strings.EqualFold(seen.Repo, known.Target) || seen.Number != domain.IssueNumber(known.Ref) {
		if err := s.addEvent(ctx, moved(known, seen)); err != nil {
			return err
		}
	}
	if isNews(&seen.State, known) {
		if err := s.addEvent(ctx, seen.State); err != nil {
			return err
		}
	}
	if isEdited(seen.Fields, known) {
		edit := domain.GitHubEvent{Change: domain.IssueEdited, Repo: seen.Repo, Number: seen.Number, Fields: seen.Fields}
		if err := s.addEvent(ctx, edit); err != nil {
			return err
		}
	}
	return s.readCommands(ctx, known, seen)
}

func (s *Syncer) readCommands(ctx context.Context, known store.Delivery, seen github.PolledIssue) error {
	version := fmt.Sprintf("%d at %d", seen.Comments, seen.UpdatedAt.Unix())
	if seen.Comments == 0 || version == known.CommentsRead {
		return nil
	}
	commands, listed, err := s.client.Commands(ctx, seen.Repo, seen.Number)
	if err != nil {
		return err
	}
	for _, event := range commands {
		if err := s.addEvent(ctx, event); err != nil {
			return err
		}
	}
	if listed < seen.Comments {
		// The list lags, so the next poll reads it again.
		return nil
	}
	return s.db.SetIssueCommentsRead(ctx, known.SubjectID, version)
}

// addEvent stores an event. One with no key describes a state, which is harmless to apply again.
func (s *Syncer) addEvent(ctx context.Context, event domain.GitHubEvent) error {
	event.Key = cmp.Or(event.Key, "poll "+rand.Text())
	return githubinbox.Add(ctx, s.db.Queries, event)
}

func moved(known store.Delivery, seen github.PolledIssue) domain.GitHubEvent {
	return domain.GitHubEvent{
		Change: domain.IssueMoved, Repo: known.Target, Number: domain.IssueNumber(known.Ref),
		To: domain.IssuePlace{Repo: seen.Repo, Number: seen.Number, URL: seen.URL},
	}
}
