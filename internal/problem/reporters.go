package problem

import (
	"context"
	"fmt"
	"time"

	"earshot/internal/domain"
	"earshot/internal/publish"
)

// applyReporterRules applies the rules that depend on who has called the problem critical. Arrivals must be counted first.
func (c *Change) applyReporterRules(ctx context.Context) error {
	if c.Unconfirmed {
		reporters, err := c.reportersSince(ctx, time.Time{})
		if err != nil {
			return err
		}
		c.Unconfirmed = !publish.Confirms(reporters)
	}
	if c.calledCritical == nil || c.alerts() {
		return nil
	}
	critical := Event{Kind: domain.EventCritical, Detail: c.CriticalReason, At: *c.calledCritical, Announce: true}
	switch {
	case c.Resolution == domain.ResolutionIgnored && critical.At.After(*c.ResolvedAt):
		reporters, err := c.reportersSince(ctx, *c.ResolvedAt)
		if err != nil {
			return err
		}
		if publish.OverridesIgnore(reporters) {
			c.Record(critical)
		}
	case c.Status == domain.StatusResolved || c.before.Criticality == domain.NotCritical:
	case c.Outage && !c.before.Outage:
		c.Record(Event{Kind: domain.EventConfirmed, Detail: c.CriticalReason, At: critical.At})
	case c.newCriticalToken:
		c.Record(Event{Kind: domain.EventConfirmed, Detail: "an agent with a token reports it too", At: critical.At})
	}
	return nil
}

func (c *Change) reportersSince(ctx context.Context, since time.Time) (publish.Reporters, error) {
	row, err := c.q.CriticalReporters(ctx, publish.SeveralSources, c.ID, since)
	if err != nil {
		return publish.Reporters{}, fmt.Errorf("count who calls it critical: %w", err)
	}
	return publish.Reporters(row), nil
}
