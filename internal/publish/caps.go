package publish

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"earshot/internal/domain"
	"earshot/internal/store"
)

// stormAllowance is how many alerts of each kind of trust get past a storm in one storm window.
const stormAllowance = 3

// trust is the reason why a write is exempt from the caps on anonymous sources. It is empty when there is none.
type trust string

const (
	trustToken  trust = "a token"
	trustOutage trust = "an outage"
)

// request asks for room for an alert or an issue. A reopening, and a comment on a spike, count as an issue.
type request struct {
	// what is "alerts", "pages" or "issues".
	what                string
	dailyCap, perSource int
	// perService is how many pages the problem's service takes in an hour.
	perService int
	// anonymous are the quotas that all anonymous sources share.
	anonymous []Quota
	payers    store.ListChargeableSourcesParams
}

func (r request) sourceQuota(source domain.Source) Quota {
	return sourceQuota(r.what, source, r.perSource)
}

func sourceQuota(what string, source domain.Source, most int) Quota {
	return Quota{
		Name: what + " by " + string(source), Most: most, Window: time.Hour,
		Why: fmt.Sprintf("its source has caused %d %s within the hour", most, what),
	}
}

// routeQuotas counts trusted writes apart, so that anonymous sources cannot use up a route's caps for them.
func (r request) routeQuotas(p *store.Problem, trusted bool) (quotas []Quota) {
	if r.dailyCap > 0 {
		quotas = append(quotas, Quota{
			Name: fmt.Sprintf("%s of route %s/%s, trusted %t", r.what, p.Workspace, p.Route.Name, trusted),
			Most: r.dailyCap, Window: day, Why: fmt.Sprintf("its route allows %d %s a day", r.dailyCap, r.what),
		})
	}
	if r.perService > 0 {
		quotas = append(quotas, Quota{
			Name: fmt.Sprintf("pages of %s, trusted %t", p.Route.Page.Service, trusted),
			Most: r.perService, Window: time.Hour, Why: fmt.Sprintf("its service has been paged %d times within the hour", r.perService),
		})
	}
	return quotas
}

// outageQuota lets one problem an hour past the caps for each failing operation and status. Anyone can repeat a
// failing call, and describe it in new words each time.
func (g Gate) outageQuota(ctx context.Context, r request) (Quota, error) {
	p := g.Problem
	call, err := g.Q.FirstVerifiedCall(ctx, p.ID)
	if err != nil && !store.IsNotFound(err) {
		return Quota{}, fmt.Errorf("read the verified call: %w", err)
	}
	operation, status := p.Operation, int(p.StatusCode)
	if call != nil && call.Path != "" {
		// A report that only quotes a call's id may have named any operation.
		operation, status = call.Method+" "+call.Path, call.Status()
	}
	// An operation is an agent's text, which must not outlive an erasure.
	failure := sha256.Sum256(fmt.Appendf(nil, "%q %q %d", p.Origin, operation, status))
	return Quota{Name: fmt.Sprintf("%s for outage %x", r.what, failure[:16]), Most: 1, Window: time.Hour}, nil
}

// admitAlert charges the alert for an event, or says why it is held.
func (g Gate) admitAlert(ctx context.Context, event *store.Event) (trust, *Hold, error) {
	p := g.Problem
	if p.AcceptedAt != nil && !p.AcceptedAt.Before(event.At) {
		return "", nil, g.lock(ctx)
	}
	return g.admit(ctx, g.interruption("alerts", event))
}

// interruption asks for an alert or a page, which a source that brought about the event pays for.
func (g Gate) interruption(what string, event *store.Event) request {
	r := request{
		what: what, dailyCap: g.Problem.Route.Alert.DailyCap, perSource: g.Limits.SourceAlertsPerHour,
		payers: store.ListChargeableSourcesParams{ProblemID: g.Problem.ID, Since: event.At},
	}
	if event.Kind == domain.EventCritical {
		r.payers.Since, r.payers.Critical = time.Time{}, true
	}
	return r
}

// admitIssue charges an issue to a source that reported the problem, or news on it to one seen since that news.
func (g Gate) admitIssue(ctx context.Context, news *store.Event) (*Hold, error) {
	p, most := g.Problem, g.Limits.AnonymousIssuesPerHour
	r := request{
		what: "issues", dailyCap: p.Route.Issue.DailyCap, perSource: g.Limits.SourceIssuesPerHour,
		payers: store.ListChargeableSourcesParams{ProblemID: p.ID, Reported: true},
		anonymous: []Quota{{
			Name: "anonymous issues in " + p.Workspace, Most: most, Window: time.Hour,
			Why: fmt.Sprintf("anonymous sources have opened %d issues in this workspace within the hour", most),
		}},
	}
	if news != nil {
		r.payers.Since, r.payers.Reported = news.At, false
	}
	_, hold, err := g.admit(ctx, r)
	return hold, err
}

// admit charges the first source that has room. A token's write, and an outage's, meet only the route's caps.
func (g Gate) admit(ctx context.Context, r request) (trust, *Hold, error) {
	if err := g.lock(ctx); err != nil {
		return "", nil, err
	}
	sources, err := g.Q.ListChargeableSources(ctx, r.payers)
	if err != nil {
		return "", nil, fmt.Errorf("list sources: %w", err)
	}
	if len(sources) > 0 && sources[0].Verified() {
		hold, err := g.charge(ctx, r.routeQuotas(g.Problem, true)...)
		return trustToken, hold, err
	}
	exemption, err := g.outageExemption(ctx, r)
	if err != nil {
		return "", nil, err
	}
	if exemption == nil {
		hold, err := g.chargeAnonymous(ctx, r, sources)
		return "", hold, err
	}
	hold, err := g.charge(ctx, append(r.routeQuotas(g.Problem, true), *exemption)...)
	if hold == nil && err == nil && len(sources) > 0 {
		// The source's cap cannot stop this write, but still counts it.
		err = g.count(ctx, r.sourceQuota(sources[0]))
	}
	return trustOutage, hold, err
}

// outageExemption returns the quota to charge in place of the caps, if the failure behind the request is verified
// and no other problem has just been exempted for it.
func (g Gate) outageExemption(ctx context.Context, r request) (*Quota, error) {
	p := g.Problem
	if !p.Outage {
		return nil, nil
	}
	if since := r.payers.Since; !since.IsZero() {
		verified, err := g.Q.HasOutageSince(ctx, p.ID, domain.FirstID(domain.ReportPrefix, since))
		if err != nil {
			return nil, fmt.Errorf("look for a verified report: %w", err)
		}
		if !verified {
			return nil, nil
		}
	}
	quota, err := g.outageQuota(ctx, r)
	if err != nil {
		return nil, err
	}
	if hold, err := g.full(ctx, quota); hold != nil || err != nil {
		return nil, err
	}
	return &quota, nil
}

func (g Gate) chargeAnonymous(ctx context.Context, r request, sources []domain.Source) (*Hold, error) {
	shared := append(r.routeQuotas(g.Problem, false), r.anonymous...)
	if hold, err := g.full(ctx, shared...); hold != nil || err != nil {
		if hold != nil {
			hold.ForAll = true
		}
		return hold, err
	}
	if len(sources) == 0 {
		return nil, g.count(ctx, shared...)
	}
	var soonest *Hold
	for _, source := range sources {
		hold, err := g.charge(ctx, append([]Quota{r.sourceQuota(source)}, shared...)...)
		if hold == nil || err != nil {
			return nil, err
		}
		if soonest == nil || hold.Until.Before(soonest.Until) {
			soonest = hold
		}
	}
	return soonest, nil
}

// admitEdit charges an edit or a comment to the source that last sent the problem anything.
func (g Gate) admitEdit(ctx context.Context) (*Hold, error) {
	sender, err := g.Q.LastSender(ctx, g.Problem.ID)
	if err != nil && !store.IsNotFound(err) {
		return nil, fmt.Errorf("find the last sender: %w", err)
	}
	source := domain.Source(sender)
	if source == "" || source.Verified() {
		return nil, nil
	}
	if err := g.lock(ctx); err != nil {
		return nil, err
	}
	return g.charge(ctx, sourceQuota("edits", source, g.Limits.SourceEditsPerHour))
}

// stormFor counts an alert in its channel. If that makes a storm, and the alert has no allowance of its own left,
// it returns the storm whose digest takes the alert's place.
func (g Gate) stormFor(ctx context.Context, by trust) (stormID string, err error) {
	p := g.Problem
	channel := Quota{Name: "alerts in " + p.Route.Channel, Most: g.Limits.StormAlerts, Window: g.Limits.StormWindow}
	storm, err := g.full(ctx, channel)
	if err != nil {
		return "", err
	}
	if err := g.count(ctx, channel); storm == nil || err != nil {
		return "", err
	}
	if by != "" && p.Criticality > domain.NotCritical {
		allowance := Quota{Name: channel.Name + " for " + string(by), Most: stormAllowance, Window: channel.Window}
		if spent, err := g.charge(ctx, allowance); spent == nil || err != nil {
			return "", err
		}
	}
	stormID, err = g.Q.OpenDigest(ctx, store.OpenDigestParams{
		ID: domain.NewID(domain.DigestPrefix, g.Now), Workspace: p.Workspace, Kind: domain.DigestStorm,
		Key: p.Route.Channel, Route: p.Route, At: g.Now,
	})
	if err != nil {
		return "", fmt.Errorf("join storm: %w", err)
	}
	return stormID, g.Q.WakeForCounts(ctx, nil, []string{stormID})
}
