package triage

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"earshot/internal/dedupe"
	"earshot/internal/dedupe/match"
	"earshot/internal/domain"
	"earshot/internal/problem"
	"earshot/internal/store"
)

// outageGap is how long after the last report of an outage the next still belongs to it.
const outageGap = time.Hour

// item is a report or observation that needs a problem.
type item struct {
	id        string
	at        time.Time
	pool      dedupe.Pool
	doc       *match.Doc
	operation string
	// recorded means that the call has a record, and callOnly that no agent has said anything of it.
	recorded, callOnly bool
	// unavailable means that the gateway got no answer, or one that says the operation is down.
	unavailable bool
	// errorCode is the one that was recorded, if any.
	errorCode string
	// authError names the error, if the report is about a refused credential.
	authError string
	// isReport lets it become an exemplar of a problem that it joins. So does anything with words that creates one.
	isReport bool
	// proposed is what FindDuplicates found before the transaction. Observations have no such step.
	proposed *domain.Match
	placement
}

// placement is where an item goes.
type placement struct {
	found dedupe.Match
	// problemID is that of the problem that it joins or creates. It is empty if it has none.
	problemID string
	creates   bool
	// postponed means that it has no problem yet, and must be placed alone.
	postponed bool
	problem   *problem.Change
}

func (p *Pipeline) describe(id, origin string, body domain.Submission, gw *domain.GatewayRecord, at time.Time) *item {
	doc := match.Describe(asRecorded(body, gw), gw, p.cfg.Get().Workspace(origin).Templates())
	return &item{
		id: id, at: at, doc: doc, operation: doc.Operation.String(), recorded: gw != nil, errorCode: gw.Code(),
		unavailable: gw.IsOutage() && gw.Status() != http.StatusInternalServerError,
		pool:        poolOf(origin, body, gw),
	}
}

func (p *Pipeline) describeReport(r *store.Report) *item {
	it := p.describe(r.ID, r.Origin, r.Body.AsFiled(), r.Gateway, r.ReceivedAt)
	it.isReport = true
	return it
}

func poolOf(origin string, body domain.Submission, gw *domain.GatewayRecord) dedupe.Pool {
	return dedupe.Pool{Origin: origin, Workspace: domain.WorkspaceByBlame(origin, gw.Blame(body.Blame))}
}

// isCallersFault spots failed calls with a 4xx. Every API has those, so they count only once an agent has complained.
func (it *item) isCallersFault() bool { return it.callOnly && it.doc.Status/100 == 4 }

// place gives the items their problems, as if they had come one by one, and returns those problems locked.
func (p *Pipeline) place(ctx context.Context, q *store.Queries, items []*item) ([]*problem.Change, error) {
	if err := dropClosedGuesses(ctx, q, items); err != nil {
		return nil, err
	}
	if err := dropOtherFaults(ctx, q, items); err != nil {
		return nil, err
	}
	byPool := map[dedupe.Pool][]*item{}
	for _, it := range items {
		if it.proposed != nil && it.proposed.ProblemID != "" {
			it.placement = placement{found: *it.proposed, problemID: it.proposed.ProblemID}
		} else {
			byPool[it.pool] = append(byPool[it.pool], it)
		}
	}
	// Every transaction takes the workspaces' locks in the same order, and before it locks any problem.
	byOrigin := func(a, b dedupe.Pool) int { return strings.Compare(a.Origin, b.Origin) }
	created := map[string]*problem.Change{}
	for _, pool := range slices.SortedFunc(maps.Keys(byPool), byOrigin) {
		creators, err := p.choose(ctx, q, byPool[pool], len(items) == 1)
		if err != nil {
			return nil, fmt.Errorf("find duplicates: %w", err)
		}
		if err := create(ctx, q, creators, created); err != nil {
			return nil, err
		}
	}
	return lockProblems(ctx, q, items, created)
}

// dropClosedGuesses forgets each proposal that was a guess at a problem which has been closed since.
func dropClosedGuesses(ctx context.Context, q *store.Queries, items []*item) error {
	isGuess := func(it *item) bool { return it.proposed != nil && it.proposed.ProblemID != "" && !it.proposed.Sure }
	var guessed []string
	for _, it := range items {
		if isGuess(it) {
			guessed = append(guessed, it.proposed.ProblemID)
		}
	}
	if len(guessed) == 0 {
		return nil
	}
	closed, err := q.ListClosedProblems(ctx, guessed)
	if err != nil {
		return fmt.Errorf("look for closed problems: %w", err)
	}
	for _, it := range items {
		if isGuess(it) && slices.Contains(closed, it.proposed.ProblemID) {
			it.proposed = &domain.Match{}
		}
	}
	return nil
}

// choose decides where one pool's items go, and returns those that create a problem. Before it creates one it takes
// the workspace's advisory lock and searches again, so that paraphrases that arrive together make one problem.
func (p *Pipeline) choose(ctx context.Context, q *store.Queries, items []*item, alone bool) ([]*item, error) {
	if items[0].proposed == nil {
		if creators, err := p.plan(ctx, q, items, alone); err != nil || len(creators) == 0 {
			return nil, err
		}
	}
	if err := q.LockName(ctx, "create problems of "+items[0].pool.Origin); err != nil {
		return nil, fmt.Errorf("lock the workspace: %w", err)
	}
	return p.plan(ctx, q, items, alone)
}

func (p *Pipeline) plan(ctx context.Context, q *store.Queries, items []*item, alone bool) (creators []*item, err error) {
	search, err := p.index.Search(ctx, q, items[0].pool)
	if err != nil {
		return nil, err
	}
	reported := map[string]bool{}
	for _, it := range items {
		found, err := find(ctx, q, search, it, reported)
		if err != nil {
			return nil, err
		}
		it.placement = placement{found: found, problemID: found.ProblemID}
		switch {
		case found.ProblemID != "":
		case it.isCallersFault():
			continue
		case (it.recorded || it.authError != "") && !alone:
			// Later ones may join it by its call or its error, which they find only once it is stored.
			it.postponed = true
			continue
		default:
			it.problemID, it.creates, creators = domain.ProblemIDFor(it.id, it.at), true, append(creators, it)
		}
		reported[it.problemID] = reported[it.problemID] || it.isReport
		if it.mayBeExemplar() {
			search.Suppose(it.problemID, it.doc)
		}
	}
	return creators, nil
}

// mayBeExemplar reports whether an item may become an exemplar of its problem.
func (it *item) mayBeExemplar() bool {
	return it.creates && !it.callOnly || it.isReport && it.found.Novel
}

// learn keeps an item as an exemplar of its problem, if it says something new.
func (p *Pipeline) learn(ctx context.Context, q *store.Queries, it *item) error {
	if !it.mayBeExemplar() {
		return nil
	}
	return p.index.Learn(ctx, q, it.pool.Origin, it.problem.ID, it.id, it.doc)
}

// find looks for an item's problem. Reported holds the problems that gain a report earlier in its batch.
func find(ctx context.Context, q *store.Queries, search *dedupe.Search, it *item, reported map[string]bool) (found dedupe.Match, err error) {
	var otherFault bool
	if !it.callOnly {
		found = search.Find(it.doc)
		if otherFault, err = it.isOtherFault(ctx, q, found.ProblemID); err != nil {
			return found, err
		}
		if otherFault {
			found = domain.Match{Reason: "The nearest problem was recorded with another error code.", Similar: found.Similar}
		}
		if it.proposed != nil && !found.Repeat && slices.Contains(it.proposed.RuledOut, found.ProblemID) {
			found = domain.Match{Reason: it.proposed.Reason, Similar: found.Similar}
		}
		if found.ProblemID == "" && it.authError != "" {
			err = findAuthError(ctx, q, it, &found)
		}
		if err != nil || found.ProblemID != "" || !it.recorded {
			return found, err
		}
	}
	// A failed call has no words to compare, so it and the first report of it meet by operation and status.
	call, err := q.ProblemOfCall(ctx, store.ProblemOfCallParams{
		Origin: it.pool.Origin, Workspace: it.pool.Workspace, Operation: it.operation, StatusCode: int32(it.doc.Status),
		ErrorCode: it.errorCode, CallOnly: it.callOnly,
	})
	if store.IsNotFound(err) {
		return found, nil
	}
	if err != nil {
		return found, err
	}
	// Many faults can hide behind a 500, but an operation that is down is down however agents word it.
	sameOutage := it.unavailable && call.Outage && call.CriticalAt != nil && it.at.Sub(*call.CriticalAt) < outageGap
	// Its words fit the operation's problems, and its code says which.
	sameCode := otherFault && call.ErrorCode == it.errorCode
	if it.callOnly || call.Unreported && !reported[call.ID] || sameOutage || sameCode {
		found.ProblemID, found.Novel = call.ID, true
		found.Reason = "Failed calls of this operation had been recorded with this status."
	}
	return found, nil
}

// create makes the problems of one pool's creators, and adds them to created.
func create(ctx context.Context, q *store.Queries, creators []*item, created map[string]*problem.Change) error {
	if len(creators) == 0 {
		return nil
	}
	wanted := store.InsertProblemsParams{Workspace: creators[0].pool.Workspace, Origin: creators[0].pool.Origin}
	for _, it := range creators {
		wanted.Ids, wanted.Ats = append(wanted.Ids, it.problemID), append(wanted.Ats, it.at)
	}
	inserted, err := problem.CreateAll(ctx, q, wanted)
	if err != nil {
		return err
	}
	for _, it := range creators {
		change := inserted[it.problemID]
		change.Operation, change.StatusCode, change.Latent = it.operation, int32(it.doc.Status), it.callOnly
		change.AuthError = it.authError
		change.Record(problem.Event{Kind: domain.EventCreated, Detail: "No earlier problem matched.", At: it.at})
		created[change.ID] = change
	}
	return nil
}

// lockProblems gives each item its problem, and returns each problem once.
func lockProblems(ctx context.Context, q *store.Queries, items []*item, created map[string]*problem.Change) (changed []*problem.Change, err error) {
	var ids []string
	for _, it := range items {
		if it.problemID != "" && created[it.problemID] == nil {
			ids = append(ids, it.problemID)
		}
	}
	locked, err := problem.LockSurvivors(ctx, q, ids)
	if err != nil {
		return nil, err
	}
	listed := map[*problem.Change]bool{nil: true}
	for _, it := range items {
		if it.problem = cmp.Or(created[it.problemID], locked[it.problemID]); !listed[it.problem] {
			changed, listed[it.problem] = append(changed, it.problem), true
		}
	}
	return changed, nil
}
