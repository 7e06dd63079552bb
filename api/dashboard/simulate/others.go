package simulate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"earshot/internal/domain"
	"earshot/internal/publish"
	"earshot/internal/store"
)

// Other is a destination that a dry run describes in a sentence, with no preview.
type Other struct {
	Name, Verdict string
}

// others describes the problem's page and its webhooks' events, where the settings have any.
func (s *Service) others(ctx context.Context, q *store.Queries, p *store.Problem) (others []Other, err error) {
	deliveries, err := q.DeliveriesShownWith(ctx, p.ID)
	if err != nil {
		return nil, fmt.Errorf("read the problem's deliveries: %w", err)
	}
	deliveryTo := func(to string) store.Delivery {
		i := slices.IndexFunc(deliveries, func(d store.Delivery) bool { return string(d.Destination) == to })
		if i >= 0 {
			return deliveries[i]
		}
		return store.Delivery{}
	}
	if p.Route.Page.Service != "" {
		verdict, err := pageVerdict(ctx, q, p, deliveryTo("pagerduty"))
		if err != nil {
			return nil, err
		}
		others = append(others, Other{"PagerDuty", verdict})
	}
	workspace := s.cfg.Get().Workspace(p.Workspace)
	if workspace == nil {
		return others, nil
	}
	for _, hook := range workspace.Webhooks {
		verdict, err := webhookVerdict(ctx, q, p, store.NextWebhookEventParams{
			WebhookID: hook.ID(), ProblemID: p.ID, Topics: domain.Names(hook.Events),
			AfterID: deliveryTo("webhook:" + hook.ID()).Announced,
		})
		if err != nil {
			return nil, err
		}
		others = append(others, Other{"Webhook " + hook.Name, verdict})
	}
	return others, nil
}

func pageVerdict(ctx context.Context, q *store.Queries, p *store.Problem, row store.Delivery) (string, error) {
	if row.Admitted > 0 {
		return "No new page: it has an open one.", nil
	}
	history, err := publish.ReadPageHistory(ctx, q, p.ID)
	if err != nil {
		return "", err
	}
	decision, err := publish.Gate{Q: q, Now: time.Now(), Problem: p, DryRun: true}.PlanPage(ctx, &row, history)
	if !decision.Write {
		return decision.Reason, err
	}
	return unlessPreview(p, "It would page "+p.Route.Page.Service+"."), err
}

func webhookVerdict(
	ctx context.Context, q *store.Queries, p *store.Problem, next store.NextWebhookEventParams,
) (string, error) {
	const mostListed = 10
	var topics []string
	for len(topics) < mostListed {
		event, err := q.NextWebhookEvent(ctx, next)
		if store.IsNotFound(err) {
			break
		}
		if err != nil {
			return "", fmt.Errorf("find a webhook's next event: %w", err)
		}
		topics, next.AfterID = append(topics, string(event.Topic)), event.ID
	}
	if len(topics) == 0 {
		return "No event.", nil
	}
	return unlessPreview(p, "It would get "+strings.Join(topics, ", ")+"."), nil
}

func unlessPreview(p *store.Problem, verdict string) string {
	if p.Route.Preview {
		return "Only a preview: its route is set to preview."
	}
	return verdict
}
