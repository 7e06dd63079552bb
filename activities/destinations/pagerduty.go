package destinations

import (
	"context"
	"maps"
	"slices"

	"earshot/activities/delivery"
	"earshot/integrations/pagerduty"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/operator/doctor"
	"earshot/internal/publish"
	"earshot/internal/store"
)

// pagerDutyPages gives a critical problem one page each time that it is open. On its delivery, Admitted is set from
// the decision to page until the page is resolved, and FollowedUp once the page is acknowledged.
type pagerDutyPages struct{}

// trigger is a page and whom to send it to. Only the page is stored.
type trigger struct {
	pagerduty.Page
	service pagerduty.Service
}

func (pagerDutyPages) Describe() delivery.Description {
	return delivery.Description{
		Name: "pagerduty", Title: "PagerDuty", Connected: true,
		Activities: map[delivery.Action]string{
			delivery.Create: "TriggerPagerDutyAlert", delivery.FollowUp: "UpdatePagerDutyAlert",
		},
		RateLimit: func(_ config.Publishing, _ delivery.Action, service string) delivery.RateLimit {
			return delivery.RateLimit{Name: "pagerduty " + service, Interval: pagerduty.Interval}
		},
	}
}

func (pagerDutyPages) Targets(s *delivery.Subject) map[string]string {
	if s.Route.Page.Service == "" || s.Problem == nil {
		return nil
	}
	return map[string]string{"": s.Route.Page.Service}
}

func (pagerDutyPages) Want(ctx context.Context, v *delivery.View) (want delivery.Want, err error) {
	row, p := v.Row, v.Problem
	if row.Ref != "" && v.Config.RoutingKey(row.Target) == "" {
		// Only the key that opened a page can close it.
		endPage(row)
	}
	var history publish.PageHistory
	if row.Admitted > 0 || p.Criticality > domain.NotCritical {
		if history, err = publish.ReadPageHistory(ctx, v.Q, v.ID); err != nil {
			return want, err
		}
	}
	over := history.ResolvedSince(row.Admitted) || p.Criticality == domain.NotCritical || v.Leaving
	switch {
	case row.Admitted == 0:
	case row.Ref != "":
		return wantOfOpenPage(v, over, history.TakenSince(row.Admitted)), nil
	case v.Config.RoutingKey(row.Target) == "" || v.Route.Alert.When == domain.AlertNever:
		// The settings changed before the page got through.
		endPage(row)
	case over:
		// A trigger whose answer was lost may have opened a page, which must not stay open.
		row.Ref = v.ID
		return wantOfOpenPage(v, over, false), nil
	}
	return wantTrigger(ctx, v, history)
}

func wantTrigger(ctx context.Context, v *delivery.View, history publish.PageHistory) (want delivery.Want, err error) {
	service := v.Route.Page.Service
	if service == "" {
		want.Reason = "No page: its route names no service."
		return want, nil
	}
	if want.Decision, err = v.Gate.PlanPage(ctx, v.Row, history); !want.Write || err != nil {
		return want, err
	}
	want.Content = trigger{pagerduty.Render(v.Card, want.Alert.Detail, want.Alert.At), pagerDutyService(v, service)}
	// The engine would take an alert for the one that a reminder follows.
	want.Alert = nil
	return want, nil
}

func wantOfOpenPage(v *delivery.View, over, taken bool) (want delivery.Want) {
	service, dedupKey := pagerDutyService(v, v.Row.Target), v.Row.Ref
	want.Content, want.Reason = v.Row.Content, "Triggered."
	switch {
	case over:
		want.Reason = "The page is to be resolved."
		want.FollowUp = func(ctx context.Context) (func(*store.Delivery), error) {
			return endPage, service.Resolve(ctx, dedupKey)
		}
	case v.Row.FollowedUp:
		want.Reason = "Acknowledged."
	case taken:
		want.Reason = "The page is to be acknowledged."
		want.FollowUp = func(ctx context.Context) (func(*store.Delivery), error) {
			return func(row *store.Delivery) { row.FollowedUp = true }, service.Acknowledge(ctx, dedupKey)
		}
	}
	return want
}

func endPage(row *store.Delivery) {
	row.Ref, row.Admitted, row.FollowedUp, row.Overwrite = "", 0, false, false
}

func pagerDutyService(v *delivery.View, name string) pagerduty.Service {
	return pagerduty.New(v.Config.Env.PagerDutyURL, string(v.Config.RoutingKey(name)))
}

func (pagerDutyPages) Send(ctx context.Context, call *delivery.Call) (delivery.Post, error) {
	content, target := call.Content.(trigger), call.Row.Target
	post := delivery.Post{Target: target, Ref: content.DedupKey, Note: "paged " + target + "."}
	return post, content.service.Trigger(ctx, content.Page)
}

// probes resolve an alert that does not exist, which PagerDuty accepts and drops.
func (pagerDutyPages) probes(cfg *config.Config, workspaces []*config.Workspace) (probes []doctor.Probe) {
	for _, w := range workspaces {
		targets := w.PagerDutyTargets()
		for _, name := range slices.Sorted(maps.Keys(targets)) {
			finding := domain.Passed("PagerDuty "+name, "Workspace "+w.Name+" pages it. Only a test shows whether PagerDuty answers.")
			if !targets[name].HasUsualKey() {
				finding = domain.Failed(finding.Check, "Its routing key, in workspace "+w.Name+", does not have 32 characters.",
					"Copy the integration key of an Events API v2 integration, which is not an API key.")
			}
			service := pagerduty.New(cfg.Env.PagerDutyURL, string(targets[name].RoutingKey))
			send := func(ctx context.Context) error { return service.Resolve(ctx, "earshot-test") }
			probes = append(probes, writeOnlyProbe(cfg, finding, "PagerDuty accepted an event that pages nobody.", send))
		}
	}
	return probes
}
