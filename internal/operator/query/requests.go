package query

import (
	"context"
	"fmt"

	"earshot/internal/domain"
	"earshot/internal/intake/callid"
	"earshot/internal/publish"
	"earshot/internal/store"
)

// requests links to the logs of the workspace whose API was called, wherever the problem is now.
func (s *Service) requests(ctx context.Context, p *store.Problem) ([]domain.Request, error) {
	requests, err := publish.Requests(ctx, s.db.Queries, p.ID)
	if err != nil {
		return nil, err
	}
	if origin := s.cfg.Get().Workspace(p.Origin); origin != nil {
		for i, request := range requests {
			requests[i].URL = origin.Traces.LinkTo(request.ID, request.TraceID)
		}
	}
	return orEmpty(requests), nil
}

func (s *Service) addRequests(ctx context.Context, d *ProblemDetail, p *store.Problem) (err error) {
	if d.CustomerCount, err = s.db.CountCustomers(ctx, p.ID); err != nil {
		return fmt.Errorf("count customers: %w", err)
	}
	d.Requests, err = s.requests(ctx, p)
	return err
}

// failuresSought selects the problem_id of the recorded failures whose request id or trace id is being searched for.
func (f *Filter) failuresSought(w *where) string {
	w.args["failure"] = callid.Key(f.Q)
	return fmt.Sprintf(`SELECT problem_id FROM (
		SELECT problem_id FROM observations WHERE problem_id IS NOT NULL AND (
			gateway ->> 'request_id' IS NOT NULL AND lower(gateway ->> 'request_id') = @failure
			OR gateway ->> 'trace_id' = @failure)
		OFFSET 0) named LIMIT %d`, searchedReports)
}
