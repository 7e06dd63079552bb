package worker

import (
	"context"
	"slices"
	"sync"
	"time"

	"earshot/internal/store/githubinbox"
	"earshot/workflows"
)

const (
	refreshRepositories = 10 * time.Minute
	// recheck is how soon work that was waiting is looked for again, in case its workflow had already passed it.
	recheck = 250 * time.Millisecond
)

// readGitHub starts the loops that run the workflows which read from GitHub.
func (w *Worker) readGitHub(ctx context.Context, loops *sync.WaitGroup) {
	events := w.startWhen(w.steps.GitHub.HasEvents, workflows.GitHubEventsID, workflows.GitHubEvents)
	suspects := w.startWhen(w.steps.GitHub.HasSuspects, workflows.SuspectsID, workflows.Suspects)
	loops.Go(func() { w.repeat(ctx, "apply GitHub's events", events, githubinbox.Topic) })
	loops.Go(func() { w.repeat(ctx, "look for suspects", suspects) })
	loops.Go(func() { w.repeat(ctx, "read repositories", w.followRepositories()) })
}

// startWhen returns a job that keeps a workflow running for as long as work waits for it.
func (w *Worker) startWhen(waits func(context.Context) (bool, error), id string, definition any) func(context.Context) (time.Duration, error) {
	return func(ctx context.Context) (time.Duration, error) {
		if waiting, err := waits(ctx); !waiting || err != nil {
			return poll, err
		}
		running, err := w.start(ctx, target{id: id, definition: definition})
		if running {
			return poll, nil
		}
		return recheck, err
	}
}

// followRepositories returns a job that reads the repositories at the start, and when a reload changes which they are.
func (w *Worker) followRepositories() func(context.Context) (time.Duration, error) {
	var read []string
	return func(ctx context.Context) (time.Duration, error) {
		repos := w.cfg.Get().Repos()
		if slices.Equal(repos, read) {
			return poll, nil
		}
		running, err := w.start(ctx, target{id: workflows.RepositoriesID, definition: workflows.Repositories})
		if running {
			return poll, nil
		}
		if err == nil {
			read = repos
		}
		return poll, err
	}
}
