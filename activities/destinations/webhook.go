package destinations

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"earshot/activities/delivery"
	"earshot/integrations/webhook"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/operator/doctor"
	"earshot/internal/publish"
	"earshot/internal/store"
)

const (
	webhookInterval = 50 * time.Millisecond
	// failuresToPark take about four minutes. After them, an endpoint that is down is shown to operators.
	failuresToPark = 8
)

// webhookEvents sends each of a workspace's webhooks a problem's events, one at a time and oldest first. On its
// delivery, Announced is the last event that the webhook has had or does not want.
type webhookEvents struct{ db *store.DB }

// hookCall is an event and whom to send it to. Only the event is stored.
type hookCall struct {
	webhook.Event
	endpoint webhook.Endpoint
}

func (webhookEvents) Describe() delivery.Description {
	return delivery.Description{
		Name: "webhook", Title: "Webhook", Connected: true,
		Activities: map[delivery.Action]string{delivery.Create: "SendWebhook", delivery.Notify: "SendWebhook"},
		RateLimit: func(_ config.Publishing, _ delivery.Action, id string) delivery.RateLimit {
			return delivery.RateLimit{Name: "webhook " + id, Interval: webhookInterval}
		},
	}
}

func (webhookEvents) Targets(s *delivery.Subject) map[string]string {
	targets := map[string]string{}
	for id := range webhooksOf(s) {
		targets[id] = id
	}
	return targets
}

// webhooksOf returns none for a latent problem, whose events wait until it is more than some failed calls.
func webhooksOf(s *delivery.Subject) map[string]*config.Webhook {
	workspace := s.Config.Workspace(s.Workspace)
	if workspace == nil || s.Problem == nil || s.Problem.Latent {
		return nil
	}
	hooks := map[string]*config.Webhook{}
	for i := range workspace.Webhooks {
		hooks[workspace.Webhooks[i].ID()] = &workspace.Webhooks[i]
	}
	return hooks
}

func (w webhookEvents) Want(ctx context.Context, v *delivery.View) (want delivery.Want, err error) {
	hook := webhooksOf(v.Subject)[v.Target]
	if hook == nil {
		want.Untouched, want.Reason = true, "The problem's workspace does not have this webhook."
		return want, nil
	}
	event, err := v.Q.NextWebhookEvent(ctx, store.NextWebhookEventParams{
		WebhookID: hook.ID(), ProblemID: v.ID, Topics: domain.Names(hook.Events), AfterID: v.Row.Announced,
	})
	if store.IsNotFound(err) {
		// Passing over unwanted events now means that none is sent late if the webhook asks for them one day.
		v.Row.Announced, err = v.Q.LastTopicEvent(ctx, v.ID)
		return want, err
	}
	if err != nil {
		return want, fmt.Errorf("find the webhook's next event: %w", err)
	}
	// A restored database gives the numbers of lost events to new ones, so the time is part of the id.
	name := fmt.Sprint(hook.ID(), " ", v.ID, " ", event.ID, " ", event.At.UnixMicro())
	v.Card.IssueURL = v.Delivery(domain.GitHub).URL
	want.Content = hookCall{
		Event: webhook.Event{
			ID: "msg_" + publish.Marker(w.db, name), Type: event.Topic, Timestamp: event.At.UTC(),
			Data: webhook.Describe(v.Card, publish.Item(&event)),
		},
		endpoint: endpointOf(hook),
	}
	want.Write, want.Uncapped, want.Notices = true, true, []store.Event{event}
	want.Reason = fmt.Sprintf("Next is %s.", event.Topic)
	return want, nil
}

func (webhookEvents) Send(ctx context.Context, call *delivery.Call) (delivery.Post, error) {
	content, target := call.Content.(hookCall), call.Row.Target
	err := content.endpoint.Send(ctx, content.Event)
	failure, failed := errors.AsType[*domain.Failure](err)
	if failed && failure.Class == domain.FailureUncertain && call.Row.Failures >= failuresToPark {
		failure.Class = domain.FailureOperator
	}
	return delivery.Post{Target: target, Ref: content.ID, Note: "began to send its events to " + target + "."}, err
}

func endpointOf(hook *config.Webhook) webhook.Endpoint {
	return webhook.Endpoint{URL: string(hook.URL), Secret: string(hook.Secret)}
}

func (webhookEvents) probes(cfg *config.Config, workspaces []*config.Workspace) (probes []doctor.Probe) {
	for _, w := range workspaces {
		for _, hook := range w.Webhooks {
			events := strings.Join(domain.Names(hook.Events), ", ")
			finding := domain.Passed("Webhook "+hook.ID(), "It gets "+events+". Only a test shows whether it answers.")
			send := func(ctx context.Context) error {
				return endpointOf(&hook).Send(ctx, webhook.Event{ID: "msg_" + rand.Text(), Type: "test", Timestamp: time.Now().UTC()})
			}
			probes = append(probes, writeOnlyProbe(cfg, finding, "It accepted a signed event of the type test.", send))
		}
	}
	return probes
}
