package delivery

import (
	"context"
	"time"

	"earshot/integrations/slack"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/store"
)

type slackOutlet struct{ client *slack.Client }

func (slackOutlet) name() string                                   { return "Slack" }
func (o slackOutlet) connected() bool                              { return o.client != nil }
func (slackOutlet) editInterval(p config.Publishing) time.Duration { return p.SlackEditInterval }
func (slackOutlet) render(c content) any                           { return message(c) }

// Slack limits posts by channel, but each other method to 50 calls a minute across all channels. Those share one
// lane, so that edits in many channels stay under that limit and never hold up an alert.
func (slackOutlet) lane(channel string, a action) string {
	if !a.adds() {
		channel = "*"
	}
	return string(domain.Slack) + ":" + channel
}

func (slackOutlet) interval(p config.Publishing, a action) time.Duration {
	if !a.adds() {
		return p.SlackInterval * 60 / 50
	}
	return p.SlackInterval
}

func message(c content) slack.Message {
	if c.card != nil {
		return slack.RenderCard(*c.card)
	}
	return slack.RenderBulletin(*c.bulletin)
}

func (o slackOutlet) create(ctx context.Context, row *store.Delivery, s *step) (place, error) {
	posted, err := o.client.Post(ctx, row.Target, "", message(s.content))
	return place{target: posted.Channel, ref: posted.TS}, err
}

func (o slackOutlet) find(ctx context.Context, row *store.Delivery, marker string, since time.Time) ([]place, error) {
	found, err := o.client.Find(ctx, row.Target, "", marker, since)
	places := make([]place, len(found))
	for i, posted := range found {
		places[i] = place{target: posted.Channel, ref: posted.TS}
	}
	return places, err
}

func (o slackOutlet) edit(ctx context.Context, row *store.Delivery, s *step) (place, error) {
	return place{target: row.Target, ref: row.Ref}, o.client.Update(ctx, row.Target, row.Ref, message(s.content))
}

func (o slackOutlet) notify(ctx context.Context, row *store.Delivery, n domain.Notice) error {
	_, err := o.client.Post(ctx, row.Target, row.Ref, slack.RenderNotice(n))
	return err
}

func (o slackOutlet) notified(ctx context.Context, row *store.Delivery, marker string, since time.Time) (bool, error) {
	found, err := o.client.Find(ctx, row.Target, row.Ref, marker, since)
	return len(found) > 0, err
}

func (o slackOutlet) drop(ctx context.Context, _ *store.Delivery, twin place) error {
	return o.client.Delete(ctx, twin.target, twin.ref)
}
