package main

import (
	"context"
	"regexp"
	"slices"
	"time"

	"earshot/internal/domain"
	"earshot/internal/operator/query"
)

var commandTag = regexp.MustCompile(`\(command \d+\)`)

type tally struct{ reports, observations int64 }

// checkSubmissions requires that what is stored and counted is exactly what was acknowledged.
func (c *checker) checkSubmissions(ctx context.Context) (found findings) {
	unacknowledged := map[string]bool{}
	for _, r := range all[query.Report](ctx, c, "/reports?workspace=acme") {
		unacknowledged[r.ID] = true
	}
	tallies, problemOfBug, attachments := map[string]tally{}, map[int]string{}, 0
	for _, s := range slices.Concat(c.reports, c.observations) {
		receipt := c.receipts[s.ID]
		if receipt.TriagedAt == nil || receipt.ProblemID == nil || s.FeedbackID != "" && !unacknowledged[s.FeedbackID] {
			found.add(exactlyOnce, "%s was acknowledged, but is not triaged, listed and in a problem", s.ID)
			continue
		}
		delete(unacknowledged, s.FeedbackID)
		id := *receipt.ProblemID
		n := tallies[id]
		switch {
		case s.ObservationID != "":
			n.observations++
		case receipt.Status != domain.ReceiptRejected:
			n.reports++
			if other := problemOfBug[s.bug]; other != "" && other != id {
				found.add(exactlyOnce, "reports of bug %d are in both %s and %s", s.bug, id, other)
			}
			problemOfBug[s.bug] = id
		}
		if tallies[id] = n; s.attached {
			attachments++
			found = append(found, c.checkEvidence(ctx, s)...)
		}
	}
	for id := range unacknowledged {
		found.add(exactlyOnce, "%s is stored, but no agent holds its receipt", id)
	}
	for id, p := range c.problems {
		if got := (tally{p.ReportCount, p.ObservationCount}); got != tallies[id] {
			found.add(exactlyOnce, "%s counts %+v, but the receipts add up to %+v", id, got, tallies[id])
		}
		delete(tallies, id)
	}
	for id := range tallies {
		found.add(exactlyOnce, "receipts name %s, which is not listed", id)
	}
	if c.site.perBug == 1 && len(c.problems) != len(c.reports) {
		found.add(exactlyOnce, "%d distinct bugs made %d problems", len(c.reports), len(c.problems))
	}
	c.note("%d reports, %d observations, %d attachments and %d commands were acknowledged, about %d problems",
		len(c.reports), len(c.observations), attachments, len(c.commands), len(c.problems))
	return found
}

func (c *checker) checkEvidence(ctx context.Context, s *submission) (found findings) {
	report := one[query.ReportDetail](ctx, c, "/reports/"+s.FeedbackID)
	if !slices.EqualFunc(report.Evidence, s.EvidenceIDs, func(e domain.Evidence, id string) bool { return e.ID == id }) {
		found.add(exactlyOnce, "%s holds %d pieces of evidence, not the %d that were acknowledged", s.FeedbackID, len(report.Evidence), len(s.EvidenceIDs))
	}
	// An attachment that came before triage has no entry of its own.
	if n := count(report.Timeline, func(e query.Entry) bool { return e.Kind == domain.EventEvidenceAttached }); n > 1 {
		found.add(exactlyOnce, "the one attachment of %s was applied %d times", s.FeedbackID, n)
	}
	return found
}

// checkCommands finds each command in the audit log, and the effect of each that no later one replaced.
func (c *checker) checkCommands(ctx context.Context) (found findings) {
	audit := map[string][]query.Entry{}
	for _, e := range all[query.Entry](ctx, c, "/audit?workspace=acme") {
		for _, tag := range slices.Compact(slices.Sorted(slices.Values(commandTag.FindAllString(e.Detail, -1)))) {
			audit[tag] = append(audit[tag], e)
		}
	}
	workarounds, decisions := map[string]string{}, map[string]*command{}
	for _, cmd := range c.commands {
		applied := count(audit[cmd.tag], func(e query.Entry) bool { return cmd.verb != merge || e.ProblemID == cmd.problemID })
		if least, most := cmd.applications(); applied < least || applied > most {
			found.add(exactlyOnce, "%s %s of %s is in the audit log %d times, not %d to %d", cmd.verb, cmd.tag, cmd.problemID, applied, least, most)
		}
		receipt := c.receipts[cmd.report.ID]
		switch cmd.verb {
		case workaround:
			workarounds[cmd.problemID] = cmd.tag
		case reject:
			if receipt.Status != domain.ReceiptRejected {
				found.add(exactlyOnce, "%s was rejected, but its receipt says %s", cmd.report.ID, receipt.Status)
			}
		case ask:
			if receipt.EvidenceRequest == nil && !c.closedSince(cmd) {
				found.add(exactlyOnce, "%s was asked for evidence, but its receipt does not say so", cmd.report.ID)
			}
		case accept, resolve, resolveInNextRelease, reopen, ignore, merge:
			decisions[cmd.problemID] = cmd
		}
	}
	for id, text := range workarounds {
		if got := c.problems[id].Workaround; got != text {
			found.add(exactlyOnce, "the workaround of %s is %q, not %q", id, got, text)
		}
	}
	for id, cmd := range decisions {
		if p := c.problems[id]; !cmd.holdsFor(p) {
			found.add(exactlyOnce, "the last decision on %s was %s, but it is %s %s", id, cmd.verb, p.Status, p.Resolution)
		}
	}
	return found
}

// applications is how often a command should have changed something.
func (cmd *command) applications() (least, most int) {
	switch {
	case cmd.verb == resolve && cmd.changed, cmd.verb == accept && cmd.changed:
		// Between a lost answer and the retry, a report may have reopened the problem or become its best.
		return 1, 1 + cmd.lost
	case cmd.verb == resolve, cmd.verb == accept:
		return 0, cmd.lost
	case cmd.changed || cmd.verb != reopen && cmd.verb != ignore:
		return 1, 1
	}
	// It was already so, perhaps by a try whose answer was lost.
	return 0, min(cmd.lost, 1)
}

// holdsFor reports whether a problem is as its last decision left it.
func (cmd *command) holdsFor(p query.ProblemDetail) bool {
	switch {
	case p.Resolution == domain.ResolutionRejected:
		return p.ReportCount == 0
	case cmd.verb == merge:
		return p.Resolution == domain.ResolutionMerged
	case cmd.verb == ignore:
		return p.Resolution == domain.ResolutionIgnored
	case cmd.verb == reopen:
		return p.Status != domain.StatusResolved
	case cmd.verb == accept:
		return p.Resolution != domain.ResolutionIgnored
	}
	return p.Resolution == domain.ResolutionFixed || cmd.verb == resolve && p.Status != domain.StatusResolved && regressed(p)
}

// regressed reports whether a report has reopened the problem since it was last resolved.
func regressed(p query.ProblemDetail) bool {
	var resolvedAt, regressedAt time.Time
	for _, e := range p.Timeline {
		switch e.Kind {
		case domain.EventResolved:
			resolvedAt = e.At
		case domain.EventRegressed:
			regressedAt = e.At
		}
	}
	return regressedAt.After(resolvedAt)
}

// closedSince reports whether a later command closed the problem, which withdraws some of its requests for evidence.
func (c *checker) closedSince(asked *command) bool {
	later := c.commands[slices.Index(c.commands, asked)+1:]
	return slices.ContainsFunc(later, func(cmd *command) bool {
		return cmd.problemID == asked.problemID && (cmd.verb == resolve || cmd.verb == ignore || cmd.verb == merge)
	})
}

func count[T any](items []T, matches func(T) bool) (n int) {
	for _, item := range items {
		if matches(item) {
			n++
		}
	}
	return n
}
