package command

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"earshot/internal/domain"
	"earshot/internal/operator/query"
	"earshot/internal/operator/refusal"
	"earshot/internal/operator/when"
	"earshot/internal/store"
)

// clockSkew is how far ahead of Earshot's clock a deploy script's may be.
const clockSkew = 5 * time.Minute

// A commit goes into requests to GitHub, so it is a hash or a plain tag and nothing else.
var commitPattern = regexp.MustCompile(`^([0-9A-Za-z][\w.+-]{0,127})?$`)

func (r *run) addRelease(ctx context.Context) error {
	args, err := r.readRelease()
	if err != nil {
		return err
	}
	release, err := r.q.InsertRelease(ctx, args)
	repeated := store.IsNotFound(err)
	if repeated {
		release, err = r.q.ReleaseNamed(ctx, store.ReleaseNamedParams{
			Workspace: args.Workspace, Version: args.Version, Commit: args.Commit, Environment: args.Environment,
		})
	}
	if err != nil {
		return fmt.Errorf("store release: %w", err)
	}
	r.result.Release = new(query.Release(release))
	if repeated {
		return nil
	}
	if release.Environment == domain.Production {
		if err := r.releaseFixes(ctx, release); err != nil {
			return err
		}
	}
	return r.audit(ctx, release.Workspace, domain.EventReleased, fmt.Sprintf("Released %s to %s.", release.Version, release.Environment))
}

func (r *run) readRelease() (args store.InsertReleaseParams, err error) {
	if args.Workspace, err = r.ownWorkspace(); err != nil {
		return args, err
	}
	args.Commit, args.ReleasedAt = strings.TrimSpace(r.cmd.Commit), r.now
	args.Version = cmp.Or(r.cmd.Version, args.Commit)
	args.Environment = domain.Environment(r.cmd.Environment)
	switch {
	case args.Workspace == domain.AllWorkspaces:
		return args, refusal.Invalid("workspace: a release belongs to one")
	case !commitPattern.MatchString(args.Commit):
		return args, refusal.Invalid("commit: must be a hash or a tag, of letters, digits and . _ + -")
	case args.Version == "":
		return args, refusal.Invalid("version: give a version or a commit")
	case strings.TrimSpace(r.cmd.ReleasedAt) == "":
		return args, nil
	}
	at, err := when.Start(r.cmd.ReleasedAt, r.now.UTC())
	if err != nil {
		return args, refusal.Invalid("released_at: %v", err)
	}
	if at.After(r.now.Add(clockSkew)) {
		return args, refusal.Invalid("released_at: must not be in the future")
	}
	if at.Before(r.now) {
		args.ReleasedAt = at
	}
	return args, nil
}

// releaseFixes names the release on the fixes that awaited it. A report of one from after its time is a regression.
func (r *run) releaseFixes(ctx context.Context, release store.Release) error {
	ids, err := r.q.LockFixesAwaiting(ctx, release.Workspace, release.ReleasedAt)
	if err != nil {
		return fmt.Errorf("find the fixes that await a release: %w", err)
	}
	for _, id := range ids {
		problem, err := r.lockProblem(ctx, id)
		if err != nil {
			return err
		}
		problem.FixedIn, problem.FixedFrom = release.Version, &release.ReleasedAt
		r.record(problem, domain.EventReleased, fmt.Sprintf("The fix was released in %s. A later report reopens it.", release.Version))
		if err := problem.RegressIfReported(ctx, r.now); err != nil {
			return err
		}
	}
	r.result.Count = int64(len(ids))
	return nil
}
