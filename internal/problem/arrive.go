package problem

import (
	"context"
	"fmt"
	"time"

	"earshot/internal/domain"
	"earshot/internal/store"
)

// quietDay is how long a problem must go without a critical report for the next to alert again.
const quietDay = 24 * time.Hour

// AddReport counts a report that triage has assessed, and reopens the problem if its fix did not hold.
func (c *Change) AddReport(r *store.Report) {
	c.ReportCount++
	c.Latent = false
	if c.FirstReportID == "" {
		c.FirstReportID = r.ID
	}
	if c.Resolution == domain.ResolutionRejected {
		// Its other reports were rejected after this one had been matched with it.
		c.Reopen()
		c.LastAction = ""
		c.Record(Event{Kind: domain.EventReopened, Detail: "A report that is not rejected has joined it.", ReportID: r.ID})
	}
	if c.Resolution == domain.ResolutionFixed && r.SureMatch && r.ReceivedAt.After(*c.FixedFrom) {
		c.regress(r, r.ReceivedAt)
	}
	c.applyAssessment(r)
	c.arrivals = append(c.arrivals, arrivalOf(r))
}

// AddObservation counts an observation.
func (c *Change) AddObservation(o *store.Observation) {
	c.ObservationCount++
	c.Latent = c.Latent && o.Via == domain.ViaGateway
	if c.Title == "" {
		c.showObservation(o)
	}
	arrived := arrival{source: o.Source, at: o.ReceivedAt, observations: 1}
	// A failed call shares only its operation and status with a reported problem, so its agent may have hit another fault.
	if o.Via != domain.ViaGateway || c.Latent {
		arrived.agent = o.Body.Agent.Name()
	}
	c.arrivals = append(c.arrivals, arrived)
}

// Reassess applies a report's new assessment. If evidence has made it critical, its source now pays for the alert.
func (c *Change) Reassess(ctx context.Context, r *store.Report) error {
	c.applyAssessment(r)
	if r.Criticality == domain.NotCritical {
		return nil
	}
	c.sourceNews = true
	if err := c.q.MarkSourceCritical(ctx, c.ID, r.Source.Party(), r.Source); err != nil {
		return fmt.Errorf("mark the source as critical: %w", err)
	}
	return nil
}

// applyAssessment lets a report's assessment, first or renewed, raise the problem's.
func (c *Change) applyAssessment(r *store.Report) {
	if c.BestID == "" || r.Score > c.Score {
		c.show(r)
	}
	if r.Category.IsDefect() {
		c.DefectScore = max(c.DefectScore, r.Score)
	}
	if r.Criticality == domain.NotCritical {
		return
	}
	why := r.Assessment.CriticalReason
	firstOutage := r.Gateway.IsOutage() && !c.Outage
	switch {
	case c.Resolution == domain.ResolutionIgnored && firstOutage:
		c.Record(Event{Kind: domain.EventCritical, Detail: why, At: r.ReceivedAt, Announce: true})
	case c.Status != domain.StatusResolved && c.CriticalAt != nil && r.ReceivedAt.Sub(*c.CriticalAt) > quietDay && !c.alerts():
		c.Record(Event{Kind: domain.EventCriticalAgain, Detail: why, At: r.ReceivedAt, Announce: true})
	}
	c.calledCritical = &r.ReceivedAt
	// These pass the caps, so they may free a held alert even if their source has said the same before.
	c.sourceNews = c.sourceNews || r.Source.Verified() || r.Gateway.IsOutage()
	c.Unconfirmed = r.Assessment.AuthFailure && !c.isConfirmed()
	if r.Criticality > c.Criticality {
		c.Criticality, c.CriticalReason = r.Criticality, why
	}
	if c.CriticalAt == nil || r.ReceivedAt.After(*c.CriticalAt) {
		c.CriticalAt = &r.ReceivedAt
	}
	c.Outage = c.Outage || firstOutage
}

// isConfirmed reports whether the problem is critical for more than one caller's refused credential.
func (c *Change) isConfirmed() bool { return c.Criticality > domain.NotCritical && !c.Unconfirmed }

func (c *Change) regress(r *store.Report, noticed time.Time) {
	detail := "Reported again after it was resolved."
	if c.FixedIn != "" {
		detail = fmt.Sprintf("Reported again after it was fixed in %s.", c.FixedIn)
	}
	c.Reopen()
	c.LastAction, c.SpreadAt = "", domain.Later(c.SpreadAt, r.ReceivedAt)
	c.Suspect, c.SuspectSince = nil, &r.ReceivedAt
	c.Record(Event{Kind: domain.EventRegressed, Detail: detail, ReportID: r.ID, At: noticed, Announce: true})
}
