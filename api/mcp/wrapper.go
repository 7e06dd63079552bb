package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/labstack/echo/v4"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"earshot/api/httpx"
	"earshot/api/mcp/feedback"
	"earshot/api/mcp/session"
	"earshot/api/mcp/wrap"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/intake/protocol"
)

// maxAge bounds the times that a wrapper may state, which are added up in the database.
const maxAge = 24 * time.Hour

// stdioOutcomes are the ways in which a call can end where there is no HTTP.
var stdioOutcomes = []domain.Outcome{
	domain.OutcomeOK, domain.OutcomeToolError, domain.OutcomeRPCError,
	domain.OutcomeWrongShape, domain.OutcomeHungUp, domain.OutcomeUnreachable,
}

// serveWrapper takes the calls and the feedback that `earshot wrap` passes on.
func (g *Gateway) serveWrapper(c echo.Context) error {
	in, err := g.identify(c, nil)
	if err != nil {
		return err
	}
	httpx.ChargeBody(c, httpx.Reports, in.caller.Source)
	body, err := httpx.ReadBody(c, protocol.MaxBodyBytes)
	if err != nil {
		return err
	}
	var batch wrap.Batch
	if err := json.Unmarshal(body, &batch); err != nil {
		return httpx.InvalidJSON("The body is not what `earshot wrap` sends.")
	}
	events, err := eventsOf(batch.Calls)
	if err != nil {
		return err
	}
	scope, err := g.wrapperScope(in, batch)
	if err != nil {
		return err
	}
	if scope.Unverified && !g.feedback.AllowUnverified(in.caller.Source, len(events)) {
		return httpx.RateLimited("Too many calls were reported without a token.", time.Minute)
	}
	in.caller.Agent = session.Agent(&sdk.Implementation{Name: batch.Agent.Product, Version: batch.Agent.Version})
	ctx := c.Request().Context()
	if told := batch.Told; told != nil {
		g.feedback.MarkTold(ctx, scope, in.caller, told.FeedbackID, told.ExpiresAt)
	}
	answer := wrap.Answer{Workaround: g.feedback.Record(ctx, scope, in.caller, events...)}
	if batch.Feedback != nil {
		answer.Result = g.feedback.Give(ctx, scope, in.caller, batch.Feedback)
	}
	answer.Request = g.feedback.OpenRequest(ctx, scope, in.caller)
	return c.JSON(http.StatusOK, answer)
}

// wrapperScope names the deployment so that it can be no hosted one, and no verified one unless it is.
func (g *Gateway) wrapperScope(in *clientRequest, batch wrap.Batch) (feedback.Scope, error) {
	cfg, host := g.deps.Config.Get(), g.feedback.CleanName(config.Host(batch.Domain))
	workspace := cfg.Origin(host)
	if in.workspace != "" {
		workspace = cfg.Workspace(in.workspace)
	}
	verified := in.caller.Source.Verified()
	if workspace == nil || workspace.RequireToken && !verified {
		return feedback.Scope{}, httpx.Unauthorized(intake.ErrTokenRequired.Error())
	}
	name := cmp.Or(g.feedback.CleanName(batch.Name), "unnamed")
	scope := feedback.Scope{
		Workspace: workspace.Name, Deployment: "wrap:" + name, Domain: cmp.Or(host, domainOf(workspace, name)),
		FeedbackPerHour: config.DefaultFeedbackPerHour, Unverified: !verified,
	}
	if !verified {
		scope.Deployment = "unverified-" + scope.Deployment
	}
	return scope, nil
}

func eventsOf(calls []wrap.Call) ([]feedback.Event, error) {
	if len(calls) > wrap.MaxCalls {
		return nil, protocol.Invalid("calls", protocol.CodeTooMany, "must have at most %d entries", wrap.MaxCalls)
	}
	var events []feedback.Event
	within := func(ms int64) int64 { return min(max(ms, 0), maxAge.Milliseconds()) }
	for i, call := range calls {
		if !slices.Contains(stdioOutcomes, call.Outcome) {
			return nil, protocol.Invalid(fmt.Sprintf("calls[%d].outcome", i), protocol.CodeInvalidEnum, "must be one of %v", stdioOutcomes)
		}
		events = append(events, feedback.Event{
			GatewayRecord: domain.GatewayRecord{Tool: call.Tool, Outcome: call.Outcome, LatencyMS: within(call.LatencyMS)},
			At:            time.Now().Add(-time.Duration(within(call.AgeMS)) * time.Millisecond),
		})
	}
	return events, nil
}
