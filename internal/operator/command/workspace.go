package command

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"earshot/internal/domain"
	"earshot/internal/operator/refusal"
	"earshot/internal/problem"
	"earshot/internal/store/notify"
)

// workspace authorises and returns the workspace that a command is about, which may be all of them.
// If none is named, it is the only one in which the principal has the role.
func (r *run) workspace() (string, error) {
	name := r.cmd.Workspace
	if name == "" {
		switch held := r.who.Workspaces(r.role); len(held) {
		case 0:
			return "", refusal.Forbidden("this needs the %s role", r.role)
		case 1:
			name = held[0]
		default:
			return "", refusal.Invalid("workspace: name one of %v", held)
		}
	}
	if err := r.who.Require(name, r.role, "workspace"); err != nil {
		return "", err
	}
	if name != domain.AllWorkspaces && r.cfg.Get().Workspace(name) == nil {
		return "", refusal.NotFound("workspace")
	}
	r.result.Workspace = name
	return name, nil
}

// ownWorkspace is workspace for commands where "all" must never be assumed. If none is named, it
// may also be the only one that is configured.
func (r *run) ownWorkspace() (string, error) {
	name, err := r.workspace()
	if err != nil || name != domain.AllWorkspaces || r.cmd.Workspace != "" {
		return name, err
	}
	configured := r.cfg.Get().Workspaces
	if len(configured) > 1 {
		return "", refusal.Invalid("workspace: there are several, so name one")
	}
	r.result.Workspace = configured[0].Name
	return r.result.Workspace, nil
}

func (r *run) pause(ctx context.Context) error {
	workspace, err := r.workspace()
	if err != nil {
		return err
	}
	added, err := r.q.InsertPause(ctx, workspace, r.who.Name)
	if err != nil {
		return fmt.Errorf("pause: %w", err)
	}
	if added == 0 {
		return nil
	}
	return r.audit(ctx, workspace, domain.EventAdministered, "Paused outbound writes.")
}

// resume only makes the paused deliveries due. The publisher's pacing and digests keep them from flooding.
func (r *run) resume(ctx context.Context) error {
	workspace, err := r.workspace()
	if err != nil {
		return err
	}
	removed, err := r.q.DeletePause(ctx, workspace)
	if err != nil {
		return fmt.Errorf("resume: %w", err)
	}
	stillPaused, err := r.q.IsPaused(ctx, workspace)
	switch {
	case err != nil:
		return fmt.Errorf("look for a wider pause: %w", err)
	case stillPaused:
		return refusal.Conflict("all workspaces are paused, and can only be resumed together")
	case removed == 0:
		return r.refuseNarrowerPause(ctx, workspace)
	}
	paused, err := r.q.ListPausedSubjects(ctx, workspace)
	if err != nil {
		return fmt.Errorf("resume deliveries: %w", err)
	}
	r.result.Count = int64(len(paused))
	if err := problem.WakeWorkflows(ctx, r.q, paused); err != nil {
		return err
	}
	return r.audit(ctx, workspace, domain.EventAdministered, "Resumed outbound writes.")
}

// refuseNarrowerPause keeps a resume of all from passing in silence while only single workspaces are paused.
func (r *run) refuseNarrowerPause(ctx context.Context, workspace string) error {
	pauses, err := r.q.ListPauses(ctx, []string{workspace})
	if err != nil {
		return fmt.Errorf("list pauses: %w", err)
	}
	if len(pauses) == 0 {
		return nil
	}
	return refusal.Conflict("workspace %s has a pause of its own: resume it by name", pauses[0].Workspace)
}

func (r *run) retryProblem(ctx context.Context) error {
	err := r.retryDeliveries(ctx, domain.AllWorkspaces, r.problem.ID)
	if r.result.Count > 0 {
		r.record(r.problem, domain.EventRetried, "Its parked deliveries are being tried again.")
	}
	return err
}

func (r *run) retryParked(ctx context.Context) error {
	workspace, err := r.workspace()
	if err != nil {
		return err
	}
	if err := r.retryDeliveries(ctx, workspace, ""); err != nil {
		return err
	}
	if r.cmd.Destination == "" {
		jobs, err := r.q.RetryParkedJobs(ctx, domain.ParkedAfter, workspace)
		if err != nil {
			return fmt.Errorf("retry jobs: %w", err)
		}
		problems, err := r.q.RetryParkedWakeups(ctx, domain.ParkedAfter, workspace)
		if err != nil {
			return fmt.Errorf("retry jobs: %w", err)
		}
		r.result.Count += jobs + problems
	}
	if r.result.Count == 0 {
		return nil
	}
	if err := r.audit(ctx, workspace, domain.EventRetried, fmt.Sprintf("Retried what was parked: %d in all.", r.result.Count)); err != nil {
		return err
	}
	return r.q.Notify(ctx, []string{notify.Outbox, notify.Deliveries})
}

func (r *run) retryDeliveries(ctx context.Context, workspace, subjectID string) error {
	only := string(r.cmd.Destination)
	retried, err := r.q.RetryParkedDeliveries(ctx, workspace, subjectID, only)
	if err != nil {
		return fmt.Errorf("retry deliveries: %w", err)
	}
	if len(retried) > 0 || only == "" {
		r.result.Count = int64(len(retried))
		return problem.WakeWorkflows(ctx, r.q, retried)
	}
	known, err := r.q.ListDestinations(ctx)
	if len(known) > 0 && !slices.Contains(known, string(r.cmd.Destination.Kind())) {
		return refusal.Invalid("destination: must be one of %s", strings.Join(known, ", "))
	}
	return err
}
