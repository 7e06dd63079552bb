package activities

import (
	"cmp"
	"context"
	"slices"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
	"earshot/internal/operator/command"
	"earshot/internal/store"
)

// ScoreReport says how far an engineer could act on the report, and whether it is critical.
func (a *Activities) ScoreReport(ctx context.Context, id string) (domain.Scored, error) {
	return a.Pipeline.Score(ctx, id)
}

// FindDuplicates proposes the problem that the report belongs to, if there is one.
func (a *Activities) FindDuplicates(ctx context.Context, id string) (domain.Match, error) {
	return a.Pipeline.FindDuplicates(ctx, id)
}

// AskLanguageModel has a language model read the report beside the nearest problems.
func (a *Activities) AskLanguageModel(ctx context.Context, id string, verdicts domain.Verdicts) (domain.Judged, error) {
	return a.Pipeline.AskLanguageModel(ctx, id, verdicts)
}

// RouteByBlame proposes the report's workspace, team and targets.
func (a *Activities) RouteByBlame(ctx context.Context, id string, criticality domain.Criticality) (domain.Routed, error) {
	return a.Pipeline.RouteByBlame(ctx, id, criticality)
}

// UpdateReceipt commits the verdicts and wakes the problem's workflow, in one transaction.
func (a *Activities) UpdateReceipt(ctx context.Context, id string, verdicts domain.Verdicts) (domain.Filed, error) {
	return a.Pipeline.UpdateReceipt(ctx, id, verdicts)
}

// RequestEvidence puts an operator's request on the report's receipt. One that was sent with Temporal's own
// tools first goes through the command, which checks it and sends it back by way of the outbox.
func (a *Activities) RequestEvidence(ctx context.Context, id string, signal domain.Signal) (domain.Filed, error) {
	if signal.Entry != 0 {
		return a.Pipeline.RequestEvidence(ctx, id, signal.Entry)
	}
	// A signal has no answer that could name a wrong type, so the request goes ahead without it.
	types := slices.DeleteFunc(slices.Clone(signal.Types), func(name domain.EvidenceType) bool {
		_, known := protocol.EvidenceType(name)
		return !known
	})
	return a.run(ctx, signal, command.Command{Action: command.AskReport, ID: id, Message: signal.Message, Types: types})
}

// AcceptReport carries out the accept signal.
func (a *Activities) AcceptReport(ctx context.Context, id string, signal domain.Signal) (domain.Filed, error) {
	return a.run(ctx, signal, command.Command{Action: command.AcceptReport, ID: id, Reason: signal.Reason})
}

// RejectReport carries out the reject signal.
func (a *Activities) RejectReport(ctx context.Context, id string, signal domain.Signal) (domain.Filed, error) {
	return a.run(ctx, signal, command.Command{Action: command.RejectReport, ID: id, Reason: signal.Reason})
}

// run acts as an operator of every workspace, since Temporal has decided who may signal.
func (a *Activities) run(ctx context.Context, signal domain.Signal, cmd command.Command) (domain.Filed, error) {
	const longestActor = 100
	actor := cmp.Or(domain.Shorten(protocol.Storable(signal.Actor), longestActor), "a Temporal signal")
	if _, err := a.Commands.Commit(ctx, auth.Grant(actor, domain.AllWorkspaces, domain.RoleOperator), cmd); err != nil {
		return domain.Filed{}, err
	}
	return a.Pipeline.UpdateReceipt(ctx, cmd.ID, domain.Verdicts{})
}

// TriageObservations joins a batch of observations to their problems. If the batch fails, each is
// tried alone, so that one bad observation holds up no other.
func (a *Activities) TriageObservations(ctx context.Context, ids []string) error {
	if err := a.Pipeline.Observe(ctx, ids); err == nil || store.IsUnavailable(err) {
		return err
	}
	for _, id := range ids {
		cause := a.Pipeline.Observe(ctx, []string{id})
		if store.IsUnavailable(cause) {
			return cause
		}
		if cause != nil {
			if err := a.RecordFailure(ctx, id, cause.Error()); err != nil {
				return err
			}
		}
	}
	return nil
}
