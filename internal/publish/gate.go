package publish

import (
	"context"
	"fmt"
	"slices"
	"time"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/store"
)

// Reasons that operators are given.
const (
	PausedReason   = "Outbound writes are paused."
	digestedReason = "The channel was in a storm, so the alert went into its digest."
)

// Gate applies the rules and the caps to one locked problem. What it admits is counted in the caller's
// transaction and noted on the delivery, which the caller saves, so asking again charges nothing.
type Gate struct {
	Q      *store.Queries
	Limits config.Publishing
	Now    time.Time

	Problem *store.Problem
	// News is the problem's, newest first.
	News []store.Event
	// DryRun skips the caps, for a write that will not be made.
	DryRun bool
}

// Decision says whether to make a write, and why or why not.
type Decision struct {
	Write bool
	// Alert is the event that people are interrupted for.
	Alert *store.Event
	// State is set when a write is called for and not made: it is held, digested or paused.
	State  domain.DeliveryState
	Reason string
	// Hold is set when a cap holds it.
	Hold *Hold
	// AfterStorm is set when a report that comes after a storm would change the decision. It is the storm's earliest end.
	AfterStorm time.Time
}

// held is the zero decision for no hold.
func held(hold *Hold) Decision {
	if hold == nil {
		return Decision{}
	}
	return Decision{State: domain.DeliveryHeld, Reason: hold.Why, Hold: hold}
}

// PlanAlert decides whether the problem alerts now.
func (g Gate) PlanAlert(ctx context.Context, row *store.Delivery) (Decision, error) {
	decision, err := g.decideAlert(ctx, row)
	if err != nil || !g.freezesText(decision) {
		return decision, err
	}
	return decision, g.freezeText(ctx)
}

func (g Gate) decideAlert(ctx context.Context, row *store.Delivery) (Decision, error) {
	news, digested := g.News, row.Ref == "" && row.StormID != ""
	if digested {
		news = confirmationsAsAlerts(news)
	}
	event, why := Alert(g.Problem, news, row.Alerted, g.Now)
	switch {
	case event == nil && row.Ref != "":
		return Decision{}, nil
	case event == nil && digested:
		return Decision{State: domain.DeliveryDigested, Reason: digestedReason}, nil
	case event == nil:
		return Decision{Reason: why}, nil
	}
	alert := Decision{Write: true, Alert: event, Reason: event.Detail}
	if event.ID <= row.Admitted || g.DryRun {
		return alert, nil
	}
	if wait, err := g.waitIfPaused(ctx); wait.State != "" || err != nil {
		return wait, err
	}
	by, hold, err := g.admitAlert(ctx, event)
	if hold != nil || err != nil {
		return held(hold), err
	}
	stormID, err := g.stormFor(ctx, by)
	if err != nil {
		return Decision{}, err
	}
	row.Admitted = event.ID
	if stormID != "" {
		row.StormID, row.Alerted = stormID, event.ID
		return Decision{State: domain.DeliveryDigested, Reason: digestedReason}, nil
	}
	// An alert in a thread comes with an edit of the thread's first message.
	row.EditAdmitted = row.Ref != ""
	return alert, nil
}

// PlanIssue decides whether to open an issue for a problem that has none. The storm is the one that took its
// alert, if any. Public means that the repository may show only text that an operator has accepted.
func (g Gate) PlanIssue(ctx context.Context, row *store.Delivery, stormID string, public bool) (Decision, error) {
	decision, err := g.decideIssue(ctx, row, stormID, public)
	// Text for a public repository waits for an operator from the start, who may be reading it already.
	awaitsReader := public && g.Problem.BestID != ""
	if err != nil || !g.freezesText(decision) && !awaitsReader {
		return decision, err
	}
	return decision, g.freezeText(ctx)
}

func (g Gate) decideIssue(ctx context.Context, row *store.Delivery, stormID string, public bool) (Decision, error) {
	p := g.Problem
	wanted, why := Issue(p)
	open := Decision{Write: true, Reason: why}
	switch {
	case !wanted:
		return Decision{Reason: why}, nil
	case row.GoneAt != nil && !revivedSince(p, g.News, *row.GoneAt):
		return Decision{Reason: "No issue: a person deleted it. Accepting the problem opens another."}, nil
	case public && p.AcceptedAt == nil:
		return Decision{State: domain.DeliveryHeld, Reason: heldAsPublic}, nil
	case row.Admitted > 0 || g.DryRun:
		return open, nil
	}
	if wait, err := g.waitForStorm(ctx, stormID); wait.State != "" || err != nil {
		return wait, err
	}
	if wait, err := g.waitIfPaused(ctx); wait.State != "" || err != nil {
		return wait, err
	}
	if p.AcceptedAt == nil {
		hold, err := g.admitIssue(ctx, nil)
		if hold != nil || err != nil {
			return held(hold), err
		}
	}
	row.Admitted = 1
	return open, nil
}

// PlanComments returns the news that an existing issue is to be told of, oldest first. A regression or a spike
// counts as an issue against the source that caused it. While that is held, a closed issue must stay closed.
func (g Gate) PlanComments(ctx context.Context, row *store.Delivery) ([]store.Event, *Hold, error) {
	notices := Comments(g.Problem, g.News, row.Announced)
	unpaid := func(e store.Event) bool { return e.Kind.Alerts() && e.ID > row.Admitted }
	newest := slices.IndexFunc(g.News, func(e store.Event) bool {
		return unpaid(e) && slices.ContainsFunc(notices, func(n store.Event) bool { return n.ID == e.ID })
	})
	if newest < 0 || g.DryRun {
		return notices, nil, nil
	}
	if g.Problem.Status == domain.StatusResolved {
		return slices.DeleteFunc(notices, unpaid), nil, nil
	}
	event := &g.News[newest]
	command, err := g.lastCommand(ctx)
	if err != nil {
		return nil, nil, err
	}
	if command < event.ID {
		if hold, err := g.admitIssue(ctx, event); hold != nil || err != nil {
			return slices.DeleteFunc(notices, unpaid), hold, err
		}
	}
	row.Admitted, row.EditAdmitted = event.ID, true
	return notices, nil, nil
}

// PlanEdit returns nil if an edit or a quiet comment may be made, and otherwise why it must wait. What operators
// did is always written. Clear the delivery's EditAdmitted once the write is made.
func (g Gate) PlanEdit(ctx context.Context, row *store.Delivery) (*Hold, error) {
	if row.EditAdmitted || row.Overwrite || g.DryRun {
		return nil, nil
	}
	command, err := g.lastCommand(ctx)
	if err != nil || command > row.LastCommand {
		return nil, err
	}
	hold, err := g.admitEdit(ctx)
	row.EditAdmitted = hold == nil
	return hold, err
}

// CaughtUp notes that a delivery shows all that operators have done, so that its next edit is a source's doing.
func (g Gate) CaughtUp(ctx context.Context, row *store.Delivery) (err error) {
	row.LastCommand, err = g.lastCommand(ctx)
	return err
}

func (g Gate) lastCommand(ctx context.Context) (int64, error) {
	id, err := g.Q.LastCommand(ctx, g.Problem.ID)
	if err != nil {
		return 0, fmt.Errorf("find the last command: %w", err)
	}
	return id, nil
}

// waitIfPaused puts admission off until writes resume, when the caps and the storm rule see the whole pile at once.
func (g Gate) waitIfPaused(ctx context.Context) (Decision, error) {
	paused, err := g.Q.IsPaused(ctx, g.Problem.Workspace)
	if err != nil {
		return Decision{}, fmt.Errorf("check for a pause: %w", err)
	}
	if !paused {
		return Decision{}, nil
	}
	return Decision{State: domain.DeliveryPaused, Reason: PausedReason}, nil
}

// waitForStorm leaves a problem in a storm's incident issue until it is reported after the storm.
func (g Gate) waitForStorm(ctx context.Context, stormID string) (Decision, error) {
	if stormID == "" || g.Problem.AcceptedAt != nil {
		return Decision{}, nil
	}
	storm, err := g.Q.GetDigest(ctx, stormID)
	if err != nil && !store.IsNotFound(err) {
		return Decision{}, fmt.Errorf("read storm: %w", err)
	}
	if store.IsNotFound(err) || storm.EndedAt != nil && g.Problem.LastSeen.After(*storm.EndedAt) {
		return Decision{}, nil
	}
	const why = "It is in a storm's incident issue. It gets its own if it is reported after the storm, or accepted."
	end := storm.LastAt.Add(g.Limits.StormQuiet)
	if storm.EndedAt != nil {
		end = *storm.EndedAt
	}
	return Decision{State: domain.DeliveryDigested, Reason: why, AfterStorm: end}, nil
}

func (g Gate) freezesText(d Decision) bool {
	return d.Write && !g.DryRun || d.State == domain.DeliveryHeld || d.State == domain.DeliveryDigested
}

// freezeText stops later reports from replacing the problem's title and account. It happens under the problem's lock and
// before the write, so that no report can slip in while the write is in flight.
func (g Gate) freezeText(ctx context.Context) error {
	p := g.Problem
	if p.TextFrozen {
		return nil
	}
	p.TextFrozen, p.ShownID = true, p.BestID
	if err := g.Q.FreezeProblemText(ctx, p.ID); err != nil {
		return fmt.Errorf("freeze the problem's text: %w", err)
	}
	return nil
}
