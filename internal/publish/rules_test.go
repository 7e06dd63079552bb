package publish_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"earshot/internal/domain"
	"earshot/internal/publish"
	"earshot/internal/store"
)

func TestWhichProblemsAlert(t *testing.T) {
	now := time.Now()
	earlier, longAgo := now.Add(-time.Hour), now.Add(-48*time.Hour)
	critical := store.Event{ID: 2, Kind: domain.EventCritical, At: now, Announce: true}
	ignore := func(p *store.Problem) {
		p.Status, p.Resolution, p.ResolvedAt = domain.StatusResolved, domain.ResolutionIgnored, &earlier
	}
	unconfirm := func(p *store.Problem) { p.Unconfirmed = true }
	asIs := func(*store.Problem) {}
	for name, c := range map[string]struct {
		change func(*store.Problem)
		event  store.Event
		// whyNot is empty if it alerts.
		whyNot string
	}{
		"critical":           {asIs, critical, ""},
		"already alerted":    {asIs, store.Event{ID: 1, Kind: domain.EventCritical, At: now}, "No alert"},
		"only confirmed":     {asIs, store.Event{ID: 2, Kind: domain.EventConfirmed, At: now}, "No alert"},
		"stale regression":   {asIs, store.Event{ID: 2, Kind: domain.EventRegressed, At: longAgo}, "No alert"},
		"one refused key":    {unconfirm, critical, "one source's credential"},
		"refused keys spike": {unconfirm, store.Event{ID: 2, Kind: domain.EventSpiked, At: now}, ""},
		"ignored":            {ignore, store.Event{ID: 2, Kind: domain.EventCritical, At: now}, "ignored"},
		"ignore overridden":  {ignore, critical, ""},
		"snoozed":            {func(p *store.Problem) { p.Snooze = &domain.Snooze{} }, critical, "snoozed"},
		"verified only":      {func(p *store.Problem) { p.Route.Alert.VerifiedOnly = true }, critical, "verified"},
		"too few sources":    {func(p *store.Problem) { p.Route.Alert.MinSources = 2 }, critical, "2 sources"},
	} {
		p := &store.Problem{Status: domain.StatusOpen, Criticality: domain.CriticalClaimed, SourceCount: 1}
		c.change(p)
		event, why := publish.Alert(p, []store.Event{c.event}, 1, now)
		assert.Equal(t, c.whyNot == "", event != nil, name)
		assert.Contains(t, why, c.whyNot, name)
	}
}

func TestWhichProblemsGetAnIssue(t *testing.T) {
	const claimed, verified = domain.CriticalClaimed, domain.CriticalVerified
	for name, c := range map[string]struct {
		problem store.Problem
		want    bool
	}{
		"a claim with detail":     {store.Problem{Criticality: claimed, Score: 0.4}, true},
		"a thin claim":            {store.Problem{Criticality: claimed, Score: 0.3}, false},
		"a thin verified failure": {store.Problem{Criticality: verified, Score: 0.1}, true},
		"one refused key":         {store.Problem{Criticality: verified, DefectScore: 1, Unconfirmed: true}, false},
		"a well-told defect":      {store.Problem{Score: 0.4, DefectScore: 0.4}, true},
		"a wish":                  {store.Problem{Score: 0.9, SourceCount: 2}, false},
		"a wish of three sources": {store.Problem{Score: 0.3, SourceCount: 3}, true},
		"nothing, said by many":   {store.Problem{Criticality: claimed, Score: 0.15, SourceCount: 9}, false},
		"accepted":                {store.Problem{AcceptedAt: new(time.Now()), Unconfirmed: true}, true},
	} {
		c.problem.ReportCount = 1
		got, why := publish.Issue(&c.problem)
		assert.Equal(t, c.want, got, "%s: %s", name, why)
	}
}
