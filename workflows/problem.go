package workflows

import (
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"earshot/internal/domain"
)

// SignalChanged tells a problem's or a digest's workflow to plan again. Many changes make one signal.
const SignalChanged = "changed"

// longHistory is the length at which a workflow continues as new. It is short because any signal may replay it.
const longHistory = 300

// PublishInput names a problem or a digest.
type PublishInput struct {
	ID string `json:"id"`
}

// Problem is the only writer of a problem's Slack thread, its GitHub issue and whatever else it is sent to:
//
//	PlanWrites → PostSlackAlert, OpenGitHubIssue, UpdateSlackAlert, … → wait for a change or a timer → PlanWrites
//
// Its timers space out edits, end snoozes and send the reminder. It ends when it has nothing left to wait for, and
// the next change starts it again. Its result, and its answer to the status query, is its latest plan.
func Problem(ctx workflow.Context, in PublishInput) (domain.Plan, error) {
	return publish(ctx, in, in.ID, Problem)
}

// Digest does the same for a storm's digest, a morning summary or a warning. Its timer ends the storm.
func Digest(ctx workflow.Context, in PublishInput) (domain.Plan, error) {
	return publish(ctx, in, "", Digest)
}

func publish(ctx workflow.Context, in PublishInput, problemID string, self any) (domain.Plan, error) {
	p := &publisher{id: in.ID, problemID: problemID, changes: workflow.GetSignalChannel(ctx, SignalChanged), writes: map[domain.Destination]*write{}}
	if err := workflow.SetQueryHandler(ctx, QueryStatus, func() (domain.Plan, error) { return p.plan, nil }); err != nil {
		return p.plan, err
	}
	for {
		if err := p.planWrites(ctx); err != nil {
			return p.plan, recordFailure(ctx, p.id, err)
		}
		if p.isDone() {
			return p.plan, nil
		}
		if err := p.await(ctx); err != nil {
			return p.plan, err
		}
		// A new run plans from Postgres, so it loses neither a signal nor a write that was waiting.
		if workflow.GetInfo(ctx).GetCurrentHistoryLength() > longHistory && !p.isWriting() {
			return p.plan, workflow.NewContinueAsNewError(ctx, self, in)
		}
	}
}

type publisher struct {
	id, problemID string
	changes       workflow.ReceiveChannel
	plan          domain.Plan
	// writes holds the one write that each destination may have under way. wrote means that one has ended since the plan.
	writes map[domain.Destination]*write
	wrote  bool
}

// write waits for its time, and then runs its activity until that succeeds.
type write struct {
	domain.Write
	resumed int32
	started bool
	cancel  workflow.CancelFunc
}

// planWrites starts what each destination needs. They run side by side, so that one that fails holds up no other.
func (p *publisher) planWrites(ctx workflow.Context) error {
	drain(p.changes)
	p.wrote = false
	plan, err := local[domain.Plan](ctx, "What should each destination show?", act.PlanWrites, p.id)
	if err != nil {
		return err
	}
	p.plan = plan
	for _, delivery := range plan.Deliveries {
		if current := p.writes[delivery.Destination]; current != nil && current.isOutdated(delivery) {
			current.cancel()
			delete(p.writes, delivery.Destination)
		}
		if p.writes[delivery.Destination] == nil && delivery.Write != nil {
			p.start(ctx, delivery)
		}
	}
	return index(ctx, plan.Workspace, p.problemID, plan.Critical)
}

// isOutdated leaves a started activity alone unless it is told to resume: each attempt checks for itself what is needed.
func (w *write) isOutdated(delivery domain.DeliveryStatus) bool {
	if w.resumed != delivery.Resumed {
		return true
	}
	next := delivery.Write
	return !w.started && (next == nil || next.Activity != w.Activity || next.Urgency != w.Urgency || next.NotBefore.IsZero())
}

func (p *publisher) start(ctx workflow.Context, delivery domain.DeliveryStatus) {
	w := &write{Write: *delivery.Write, resumed: delivery.Resumed}
	ctx, w.cancel = workflow.WithCancel(ctx)
	p.writes[w.Destination] = w
	workflow.Go(ctx, func(ctx workflow.Context) {
		if err := w.run(ctx); err != nil && ctx.Err() == nil {
			if _, err := local[done](ctx, "Set the write aside", act.ParkWrite, w.Write, causeOf(err)); err != nil {
				workflow.GetLogger(ctx).Warn("cannot park a write", "error", err)
			}
		}
		if p.writes[w.Destination] == w {
			delete(p.writes, w.Destination)
			p.wrote = true
		}
	})
}

// run leaves retries to Temporal. When the service fails, the activity says how long to wait. Only a failure of
// Earshot's own ends the retries.
func (w *write) run(ctx workflow.Context) error {
	if wait := w.NotBefore.Sub(workflow.Now(ctx)); wait > 0 {
		if err := workflow.NewTimerWithOptions(ctx, wait, workflow.TimerOptions{Summary: "Wait to " + w.Activity}).Get(ctx, nil); err != nil {
			return err
		}
	}
	w.started = true
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary: w.Summary, StartToCloseTimeout: w.Timeout + 3*time.Second,
		RetryPolicy: &temporal.RetryPolicy{InitialInterval: time.Second, MaximumInterval: 10 * time.Second},
	})
	return workflow.ExecuteActivity(ctx, w.Activity, w.Write).Get(ctx, nil)
}

func (p *publisher) await(ctx workflow.Context) error {
	if p.plan.Timer.At.IsZero() {
		return workflow.Await(ctx, p.hasNews)
	}
	return sleepUntil(ctx, p.plan.Timer.At, p.plan.Timer.For, p.hasNews)
}

func (p *publisher) hasNews() bool { return p.wrote || p.changes.Len() > 0 }

func (p *publisher) isDone() bool {
	return len(p.writes) == 0 && !p.hasNews() && p.plan.Timer.At.IsZero() && !p.plan.Open
}

// isWriting reports whether a call may be under way, as opposed to waiting for its time or its next attempt.
func (p *publisher) isWriting() bool {
	return slices.ContainsFunc(p.plan.Deliveries, func(d domain.DeliveryStatus) bool {
		return p.writes[d.Destination] != nil && (d.Write == nil || d.Write.NotBefore.IsZero())
	})
}
