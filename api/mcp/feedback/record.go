package feedback

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"earshot/api/mcp/calls"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/intake/protocol"
	"earshot/internal/store"
)

const (
	// commitWait is how long a failed call's reply is held for the database. An outage of Earshot's must not
	// become one of the API's.
	commitWait = 2 * time.Second

	// A source's failed calls become observations up to this burst and rate. All of them are still in the record.
	observationBurst, observationsPerSecond = 1000, 2
	maxObservers                            = 10_000
	maxObserving                            = 512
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
		if event.At.IsZero() {
			event.At = time.Now()
		}
		s.Calls.Add(calls.Call{
			Workspace: scope.Workspace, Caller: caller.ID, Agent: caller.Agent.Name(), At: event.At, GatewayRecord: event.GatewayRecord,
		})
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
	if failed.Unsent {
		return ""
	}
	return s.workaroundFor(ctx, scope.Workspace, failed.GatewayRecord)
}

func (s *Service) workaroundFor(ctx context.Context, workspace string, call domain.GatewayRecord) string {
	workaround, err := s.db.WorkaroundForCall(ctx, store.WorkaroundForCallParams{
		Origin: workspace, Operation: s.operationOf(workspace, call), StatusCode: int32(call.Status()), Outcome: string(call.Outcome),
	})
	if err != nil && !store.IsNotFound(err) {
		s.warn("look for a workaround", err)
	}
	return workaround
}

// observe has a failure of the API counted on its problem, without holding up the reply.
func (s *Service) observe(scope Scope, caller Caller, event Event) {
	if event.Unsent || event.Tool == "" || event.Outcome == domain.OutcomeHungUp || event.Outcome == domain.OutcomeGatewayError ||
		!s.observerOf(scope, caller.Source).Allow() {
		return
	}
	select {
	case s.observing <- struct{}{}:
	default:
		return
	}
	s.observed.Go(func() {
		defer func() { <-s.observing }()
		event.Tool = s.CleanName(event.Tool)
		sub := domain.Submission{
			Agent: caller.Agent, Domain: scope.Domain, Category: domain.CategoryBug, Blame: domain.BlameAPI,
			Summary: describe(event.GatewayRecord),
		}
		sub.Surface, sub.Kind = surfaceOf(event.GatewayRecord)
		if event.Outcome == domain.OutcomeWrongShape {
			sub.Category = domain.CategoryDocsMismatch
		}
		_, err := s.intake.Submit(context.Background(), intake.Request{
			Submission: sub, Observation: true, Source: caller.Source, Via: domain.ViaGateway,
			Origin: scope.Workspace, Gateway: &event.GatewayRecord,
		})
		if err != nil {
			s.warn("count a failed call", err)
		}
	})
}

// observerOf gives a wrapper with no token no more than any anonymous source has: its calls are only its word.
func (s *Service) observerOf(scope Scope, source domain.Source) *rate.Limiter {
	if !scope.Unverified {
		return s.observers.Get(source, func() *rate.Limiter { return rate.NewLimiter(observationsPerSecond, observationBurst) })
	}
	perHour := s.cfg.Get().BudgetOf(source).ObservationsPerHour
	return s.observers.Get("unverified:"+source, func() *rate.Limiter {
		return rate.NewLimiter(rate.Limit(float64(perHour)/time.Hour.Seconds()), perHour)
	})
}

func describe(call domain.GatewayRecord) string {
	what := map[domain.Outcome]string{
		domain.OutcomeHTTPError:   fmt.Sprintf("returned HTTP %d", call.Status()),
		domain.OutcomeTimeout:     "timed out",
		domain.OutcomeUnreachable: "got no connection",
		domain.OutcomeToolError:   "returned a tool error",
		domain.OutcomeRPCError:    "returned a JSON-RPC error",
		domain.OutcomeWrongShape:  "returned a result of the wrong shape",
	}
	return "A call of " + call.Tool + " " + what[call.Outcome]
}
