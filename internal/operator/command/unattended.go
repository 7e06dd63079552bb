package command

import (
	"context"
	"fmt"

	"earshot/internal/domain"
	"earshot/internal/operator/refusal"
	"earshot/internal/problem"
	"earshot/internal/store"
)

// An unattended command comes from a program that reads agents' text, and may have been talked into it. Two rules keep
// it from publishing that text. It is refused where it could change what a public repository shows. Elsewhere it
// approves no text, which holds if the repository is made public later.

// checkUnattended applies both to the command's problem.
func (r *run) checkUnattended(ctx context.Context) error {
	if !r.cmd.Unattended {
		return nil
	}
	r.seen.Extent, r.seen.Evidence = domain.ExtentNone, 0
	switch action := r.cmd.Action; {
	case action == SetWorkaround, r.cmd.FixedIn != "" && r.problem != nil && r.problem.Public:
		return refusal.Forbidden("agents would read this text, so a person must write it, in the dashboard or the CLI")
	case action == AcceptProblem, action == Merge, action == Edit && (r.cmd.Title != nil || r.cmd.ReportID != ""):
		return r.refuseIfPublic(ctx, r.problem)
	case r.problem != nil && r.problem.Resolution == domain.ResolutionRejected && action != Note && action != Assign:
		// A rejected problem that is opened gets its reports back.
		return r.refuseIfPublic(ctx, r.problem)
	}
	return nil
}

func (r *run) refuseIfPublic(ctx context.Context, p *problem.Change) error {
	issue, err := r.q.IssueOfProblem(ctx, p.ID)
	if err != nil && !store.IsNotFound(err) {
		return fmt.Errorf("find the problem's issue: %w", err)
	}
	for _, repo := range []string{p.Route.Repo, issue.Target} {
		public, err := r.q.IsPublicRepository(ctx, repo)
		if err != nil {
			return fmt.Errorf("read the repository's visibility: %w", err)
		}
		if public || p.Route.Issue.PublicText {
			return refusal.Forbidden("%s goes to a public repository, so a person must do this", p.ID)
		}
	}
	return nil
}
