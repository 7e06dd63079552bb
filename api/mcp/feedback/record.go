package feedback

import (
	"context"
	"time"

	"earshot/api/mcp/calls"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/intake/callid"
	"earshot/internal/intake/protocol"
	"earshot/internal/store"
)

const (
	// commitWait is how long a failed call's reply is held for the database. An outage of Earshot's must not
	// become one of the API's.
	commitWait = 2 * time.Second

	maxObserving = 512
	maxLookups   = 4
)

// Event is a finished call.
type Event struct {
	domain.GatewayRecord
	// At is when it ended. Zero means now.
	At time.Time
	// Unsent marks a call whose arguments the gateway refused, which says nothing about the API.
	Unsent bool
}

// Record notes calls. Successes cost no I/O. Failures are committed before it returns the workaround for the last.
func (s *Service) Record(ctx context.Context, scope Scope, caller Caller, events ...Event) (workaround string) {
	var failed *Event
	for _, event := range events {
		event.Deployment, event.Unverified = scope.Deployment, scope.Unverified
		// This bounds memory. The recorder redacts and cuts further.
		event.Tool = domain.Shorten(event.Tool, protocol.MaxSurface)
		event.GatewayRecord = callid.Clean(event.GatewayRecord, s.cfg.Get().Redact.Redactor())
		if event.At.IsZero() {
			event.At = time.Now()
		}
		s.add(scope, caller.Source, calls.Call{
			Workspace: scope.Workspace, Caller: caller.ID, Agent: caller.Agent.Name(), At: event.At, GatewayRecord: event.GatewayRecord,
		}, event.Unsent)
		if event.Outcome != domain.OutcomeOK {
			failed = &event
			s.observe(scope, caller, event)
		}
	}
	if failed == nil {
		return ""
	}
	// The call of a client that hung up is recorded too.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitWait)
	defer cancel()
	if err := s.Calls.Flush(ctx); err != nil {
		s.warn("record a failed call", err)
		return ""
	}
	if failed.Unsent || s.lookups.Acquire(ctx, 1) != nil {
		return ""
	}
	defer s.lookups.Release(1)
	return s.workaroundFor(ctx, scope.Workspace, failed.GatewayRecord)
}

// workaroundFor guesses a failed call's problem by its operation and status. Where several fit, only agents' text
// could tell them apart, and no agent is shown another's. So it then offers nothing.
func (s *Service) workaroundFor(ctx context.Context, workspace string, call domain.GatewayRecord) string {
	fitting, err := s.db.WorkaroundsForCall(ctx, store.WorkaroundsForCallParams{
		Origin: workspace, Operation: s.operationOf(workspace, call), StatusCode: int32(call.Status()), Outcome: string(call.Outcome),
	})
	if err != nil {
		s.warn("look for a workaround", err)
	}
	if len(fitting) != 1 {
		return ""
	}
	return fitting[0]
}

// observe has a failure of the API counted on its problem, without holding up the reply.
func (s *Service) observe(scope Scope, caller Caller, event Event) {
	allowance := allowanceKey{caller.Source, observations, s.cfg.Get().BudgetOf(caller.Source).ObservationsPerHour}
	if event.Unsent || event.Tool == "" || event.Outcome == domain.OutcomeHungUp || event.Outcome == domain.OutcomeGatewayError ||
		!s.allow(allowance, 1) {
		return
	}
	// At maxObserving the failure goes uncounted.
	s.observing.TryGo(func() error {
		event.Tool = s.CleanName(event.Tool)
		observation := intake.FailedCall(event.GatewayRecord, scope.Workspace, caller.Source)
		observation.Submission.Agent, observation.Submission.Domain = caller.Agent, scope.Domain
		if _, err := s.intake.Submit(context.Background(), observation); err != nil {
			s.warn("count a failed call", err)
		}
		return nil
	})
}
