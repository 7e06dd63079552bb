package intake

import (
	"context"
	"fmt"

	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
	"earshot/internal/store"
)

// SurfaceOf names what was called: the method and path, or else the tool.
func SurfaceOf(call domain.GatewayRecord) (string, domain.SurfaceKind) {
	if call.Path == "" {
		return call.Tool, domain.KindMCPTool
	}
	return domain.Shorten(call.Method+" "+call.Path, protocol.MaxSurface), domain.KindAPIEndpoint
}

// FailedCall returns the observation by which a failed call is counted towards a problem.
func FailedCall(call domain.GatewayRecord, workspace string, source domain.Source) Request {
	sub := domain.Submission{Category: domain.CategoryBug, Blame: domain.BlameAPI, Summary: describe(call)}
	sub.Surface, sub.Kind = SurfaceOf(call)
	if call.Outcome == domain.OutcomeWrongShape {
		sub.Category = domain.CategoryDocsMismatch
	}
	return Request{
		Submission: sub, Observation: true, Source: source, Via: domain.ViaGateway, Origin: workspace, Gateway: &call,
	}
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
	summary := "A call of " + call.Tool + " " + what[call.Outcome]
	if call.ErrorCode != "" {
		summary += " (" + call.ErrorCode + ")"
	}
	return summary
}

// StoreFailedCalls stores the requests that FailedCall made, in the caller's transaction.
func (s *Service) StoreFailedCalls(ctx context.Context, q *store.Queries, requests []Request) error {
	if len(requests) == 0 {
		return nil
	}
	entries := make([]*entry, len(requests))
	for i, req := range requests {
		d, err := s.Preview(req)
		if err != nil {
			return err
		}
		if entries[i], err = newEntry(req, d, s.cfg.Get().BudgetOf(req.Source)); err != nil {
			return err
		}
	}
	_, err := writeBatch(ctx, q, entries)
	return err
}
