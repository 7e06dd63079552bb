package problem

import (
	"context"
	"fmt"
	"time"

	"earshot/internal/domain"
	"earshot/internal/store"
)

// RegressIfReported reopens a fixed problem that already holds a report from after its fix took effect,
// as one does when its release is recorded late.
func (c *Change) RegressIfReported(ctx context.Context, now time.Time) error {
	report, err := c.q.FirstReportAfter(ctx, c.ID, domain.FirstID(domain.ReportPrefix, *c.FixedFrom), *c.FixedFrom)
	if store.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("look for reports since the fix: %w", err)
	}
	c.regress(&report, now)
	return nil
}
