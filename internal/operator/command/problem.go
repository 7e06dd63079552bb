package command

import (
	"context"
	"fmt"
	"strings"
	"time"

	"earshot/internal/domain"
	"earshot/internal/operator/refusal"
	"earshot/internal/operator/when"
	"earshot/internal/problem"
)

const (
	defaultSnooze  = 24 * time.Hour
	maxSnoozeCount = 1_000_000_000
)

func (r *run) resolve(ctx context.Context) error {
	p, c := r.problem, &r.cmd
	switch {
	case c.Resolution == domain.ResolutionIgnored:
		return r.ignore(ctx)
	case c.Resolution != "" && c.Resolution != domain.ResolutionFixed:
		return refusal.Invalid("resolution: must be fixed or ignored")
	case c.NextRelease && c.FixedIn != "":
		return refusal.Invalid("give next_release or fixed_in, not both")
	}
	if p.Resolution == domain.ResolutionFixed && (c.FixedIn == "" || c.FixedIn == p.FixedIn) && (!c.NextRelease || p.FixedFrom.After(r.now)) {
		return nil
	}
	if err := r.close(ctx, domain.ResolutionFixed); err != nil {
		return err
	}
	detail := "Fixed. A later report reopens it."
	if c.FixedIn != "" {
		p.FixedIn, p.FixedFrom, detail = c.FixedIn, &r.now, fmt.Sprintf("Fixed in %s. A later report reopens it.", c.FixedIn)
	} else if p.FixedFrom.After(r.now) {
		detail = "Fixed in the next release. Reports do not reopen it until then."
	}
	r.decide(domain.EventResolved, "Resolved", detail)
	return nil
}

func (r *run) ignore(ctx context.Context) error {
	p, explanation := r.problem, r.cmd.Message
	ignored := p.Resolution == domain.ResolutionIgnored
	if ignored && (explanation == "" || explanation == p.Explanation) {
		return nil
	}
	if !ignored {
		if err := r.close(ctx, domain.ResolutionIgnored); err != nil {
			return err
		}
	}
	var detail string
	if explanation != "" {
		detail = "Agents are told: " + explanation
	}
	p.Explanation = explanation
	r.decide(domain.EventIgnored, "Ignored", detail)
	return nil
}

// close resolves the problem. Its reports follow it without being written to.
func (r *run) close(ctx context.Context, resolution domain.Resolution) error {
	if err := r.q.CloseEvidenceRequestsOf(ctx, r.problem.ID); err != nil {
		return fmt.Errorf("close requests for evidence: %w", err)
	}
	return r.problem.Resolve(ctx, resolution, r.now, r.cmd.NextRelease)
}

func (r *run) reopen(ctx context.Context) error {
	if r.problem.Status != domain.StatusResolved {
		return nil
	}
	if err := r.unresolve(ctx); err != nil {
		return err
	}
	r.decide(domain.EventReopened, "Reopened", "")
	return nil
}

// unresolve opens the problem. A rejected one gets back the reports whose rejection closed it, even if it was
// ignored or resolved afterwards.
func (r *run) unresolve(ctx context.Context) error {
	if r.problem.Resolution != domain.ResolutionRejected && !isEmpty(r.problem) {
		r.problem.Reopen()
		return nil
	}
	ids, err := r.q.RestoreReportsOf(ctx, r.problem.ID)
	if err != nil {
		return fmt.Errorf("restore reports: %w", err)
	}
	if len(ids) == 0 && isEmpty(r.problem) {
		return refusal.Conflict("this problem has no reports left, so there is nothing to reopen")
	}
	r.problem.Reopen()
	if err := r.reindex(ctx, ids...); err != nil {
		return err
	}
	return r.problem.Recount(ctx)
}

func isEmpty(p *problem.Change) bool { return p.Submissions() == 0 }

func (r *run) setProblemStatus(ctx context.Context) error {
	p, status := r.problem, r.cmd.Status
	switch {
	case status == domain.StatusResolved:
		return r.resolve(ctx)
	case status != domain.StatusOpen && status != domain.StatusReviewed:
		return refusal.Invalid("status: must be open, reviewed or resolved")
	case status == p.Status && (status != domain.StatusOpen || p.AcceptedAt == nil && p.Snooze == nil):
		return nil
	case p.Status == domain.StatusResolved:
		if err := r.unresolve(ctx); err != nil {
			return err
		}
	}
	if p.Status = status; status == domain.StatusOpen {
		p.AcceptedAt, p.AcceptedReport, p.Snooze = nil, "", nil
	}
	r.decide(domain.EventStatusSet, "Marked "+string(status), fmt.Sprintf("The problem is now %s.", status))
	return nil
}

func (r *run) snooze(context.Context) error {
	snooze, ends, err := r.readSnooze()
	if err != nil {
		return err
	}
	if r.problem.Status == domain.StatusResolved {
		return refusal.Conflict("a resolved problem cannot be snoozed: reopen it first")
	}
	// A second click on "snooze for a day" names a time a moment later.
	if was := r.problem.Snooze; was != nil && was.UntilCount == snooze.UntilCount && was.UntilSpike == snooze.UntilSpike &&
		was.Until.Sub(snooze.Until).Abs() < time.Minute {
		r.problem.Snooze = &snooze
		r.touch(r.problem)
		return nil
	}
	r.problem.Snooze = &snooze
	r.decide(domain.EventSnoozed, "Snoozed", "Quiet until "+strings.Join(ends, ", or ")+".")
	return nil
}

// readSnooze returns the snooze asked for, and its ends in words.
func (r *run) readSnooze() (snooze domain.Snooze, ends []string, err error) {
	c := &r.cmd
	if c.Count < 0 || c.Count > maxSnoozeCount {
		return snooze, nil, refusal.Invalid("count: must be from 1 to %d", maxSnoozeCount)
	}
	if strings.TrimSpace(c.Until) != "" {
		if snooze.Until, err = when.Future(c.Until, r.now.UTC()); err != nil {
			return snooze, nil, refusal.Invalid("until: %v", err)
		}
		if !snooze.Until.After(r.now) {
			return snooze, nil, refusal.Invalid("until: must be in the future")
		}
	} else if c.Count == 0 && !c.UntilSpike {
		snooze.Until = r.now.Add(defaultSnooze)
	}
	if snooze.Until = snooze.Until.UTC(); !snooze.Until.IsZero() {
		ends = append(ends, snooze.Until.Format("2 Jan 2006 15:04 MST"))
	}
	if c.Count > 0 {
		snooze.UntilCount = r.problem.Submissions() + c.Count
		ends = append(ends, fmt.Sprintf("it has been seen %d times", snooze.UntilCount))
	}
	if snooze.UntilSpike = c.UntilSpike; c.UntilSpike {
		ends = append(ends, "it spikes")
	}
	return snooze, ends, nil
}

func (r *run) unsnooze(context.Context) error {
	if r.problem.Snooze != nil {
		r.problem.Snooze = nil
		r.decide(domain.EventWoke, "Unsnoozed", "The snooze was ended.")
	}
	return nil
}
