package pipeline

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"earshot/internal/domain"
	"earshot/internal/grouping"
	"earshot/internal/match"
	"earshot/internal/problems"
	"earshot/internal/store"
)

// maxSuggestions is how many look-alikes a new problem offers an operator.
const maxSuggestions = 3

// minSuggestion is the score below which a look-alike shares too little to be worth an operator's time.
const minSuggestion = 0.12

// outageGap is how long after the last report of an outage the next still belongs to it.
const outageGap = time.Hour

// item is a report or observation that needs a problem.
type item struct {
	id        string
	at        time.Time
	pool      grouping.Pool
	doc       *match.Doc
	operation string
	// recorded means that the gateway saw the call, and callOnly that no agent has said anything of it.
	recorded, callOnly bool
	// unavailable means that the gateway got no answer, or one that says the operation is down.
	unavailable bool
}

func (p *Pipeline) describe(id, origin string, body domain.Submission, gw *domain.GatewayRecord, at time.Time) item {
	doc := match.Describe(body, gw, p.cfg.Get().Workspace(origin).Templates())
	return item{
		id: id, at: at, doc: doc, operation: doc.Operation.String(), recorded: gw != nil,
		unavailable: gw.IsOutage() && gw.Status() != http.StatusInternalServerError,
		pool:        grouping.Pool{Origin: origin, Workspace: domain.WorkspaceByBlame(origin, body.Blame)},
	}
}

// place returns the locked problem that the item belongs to, founding it if there is none.
func (p *Pipeline) place(ctx context.Context, q *store.Queries, it item) (*problems.Change, grouping.Match, error) {
	found, err := p.find(ctx, q, it)
	if err != nil {
		return nil, found, fmt.Errorf("find duplicates: %w", err)
	}
	if found.ProblemID == "" {
		return p.found(ctx, q, it)
	}
	problem, err := lockSurvivor(ctx, q, found.ProblemID)
	return problem, found, err
}

// found is place for an item that has just matched nothing. Founders take turns and look again, so that
// paraphrases arriving together found one problem.
func (p *Pipeline) found(ctx context.Context, q *store.Queries, it item) (*problems.Change, grouping.Match, error) {
	if err := q.LockName(ctx, "found "+it.pool.Origin); err != nil {
		return nil, grouping.Match{}, fmt.Errorf("take a turn to found a problem: %w", err)
	}
	found, err := p.find(ctx, q, it)
	if err != nil {
		return nil, found, fmt.Errorf("find duplicates: %w", err)
	}
	if found.ProblemID != "" {
		problem, err := lockSurvivor(ctx, q, found.ProblemID)
		return problem, found, err
	}
	problem, err := problems.FoundAs(ctx, q, domain.ProblemIDFor(it.id, it.at), it.pool.Workspace, it.pool.Origin, it.at)
	if err != nil {
		return nil, found, err
	}
	problem.Operation, problem.StatusCode, problem.Latent = it.operation, int32(it.doc.Status), it.callOnly
	problem.Record(problems.Event{Kind: domain.EventFounded, Detail: "No earlier problem matched.", At: it.at})
	return problem, found, nil
}

func (p *Pipeline) find(ctx context.Context, q *store.Queries, it item) (found grouping.Match, err error) {
	if !it.callOnly {
		if found, err = p.index.Find(ctx, q, it.pool, it.doc); err != nil || found.ProblemID != "" || !it.recorded {
			return found, err
		}
	}
	// A failed call has no words to compare, so it and the first report of it meet by operation and status.
	call, err := q.ProblemOfCall(ctx, store.ProblemOfCallParams{
		Origin: it.pool.Origin, Workspace: it.pool.Workspace, Operation: it.operation, StatusCode: int32(it.doc.Status),
	})
	if store.IsNotFound(err) {
		return found, nil
	}
	if err != nil {
		return found, err
	}
	// Many faults can hide behind a 500, but an operation that is down is down however agents word it.
	sameOutage := it.unavailable && call.Outage && call.CriticalAt != nil && it.at.Sub(*call.CriticalAt) < outageGap
	if it.callOnly || call.Unreported || sameOutage {
		found.ProblemID, found.Reason = call.ID, "The gateway had recorded failed calls of this operation with this status."
	}
	return found, nil
}

// lockSurvivor follows a merge that an operator made since the problem was matched.
func lockSurvivor(ctx context.Context, q *store.Queries, id string) (*problems.Change, error) {
	for {
		problem, err := problems.Lock(ctx, q, id)
		if err != nil || problem.MergedInto == "" {
			return problem, err
		}
		id = problem.MergedInto
	}
}

func suggestMerges(ctx context.Context, q *store.Queries, problem *problems.Change, found grouping.Match) error {
	others, reason := found.Bridge, "A later report matches both."
	if found.ProblemID == "" {
		others, reason = found.Similar[:min(len(found.Similar), maxSuggestions)], "Alike, but not enough to be sure."
	}
	for _, other := range others {
		if found.ProblemID == "" && other.Score < minSuggestion {
			break
		}
		if err := q.Suggest(ctx, store.SuggestParams{
			ProblemID: min(problem.ID, other.ProblemID), OtherID: max(problem.ID, other.ProblemID),
			Workspace: problem.Workspace, Score: other.Score, Reason: reason,
		}); err != nil {
			return fmt.Errorf("suggest a merge: %w", err)
		}
	}
	return nil
}
