package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"earshot/integrations/pagerduty/pagerdutytest"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
)

// checkPagesAndEvents compares each problem with what PagerDuty and the webhook have of it.
func (c *checker) checkPagesAndEvents(ctx context.Context) (found findings, err error) {
	if !c.site.paged {
		return nil, nil
	}
	recorded, err := c.site.recordedTopics(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the recorded events: %w", err)
	}
	for id, p := range c.problems {
		c.checkPages(&found, &p, recorded[id])
		c.checkEvents(&found, &p, recorded[id])
	}
	// Only the latest event of a problem may come again.
	latest, seen := map[string]string{}, map[string]bool{}
	for _, request := range c.site.hook.Requests() {
		id := request.Data.Problem.ID
		if seen[request.WebhookID] && latest[id] != request.WebhookID {
			found.add(pagedAndTold, "%s of %s came again after a later event", request.Type, id)
		}
		latest[id], seen[request.WebhookID] = request.WebhookID, true
	}
	if throttled := c.site.pager.Throttled(); throttled > 0 {
		found.add(withinLimits, "PagerDuty refused %d events for their rate", throttled)
	}
	return found, nil
}

func (c *checker) checkPages(found *findings, p *query.ProblemDetail, topics []domain.Topic) {
	states := c.site.pager.States(p.ID)
	open := count(states, func(state pagerdutytest.State) bool { return state != pagerdutytest.Resolved })
	reopenings := count(topics, func(topic domain.Topic) bool { return topic == domain.TopicRegressed })
	untouched := !slices.ContainsFunc(p.Timeline, func(e query.Entry) bool { return e.Actor != "" })
	switch {
	case len(states) > 1+reopenings:
		found.add(pagedAndTold, "%s paged %d times, and was reopened %d times", p.ID, len(states), reopenings)
	case open > 0 && (p.Status == domain.StatusResolved || !p.Critical):
		found.add(pagedAndTold, "%s has an open page, but is resolved or not critical", p.ID)
	// Observations add sources that call nothing critical, and never come without a report from the same source.
	case open == 0 && untouched && p.Critical && p.SourceCount >= domain.SeveralSources:
		found.add(pagedAndTold, "%s is critical for %d sources, and has no open page", p.ID, p.SourceCount)
	}
}

func (c *checker) checkEvents(found *findings, p *query.ProblemDetail, recorded []domain.Topic) {
	got, closed := c.site.hook.Topics(p.ID), false
	for _, topic := range got {
		closed = topic == domain.TopicResolved || closed && topic != domain.TopicRegressed
	}
	switch {
	case !slices.Equal(got, recorded) || len(got) == 0 || got[0] != domain.TopicOpened:
		found.add(pagedAndTold, "the webhook got %v of %s, whose events are %v", got, p.ID, recorded)
	case closed != (p.Status == domain.StatusResolved):
		found.add(pagedAndTold, "%s is %s, but the webhook got %v", p.ID, p.Status, got)
	}
}

// recordedTopics reads Postgres, since the operator API gives only the end of a long timeline.
func (s *site) recordedTopics(ctx context.Context) (map[string][]domain.Topic, error) {
	topics := map[string][]domain.Topic{}
	return topics, s.withDatabase(ctx, "", func(conn *pgx.Conn) error {
		var id, topic string
		rows, _ := conn.Query(ctx, "SELECT problem_id, topic FROM events WHERE topic <> '' ORDER BY id")
		_, err := pgx.ForEachRow(rows, []any{&id, &topic}, func() error {
			topics[id] = append(topics[id], domain.Topic(topic))
			return nil
		})
		return err
	})
}
