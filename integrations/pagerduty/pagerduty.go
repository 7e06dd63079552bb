// Package pagerduty pages on-call through PagerDuty's Events API v2.
package pagerduty

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	events "github.com/PagerDuty/go-pagerduty"

	"earshot/integrations/internal/outbound"
	"earshot/internal/domain"
)

const (
	// DefaultURL is the Events API of the US service region.
	DefaultURL = "https://events.pagerduty.com"
	// Interval keeps a routing key within its 120 events a minute.
	Interval = time.Minute / 120
	// throttleWait is how long to wait after a 429, which names no time.
	throttleWait = 5 * time.Second
)

// Service is the service behind one routing key. Events with the same dedup key are about one alert, so each of its
// methods is safe to repeat. They fail with a *domain.Failure.
type Service struct {
	client     *events.Client
	routingKey string
}

// New returns a service. An empty URL is DefaultURL.
func New(apiURL, routingKey string) Service {
	apiURL = strings.TrimSuffix(strings.TrimRight(cmp.Or(apiURL, DefaultURL), "/"), "/v2/enqueue")
	client := events.NewClient("", events.WithV2EventsAPIEndpoint(apiURL))
	client.HTTPClient = outbound.Client
	return Service{client, routingKey}
}

// Trigger opens an alert, unless one with that dedup key is open.
func (s Service) Trigger(ctx context.Context, page Page) error {
	return s.send(ctx, events.V2Event{
		Action: "trigger", DedupKey: page.DedupKey, Payload: &page.Payload,
		Client: "Earshot", ClientURL: page.URL, Links: []any{link{page.URL, "The problem in Earshot"}},
	})
}

// Acknowledge stops an alert's notifications.
func (s Service) Acknowledge(ctx context.Context, dedupKey string) error {
	return s.send(ctx, events.V2Event{Action: "acknowledge", DedupKey: dedupKey})
}

// Resolve closes an alert. PagerDuty accepts it even if there is none.
func (s Service) Resolve(ctx context.Context, dedupKey string) error {
	return s.send(ctx, events.V2Event{Action: "resolve", DedupKey: dedupKey})
}

type link struct {
	Href string `json:"href"`
	Text string `json:"text"`
}

func (s Service) send(ctx context.Context, event events.V2Event) error {
	event.RoutingKey = s.routingKey
	if _, err := s.client.ManageEventWithContext(ctx, &event); err != nil {
		return classify(err)
	}
	return nil
}

// classify repeats nothing of the answer, which may quote the routing key.
func classify(err error) *domain.Failure {
	refusal, answered := errors.AsType[events.APIError](err)
	status := refusal.StatusCode
	switch {
	case !answered:
		return &domain.Failure{Class: domain.FailureUncertain, Cause: "PagerDuty did not answer."}
	case status == http.StatusTooManyRequests:
		return &domain.Failure{Class: domain.FailureThrottled, RetryAfter: throttleWait, Cause: "PagerDuty answered 429."}
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout:
		return &domain.Failure{Class: domain.FailureUncertain, Cause: fmt.Sprintf("PagerDuty answered %d.", status)}
	}
	return &domain.Failure{Class: domain.FailureOperator, Cause: fmt.Sprintf(
		"PagerDuty answered %d. Check that pagerduty.routing_key is the key of an Events API v2 integration, "+
			"and that EARSHOT_PAGERDUTY_API_URL names your service region.", status)}
}
