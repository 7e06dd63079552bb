package publish

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"earshot/internal/domain"
	"earshot/internal/intake/callid"
	"earshot/internal/store"
)

// maxRequestIDs must agree with the limits that are written into the query ListRequests.
const maxRequestIDs = 20

// Requests returns the calls by which the API's own logs know a problem: first its latest reports', and then the
// latest that were only recorded.
func Requests(ctx context.Context, q *store.Queries, problemID string) ([]domain.Request, error) {
	rows, err := q.ListRequests(ctx, problemID)
	if err != nil {
		return nil, fmt.Errorf("read request ids: %w", err)
	}
	var requests []domain.Request
	add := func(r domain.Request) {
		listed := slices.ContainsFunc(requests, func(other domain.Request) bool { return callid.Key(other.ID) == callid.Key(r.ID) })
		if r.ID != "" && !listed && len(requests) < maxRequestIDs {
			requests = append(requests, r)
		}
	}
	for _, row := range rows {
		if record := row.Gateway; record != nil {
			add(domain.Request{ID: cmp.Or(record.RequestID, record.TraceID), TraceID: record.TraceID})
		}
		for _, id := range row.RequestIds {
			add(domain.Request{ID: id, TraceID: callid.AsTrace(id)})
		}
	}
	return requests, nil
}

func requestIDs(ctx context.Context, q *store.Queries, problemID string) (ids []string, err error) {
	requests, err := Requests(ctx, q, problemID)
	for _, request := range requests {
		ids = append(ids, request.ID)
	}
	return ids, err
}
