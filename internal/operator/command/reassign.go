package command

import (
	"context"
	"fmt"

	"earshot/internal/domain"
	"earshot/internal/operator/refusal"
)

func (r *run) reassign(ctx context.Context) error {
	p := r.problem
	from, to := p.Workspace, r.cmd.Workspace
	// Only this direction has a default: one that also handed back would undo itself when repeated.
	if to == "" && p.Origin != domain.PlatformWorkspace {
		to = p.Origin
	}
	if to == from && (r.cmd.Workspace != "" || p.HandedOver) {
		return nil
	}
	if to == "" || to == from {
		return refusal.Invalid("workspace: name the one to hand the problem to")
	}
	if !r.mayHandTo(to) {
		return refusal.Forbidden("this problem's reports were meant for %s: handing them to another workspace needs the operator role in both", p.Origin)
	}
	if r.cfg.Get().Workspace(to) == nil {
		return refusal.Invalid("workspace: there is none of that name")
	}
	if err := r.q.HandOverParts(ctx, to, p.ID); err != nil {
		return fmt.Errorf("move the problem's parts: %w", err)
	}
	p.Workspace, p.HandedOver = to, true
	// The suspect was one of the old workspace's releases.
	p.Suspect, p.SuspectSince = nil, new(p.FirstSeen)
	if err := r.pipeline.Reroute(ctx, r.q, p); err != nil {
		return err
	}
	detail := fmt.Sprintf("Handed from %s to %s.", from, to)
	r.decide(domain.EventReassigned, "Handed to "+to, detail)
	// The timeline goes with the problem, so the workspace that gave it away keeps an entry of its own.
	return r.audit(ctx, from, domain.EventReassigned, p.ID+": "+detail)
}

// mayHandTo guards reports against workspaces that they were not meant for. They may always go to
// their origin or the platform, and the platform places those of a domain that no workspace lists.
func (r *run) mayHandTo(workspace string) bool {
	p := r.problem
	return workspace == p.Origin || workspace == domain.PlatformWorkspace ||
		p.Origin == domain.PlatformWorkspace && p.Workspace == domain.PlatformWorkspace ||
		r.who.Can(p.Origin, r.role) && r.who.Can(workspace, r.role)
}
