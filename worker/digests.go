package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/store"
)

const (
	// summaryLateness is how long after its time a summary is still sent, as after a restart.
	summaryLateness = time.Hour
	summaryAge      = 10 * time.Minute

	lateBacklog = 5 * time.Minute
	// startupGrace is how long a worker that has just started has to clear the backlog before a warning is sent.
	startupGrace = time.Minute
)

func (w *Worker) openSummaries(ctx context.Context, now time.Time) error {
	cfg := w.cfg.Get()
	for _, workspace := range cfg.AllWorkspaces() {
		at, ok := workspace.Summary.On(now)
		if !ok || now.Sub(at) > summaryLateness || workspace.Slack.Channel == "" {
			continue
		}
		settled, err := w.db.HasSettledProblems(ctx, workspace.Name, at.Add(-summaryAge))
		if err != nil {
			return fmt.Errorf("look for problems to summarise: %w", err)
		}
		if !settled {
			continue
		}
		if err := w.openDigest(ctx, workspace, domain.DigestSummary, at.Format(time.DateOnly), "", now); err != nil {
			return err
		}
	}
	return nil
}

// sendWarnings tells Slack, once, of each thing that keeps Earshot from doing its job.
func (w *Worker) sendWarnings(ctx context.Context, now time.Time) error {
	cfg := w.cfg.Get()
	outbox, err := w.db.OutboxTrouble(ctx, now.Add(-lateBacklog))
	if err != nil {
		return fmt.Errorf("check the backlog: %w", err)
	}
	parked, err := w.db.ListParkedCauses(ctx)
	if err != nil {
		return fmt.Errorf("list parked deliveries: %w", err)
	}
	var errs []error
	warn := func(workspace *config.Workspace, key, text string) {
		if workspace != nil && workspace.Slack.Channel != "" {
			errs = append(errs, w.openDigest(ctx, workspace, domain.DigestWarning, key, text, now))
		}
	}
	if outbox.Late && now.Sub(w.createdAt) > startupGrace {
		warn(&cfg.Platform, "backlog", "Reports have waited more than five minutes for triage. None is lost. Check Temporal and the workers.")
	}
	if outbox.Parked {
		warn(&cfg.Platform, "triage", "A report keeps failing triage, or a problem cannot be published, and is parked. The health page gives the cause.")
	}
	for _, p := range parked {
		warn(cfg.Workspace(p.Workspace), string(p.Destination), "Deliveries are parked, and resume when this is fixed: "+p.Reason)
	}
	return errors.Join(errs...)
}

func (w *Worker) openDigest(ctx context.Context, workspace *config.Workspace, kind domain.DigestKind, key, text string, now time.Time) error {
	if _, err := w.db.OpenDigest(ctx, store.OpenDigestParams{
		ID: domain.NewID(domain.DigestPrefix, now), Workspace: workspace.Name, Kind: kind, Key: key, Text: text, At: now,
		Route: domain.Route{Channel: workspace.Slack.Channel, Preview: workspace.Preview},
	}); err != nil {
		return fmt.Errorf("open %s digest: %w", kind, err)
	}
	return nil
}
