package spans

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/intake/callid"
	"earshot/internal/store"
)

// reporter stands where an agent's name would, in the observations that spans become.
var reporter = domain.Agent{Vendor: "opentelemetry", Product: "spans"}

// Commit stores the batch, and verifies the reports that quote its failures. After an error the exporter sends the
// same spans again, and a failure that is stored already is then neither stored nor observed twice.
func (b *Batch) Commit(ctx context.Context) error {
	if b.Counted == 0 {
		return nil
	}
	db := b.service.db
	if len(b.failures) == 0 {
		return b.addTotals(ctx, db.Queries)
	}
	if err := db.InTx(ctx, func(q *store.Queries) error { return b.write(ctx, q) }); err != nil {
		return err
	}
	keys, added := map[string][]string{}, map[kind]int{}
	for _, f := range b.failures {
		keys[f.Workspace] = append(keys[f.Workspace], callid.Keys(&f.GatewayRecord)...)
		added[kindOf(f.Workspace, &f.GatewayRecord)]++
	}
	for workspace, keys := range keys {
		if err := callid.VerifyQuoting(ctx, db, workspace, keys); err != nil {
			return err
		}
	}
	for k, rows := range added {
		if !b.service.limits.trimDue(k, rows) {
			continue
		}
		if err := db.TrimSpans(ctx, k.workspace, k.clientErrors, KeptFailures); err != nil {
			return fmt.Errorf("delete the oldest failures: %w", err)
		}
	}
	return nil
}

func (b *Batch) write(ctx context.Context, q *store.Queries) error {
	rows, err := json.Marshal(b.failures)
	if err != nil {
		return fmt.Errorf("encode failures: %w", err)
	}
	stored, err := q.InsertSpans(ctx, rows)
	if err != nil {
		return fmt.Errorf("store failures: %w", err)
	}
	var observations []intake.Request
	for _, call := range stored {
		record, source := call.Record(), domain.Source(call.Caller)
		if record.Outcome != domain.OutcomeHungUp && b.mayObserve(call.Workspace, &record, source) {
			observation := intake.FailedCall(record, call.Workspace, source)
			observation.Submission.Agent, observation.At = reporter, call.At
			observations = append(observations, observation)
		}
	}
	if err := b.service.intake.StoreFailedCalls(ctx, q, observations); err != nil {
		return fmt.Errorf("count failures towards problems: %w", err)
	}
	// Every batch wants the same rows of totals, so they are locked last.
	return b.addTotals(ctx, q)
}

// mayObserve keeps one caller from using up a fault's allowance, and one fault from using up the workspace's.
func (b *Batch) mayObserve(workspace string, record *domain.GatewayRecord, source domain.Source) bool {
	k, fault := kindOf(workspace, record), fmt.Sprint(record.Tool, record.Status(), record.ErrorCode)
	return b.service.limits.allow(b.now,
		allowanceKey{allowance: countingInWorkspace, kind: k},
		allowanceKey{allowance: countingOfFault, kind: k, fault: fault},
		allowanceKey{allowance: countingOfCaller, kind: k, fault: fault, source: source})
}

func (b *Batch) addTotals(ctx context.Context, q *store.Queries) error {
	rows, err := json.Marshal(slices.Collect(maps.Values(b.totals)))
	if err != nil {
		return fmt.Errorf("encode totals: %w", err)
	}
	if err := q.AddCallTotals(ctx, rows); err != nil {
		return fmt.Errorf("count calls: %w", err)
	}
	return nil
}
