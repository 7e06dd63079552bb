package publish

import (
	"context"
	"fmt"
	"time"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/store"
)

const day = 24 * time.Hour

// Quota allows Most entries under its name in any Window.
type Quota struct {
	Name   string
	Most   int
	Window time.Duration
	// Why is what an operator is told when it is full.
	Why string
}

// RoomAt returns when the quota next has room: the zero time if it has now.
func (c Quota) RoomAt(ctx context.Context, q *store.Queries, now time.Time) (time.Time, error) {
	at, err := q.NthTally(ctx, c.Name, now.Add(-c.Window), int64(c.Most))
	if store.IsNotFound(err) {
		return time.Time{}, nil
	}
	if err != nil {
		return time.Time{}, fmt.Errorf("count tally: %w", err)
	}
	return at.Add(c.Window), nil
}

// Hold says why a problem must wait, and the soonest that there can be room.
type Hold struct {
	Why   string
	Until time.Time
	// ForAll means that the cap holds whichever anonymous source reports the problem next.
	ForAll bool
}

// Gate admits alerts and issues under the caps. An admission is counted in the caller's transaction.
type Gate struct {
	Q      *store.Queries
	Limits config.Publishing
	Now    time.Time
}

// AdmitAlert charges the alert for an event, or says why it is held. When the channel is in a storm,
// it returns the storm whose digest takes the alert's place.
func (g Gate) AdmitAlert(ctx context.Context, p *store.Problem, event *store.Event) (hold *Hold, stormID string, err error) {
	payers := store.ListChargeableSourcesParams{ProblemID: p.ID, Since: event.At}
	if event.Kind == domain.EventCritical {
		payers.Since, payers.Critical = time.Time{}, true
	}
	hold, err = g.admit(ctx, p, "alerts", payers, p.Route.Alert.DailyCap, g.Limits.SourceAlertsPerHour, nil)
	if hold != nil || err != nil {
		return hold, "", err
	}
	channel := Quota{Name: "alerts in " + p.Route.Channel, Most: g.Limits.StormAlerts, Window: g.Limits.StormWindow}
	calmAt, err := channel.RoomAt(ctx, g.Q, g.Now)
	if err != nil {
		return nil, "", err
	}
	if err := g.Q.AddTallies(ctx, []string{channel.Name}, g.Now, p.Workspace); err != nil {
		return nil, "", fmt.Errorf("count alert: %w", err)
	}
	if calmAt.IsZero() {
		return nil, "", nil
	}
	stormID, err = g.joinStorm(ctx, p)
	return nil, stormID, err
}

func (g Gate) joinStorm(ctx context.Context, p *store.Problem) (string, error) {
	id, err := g.Q.OpenBulletin(ctx, store.OpenBulletinParams{
		ID: domain.NewID(domain.BulletinPrefix, g.Now), Workspace: p.Workspace, Kind: domain.BulletinStorm,
		Key: p.Route.Channel, Route: p.Route, At: g.Now,
	})
	if err != nil {
		return "", fmt.Errorf("join storm: %w", err)
	}
	return id, g.Q.TouchCounts(ctx, []string{id}, nil)
}

// AdmitIssue charges the problem's issue, or says why it is held.
func (g Gate) AdmitIssue(ctx context.Context, p *store.Problem) (*Hold, error) {
	everyone := Quota{
		Name: "anonymous issues in " + p.Workspace, Most: g.Limits.AnonymousIssuesPerHour, Window: time.Hour,
		Why: fmt.Sprintf("anonymous sources have opened %d issues in this workspace within the hour", g.Limits.AnonymousIssuesPerHour),
	}
	payers := store.ListChargeableSourcesParams{ProblemID: p.ID, Reported: true}
	return g.admit(ctx, p, "issues", payers, p.Route.Issue.DailyCap, g.Limits.SourceIssuesPerHour, []Quota{everyone})
}

// admit charges the first source that has room. What an operator accepted is free; tokens and
// verified outages meet only their route's own cap, which anonymous sources cannot use up for them.
func (g Gate) admit(ctx context.Context, p *store.Problem, what string, payers store.ListChargeableSourcesParams,
	dailyCap, perSource int, anonymous []Quota,
) (*Hold, error) {
	if err := g.Q.LockName(ctx, "admissions"); err != nil {
		return nil, fmt.Errorf("lock the caps: %w", err)
	}
	if p.AcceptedAt != nil && !p.AcceptedAt.Before(payers.Since) {
		return nil, nil
	}
	sources, err := g.Q.ListChargeableSources(ctx, payers)
	if err != nil {
		return nil, fmt.Errorf("list sources: %w", err)
	}
	trusted := p.Outage || len(sources) > 0 && sources[0].Verified()
	var shared []Quota
	if dailyCap > 0 {
		shared = append(shared, Quota{
			Name: fmt.Sprintf("%s of route %s/%s, trusted %t", what, p.Workspace, p.Route.Name, trusted), Most: dailyCap, Window: day,
			Why: fmt.Sprintf("its route allows %d %s a day", dailyCap, what),
		})
	}
	if trusted {
		return g.charge(ctx, p, shared)
	}
	shared = append(shared, anonymous...)
	if hold, err := g.full(ctx, shared); hold != nil || err != nil {
		if hold != nil {
			hold.ForAll = true
		}
		return hold, err
	}
	if len(sources) == 0 {
		return g.charge(ctx, p, shared)
	}
	var soonest *Hold
	for _, source := range sources {
		own := Quota{
			Name: what + " by " + string(source), Most: perSource, Window: time.Hour,
			Why: fmt.Sprintf("its source has caused %d %s within the hour", perSource, what),
		}
		hold, err := g.charge(ctx, p, append([]Quota{own}, shared...))
		if hold == nil || err != nil {
			return nil, err
		}
		if soonest == nil || hold.Until.Before(soonest.Until) {
			soonest = hold
		}
	}
	return soonest, nil
}

// full returns the hold of the first quota that has no room, or nil.
func (g Gate) full(ctx context.Context, quotas []Quota) (*Hold, error) {
	for _, quota := range quotas {
		at, err := quota.RoomAt(ctx, g.Q, g.Now)
		if err != nil {
			return nil, err
		}
		if !at.IsZero() {
			return &Hold{Why: "Held until there is room or an operator accepts it: " + quota.Why + ".", Until: at}, nil
		}
	}
	return nil, nil
}

// charge counts one entry under every quota, or under none if any is full.
func (g Gate) charge(ctx context.Context, p *store.Problem, quotas []Quota) (*Hold, error) {
	if hold, err := g.full(ctx, quotas); hold != nil || err != nil {
		return hold, err
	}
	var names []string
	for _, quota := range quotas {
		names = append(names, quota.Name)
	}
	if err := g.Q.AddTallies(ctx, names, g.Now, p.Workspace); err != nil {
		return nil, fmt.Errorf("count admission: %w", err)
	}
	return nil, nil
}
