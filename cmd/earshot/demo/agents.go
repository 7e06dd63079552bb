package demo

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"earshot/api/mcp/calls"
	"earshot/internal/domain"
	"earshot/internal/intake"
)

// agents are fictional. The ones listed twice are twice as busy.
var agents = []domain.Agent{
	{Vendor: "orbit", Product: "coder", Version: "2.3.1"}, {Vendor: "tern", Product: "cli", Version: "0.41.0"},
	{Vendor: "quill", Product: "assistant", Version: "5.0"}, {Vendor: "orbit", Product: "coder", Version: "2.4.0"},
	{Vendor: "anvil", Product: "ci-agent", Version: "1.12"}, {Vendor: "tern", Product: "cli", Version: "0.42.2"},
	{Vendor: "mosaic", Product: "flows"},
}

// failuresPerReport is how many failed calls go unreported for each one that an agent reports.
const failuresPerReport = 3

// request is what one of the fault's sources would send, before the words are added.
func (s *seeder) request(f *fault, at time.Time) intake.Request {
	n := s.random.IntN(f.Sources) + len(f.Surface)
	return intake.Request{
		// The addresses are reserved for documentation.
		At: at, Via: domain.ViaHTTP, Source: domain.AddressSource(netip.AddrFrom4([4]byte{198, 51, 100, byte(n)})),
		Submission: domain.Submission{
			Agent: agents[n%len(agents)], Surface: f.Surface, Domain: s.cfg.Get().Workspace(f.Workspace).Domains[0],
			Kind: cmp.Or(f.Kind, domain.KindAPIEndpoint), Category: f.Category, Severity: f.Severity,
			Confidence: float64(70+5*s.random.IntN(6)) / 100, Blame: cmp.Or(f.Blame, domain.BlameAPI),
		},
	}
}

func (s *seeder) report(ctx context.Context, f *fault, at time.Time) error {
	req := s.request(f, at)
	sub, wording := &req.Submission, f.Wordings[s.random.IntN(len(f.Wordings))]
	if f.first == "" {
		wording = f.Wordings[0]
	}
	// Agents that word a fault differently would not send the very same evidence.
	thorough := f.first == "" || wording == f.Wordings[0] && s.random.IntN(2) == 0
	sub.Title, sub.Summary = wording[0], wording[1]
	asksLater := slices.ContainsFunc(f.Decisions, func(d decision) bool { return d.Do == "answer" })
	if sub.Summary != "" && !asksLater && thorough {
		sub.Evidence, sub.Hypothesis, sub.Reproducibility = f.Evidence, f.Hypothesis, domain.ReproAlways
	}
	if f.Tool != nil && (f.Blame != "" || len(sub.Evidence) == 0 && s.random.IntN(2) == 0) {
		s.throughTool(f, &req)
	}
	accepted, err := s.intake.Submit(ctx, req)
	if err != nil {
		return fmt.Errorf("report %s: %w", f.Surface, err)
	}
	f.first = cmp.Or(f.first, accepted.ID)
	return s.pipeline.Triage(ctx, accepted.ID)
}

// throughTool makes the report one of give_feedback, with the gateway's record of the call.
func (s *seeder) throughTool(f *fault, req *intake.Request) {
	expected, actual, _ := strings.Cut(strings.TrimPrefix(f.Wordings[0][1], "Expected "), " Got ")
	req.Submission.Tool = &domain.ToolFeedback{Name: f.Tool.Name, Category: f.Tool.Category, Expected: expected, Actual: actual}
	failed := s.call(f, req.At)
	switch status := f.Tool.Status; {
	case status == 0:
		failed.Outcome, failed.StatusCode, failed.LatencyMS = domain.OutcomeTimeout, nil, 30_000
	case status >= 400:
		failed.Outcome, failed.StatusCode = domain.OutcomeHTTPError, &status
	default:
		failed.Outcome = domain.OutcomeWrongShape
	}
	req.Via, req.Origin, req.Gateway = domain.ViaTool, f.Workspace, &failed.GatewayRecord
	for range failuresPerReport + 1 {
		s.calls.Add(failed)
	}
}

func (s *seeder) observe(ctx context.Context, f *fault, at time.Time) error {
	req := s.request(f, at)
	req.Observation, req.Submission.Summary = true, f.Wordings[0][0]+". "+f.Wordings[0][1]
	accepted, err := s.intake.Submit(ctx, req)
	if err != nil {
		return fmt.Errorf("observe %s: %w", f.Surface, err)
	}
	return s.pipeline.Observe(ctx, []string{accepted.ID})
}

func (s *seeder) recordSuccesses(f *fault) {
	const week = 7 * 24 * time.Hour
	for range f.Tool.Calls {
		s.calls.Add(s.call(f, s.now.Add(-time.Duration(s.random.Int64N(int64(week))))))
	}
}

// call returns a call of the fault's tool that succeeded.
func (s *seeder) call(f *fault, at time.Time) calls.Call {
	method, path, _ := strings.Cut(f.Surface, " ")
	return calls.Call{Workspace: f.Workspace, Caller: "demo", At: at, GatewayRecord: domain.GatewayRecord{
		Deployment: f.Workspace + "-api", Tool: f.Tool.Name, Method: method, Path: path,
		Outcome: domain.OutcomeOK, StatusCode: new(200), LatencyMS: int64(40 + s.random.IntN(30*len(f.Tool.Name))),
	}}
}
