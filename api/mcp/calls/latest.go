package calls

import (
	"context"
	"fmt"
	"time"

	"earshot/internal/domain"
	"earshot/internal/score"
	"earshot/internal/store"
)

const (
	// Window is how far back a report looks for the call that it is about.
	Window = 10 * time.Minute

	topicAsk    = "calls:ask"
	topicAnswer = "calls:answer"
	// answerWait is how long other processes get to write what they hold.
	answerWait = 3 * time.Second
	// checkInInterval brings back a process that was taken for dead, even if nobody asks again.
	checkInInterval = time.Minute
)

// Query names the calls of one caller in one deployment.
type Query struct {
	Workspace  string
	Deployment string
	Caller     string
	// Tools are the names that may be meant, likeliest first. Letter case does not matter.
	Tools []string
	// ReportKey identifies the report that asks. It must not be nil.
	ReportKey []byte
}

// Found is the call that a report is about.
type Found struct {
	domain.GatewayRecord
	// Spent means that the failure has verified another report, and so cannot verify this one.
	Spent bool
}

// Latest returns the caller's latest unspent failure of the tool within Window, else its latest call, else nil.
// A failure that verifies the report is spent on it. Latest sees every call that any process has answered.
func (r *Recorder) Latest(ctx context.Context, q Query) (*Found, error) {
	if err := r.Flush(ctx); err != nil {
		return nil, err
	}
	record, err := r.find(ctx, q)
	if err != nil || (record != nil && record.Outcome != domain.OutcomeOK && !record.Spent) {
		return record, err
	}
	// Failures are committed before their reply, but a success may still be in another process's batch.
	if err := r.askOthers(ctx); err != nil {
		return nil, fmt.Errorf("collect other processes' calls: %w", err)
	}
	return r.find(ctx, q)
}

func (r *Recorder) find(ctx context.Context, q Query) (*Found, error) {
	for _, tool := range q.Tools {
		row, err := r.db.LatestCall(ctx, store.LatestCallParams{
			Workspace: q.Workspace, Deployment: q.Deployment, Caller: q.Caller,
			Tool: r.clean(tool), Since: time.Now().Add(-Window), Claimant: q.ReportKey,
		})
		if store.IsNotFound(err) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("find the call: %w", err)
		}
		found := &Found{Spent: row.Spent, GatewayRecord: row.Call.Record()}
		if found.Spent || !score.Verifies(&found.GatewayRecord) {
			return found, nil
		}
		claimed, err := r.db.ClaimCall(ctx, q.ReportKey, row.Call.ID)
		if err != nil {
			return nil, fmt.Errorf("claim the call: %w", err)
		}
		if claimed == 0 {
			// Another report took it first.
			return r.find(ctx, q)
		}
		return found, nil
	}
	return nil, nil
}

// askOthers has every other process write its batch, and waits until they have. One that does not answer is
// taken off the list, so a killed process delays reports only once.
func (r *Recorder) askOthers(ctx context.Context) error {
	answered, cancel := r.hub.Subscribe(topicAnswer)
	defer cancel()
	askedAt, err := r.db.CallClock(ctx)
	if err != nil {
		return err
	}
	deadline := time.After(answerWait)
	for asked, late := false, false; ; asked = true {
		behind, err := r.db.CallWritersBehind(ctx, askedAt, r.id)
		if err != nil || len(behind) == 0 {
			return err
		}
		if late {
			return r.db.DeleteCallWriters(ctx, behind, askedAt)
		}
		if !asked {
			if err := r.db.Notify(ctx, []string{topicAsk}); err != nil {
				return err
			}
		}
		select {
		case <-answered:
		case <-deadline:
			late = true
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// checkIn writes what this process holds, says so, and learns what the others have counted.
func (r *Recorder) checkIn(ctx context.Context) error {
	now, err := r.db.CallClock(ctx)
	if err != nil {
		return fmt.Errorf("read the database's clock: %w", err)
	}
	if err := r.save(ctx); err != nil {
		return err
	}
	if err := r.loadMonths(ctx); err != nil {
		return err
	}
	if err := r.db.MarkCallWriterFlushed(ctx, r.id, now); err != nil {
		return fmt.Errorf("check in as a writer of calls: %w", err)
	}
	return r.db.Notify(ctx, []string{topicAnswer})
}

func (r *Recorder) leave(ctx context.Context) error {
	if err := r.save(ctx); err != nil {
		return err
	}
	if err := r.db.RemoveCallWriter(ctx, r.id); err != nil {
		return fmt.Errorf("check out as a writer of calls: %w", err)
	}
	return r.db.Notify(ctx, []string{topicAnswer})
}
