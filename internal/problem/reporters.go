package problem

import (
	"context"
	"fmt"
	"time"

	"earshot/internal/domain"
	"earshot/internal/store"
)

// applyReporterRules applies the rules that depend on who has called the problem critical. Arrivals must be counted first.
func (c *Change) applyReporterRules(ctx context.Context) error {
	if c.Unconfirmed {
		reporters, err := c.reportersSince(ctx, time.Time{})
		if err != nil {
			return err
		}
		// A 401 or 403 may be one caller's trouble with its own key.
		c.Unconfirmed = !reporters.Token && reporters.Sources <= 1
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
		// Those who have called it critical since it was ignored get one alert.
		if !reporters.Alerted && (reporters.Token || reporters.Sources >= domain.SeveralSources) {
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

func (c *Change) reportersSince(ctx context.Context, since time.Time) (store.CriticalReportersRow, error) {
	row, err := c.q.CriticalReporters(ctx, domain.SeveralSources, c.ID, since)
	if err != nil {
		return row, fmt.Errorf("count who calls it critical: %w", err)
	}
	return row, nil
}
