package githubsync

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"earshot/internal/domain"
	"earshot/internal/problem"
	"earshot/internal/store"
)

const (
	// suspectWithin is how long after a release a new problem counts as evidence against it.
	suspectWithin = 24 * time.Hour
	// suspectRetryWindow is how long a failing lookup is retried before the release is named without its commits.
	suspectRetryWindow = 10 * time.Minute
	suspectsPerRun     = 200
	maxSuspects        = 10
	// earlierReleases are tried as the start of a release, as the last may be the same commit or another repository's.
	earlierReleases = 5
)

// awaiting is a problem that came just after a release, and has no suspect yet.
type awaiting = store.ListProblemsAwaitingSuspectRow

func (s *Syncer) listAwaiting(ctx context.Context, most int32) ([]awaiting, error) {
	cfg := s.cfg.Get()
	workspaces := append(cfg.WorkspaceNames(), cfg.Platform.Name)
	open, err := s.db.ListProblemsAwaitingSuspect(ctx, suspectWithin, workspaces, most)
	if err != nil {
		return nil, fmt.Errorf("list problems that follow a release: %w", err)
	}
	return open, nil
}

// HasSuspects reports whether FindSuspects has work to do.
func (s *Syncer) HasSuspects(ctx context.Context) (bool, error) {
	open, err := s.listAwaiting(ctx, 1)
	return len(open) > 0, err
}

// FindSuspects looks into the release before each new or regressed problem. Publishing never waits for it.
func (s *Syncer) FindSuspects(ctx context.Context) error {
	open, err := s.listAwaiting(ctx, suspectsPerRun)
	if err != nil {
		return err
	}
	var waiting error
	// A repository that fails is asked once in a run, however many problems it has.
	failed := map[string]error{}
	for _, in := range open {
		suspect, cause := s.suspect(ctx, in, failed)
		if cause != nil && !domain.IsFailure(cause, domain.FailureOperator) && time.Since(*in.SuspectSince) < suspectRetryWindow {
			waiting = cause
			continue
		}
		if cause != nil {
			slog.Warn("a suspect release is named without its commits", "problem", in.ID, "error", cause)
		}
		if err := s.storeSuspect(ctx, in, suspect); err != nil {
			return err
		}
	}
	return waiting
}

// suspect returns the release alone when its commits cannot be known, also beside an error, and nil when they clear it.
func (s *Syncer) suspect(ctx context.Context, in awaiting, failed map[string]error) (*domain.Suspect, error) {
	suspect := &domain.Suspect{Version: in.Release.Version, Commit: in.Release.Commit, ReleasedAt: in.Release.ReleasedAt}
	repo := strings.ToLower(in.Route.Repo)
	if s.client == nil || repo == "" || len(in.Route.Paths) == 0 {
		return suspect, nil
	}
	if failed[repo] != nil {
		return suspect, failed[repo]
	}
	touching, known, err := s.commitsTouching(ctx, in.Release, repo, in.Route.Paths)
	if failed[repo] = err; err != nil || !known {
		return suspect, err
	}
	if len(touching) == 0 {
		return nil, nil
	}
	suspect.Commits = touching[:min(len(touching), maxSuspects)]
	return suspect, nil
}

func (s *Syncer) commitsTouching(ctx context.Context, release store.Release, repo string, paths []string) (touching []domain.Commit, known bool, err error) {
	all, err := s.cached(ctx, release, repo, "", func() ([]domain.Commit, error) { return s.commitsOf(ctx, release, repo) })
	if len(all) == 0 || err != nil {
		return nil, false, err
	}
	for _, path := range paths {
		commits, err := s.cached(ctx, release, repo, path, func() ([]domain.Commit, error) {
			history, err := s.client.History(ctx, repo, refOf(release), strings.Trim(path, "/"))
			return among(all, history), err
		})
		if err != nil {
			return nil, false, err
		}
		touching = append(touching, commits...)
	}
	return among(all, touching), true, nil
}

// among returns those of all that are also in some, in the order of all.
func among(all, some []domain.Commit) []domain.Commit {
	return slices.DeleteFunc(slices.Clone(all), func(c domain.Commit) bool {
		return !slices.ContainsFunc(some, func(other domain.Commit) bool { return other.SHA == c.SHA })
	})
}

func (s *Syncer) commitsOf(ctx context.Context, release store.Release, repo string) ([]domain.Commit, error) {
	earlier, err := s.db.ListReleasesBefore(ctx, release.ID, earlierReleases)
	if err != nil {
		return nil, fmt.Errorf("list earlier releases: %w", err)
	}
	for _, base := range earlier {
		if commits, err := s.client.Between(ctx, repo, refOf(base), refOf(release)); len(commits) > 0 || err != nil {
			return commits, err
		}
	}
	return nil, nil
}

// refOf takes the version of a release with no commit for a tag.
func refOf(release store.Release) string { return cmp.Or(release.Commit, release.Version) }

// cached asks GitHub once for each release and path, so that a storm does not spend the rate limit.
func (s *Syncer) cached(ctx context.Context, release store.Release, repo, path string, fetch func() ([]domain.Commit, error)) ([]domain.Commit, error) {
	commits, err := s.db.GetReleaseCommits(ctx, release.ID, repo, path)
	if !store.IsNotFound(err) {
		return commits, err
	}
	if commits, err = fetch(); err != nil {
		return nil, err
	}
	return commits, s.db.AddReleaseCommits(ctx, store.AddReleaseCommitsParams{
		ReleaseID: release.ID, Repo: repo, Path: path, Workspace: release.Workspace, Commits: commits,
	})
}

func (s *Syncer) storeSuspect(ctx context.Context, in awaiting, suspect *domain.Suspect) error {
	return s.db.InTx(ctx, func(q *store.Queries) error {
		change, err := problem.Lock(ctx, q, in.ID)
		if err != nil {
			return err
		}
		// It has regressed again, or another worker was quicker.
		if change.SuspectSince == nil || !change.SuspectSince.Equal(*in.SuspectSince) {
			return nil
		}
		change.Suspect, change.SuspectSince = suspect, nil
		detail := fmt.Sprintf("Release %s went out just before, but none of its commits touched this problem's paths.", in.Release.Version)
		if suspect != nil {
			detail = fmt.Sprintf("Release %s went out just before, so it is a suspect.", suspect.Version)
		}
		change.Record(problem.Event{Kind: domain.EventSuspect, Detail: detail})
		return change.Save(ctx)
	})
}
