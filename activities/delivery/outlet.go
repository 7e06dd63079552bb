package delivery

import (
	"context"
	"time"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/publish"
	"earshot/internal/store"
)

// outlet is what differs between Slack and GitHub. Its calls fail with a *domain.Failure.
type outlet interface {
	name() string
	connected() bool
	lane(target string, a action) string
	interval(config.Publishing, action) time.Duration
	editInterval(config.Publishing) time.Duration
	render(content) any

	create(ctx context.Context, row *store.Delivery, s *step) (place, error)
	// find lists the messages or issues that carry the marker, oldest first.
	find(ctx context.Context, row *store.Delivery, marker string, since time.Time) ([]place, error)
	edit(ctx context.Context, row *store.Delivery, s *step) (place, error)
	notify(ctx context.Context, row *store.Delivery, n domain.Notice) error
	notified(ctx context.Context, row *store.Delivery, marker string, since time.Time) (bool, error)
	drop(ctx context.Context, row *store.Delivery, twin place) error
}

// place is where a message or issue is.
type place struct {
	target, ref, url string
	closed           bool
	// changedAt is set when the write closed or reopened an issue.
	changedAt *time.Time
}

// routed starts a want with where the route sends this destination.
func (r *review) routed(row *store.Delivery, route domain.Route, workspace string) want {
	w := want{target: route.Channel, workspace: workspace, state: domain.DeliveryNone}
	if row.Destination == domain.GitHub {
		w.target = route.Repo
	}
	w.preview = route.Preview || currentTarget(row, &w) == "" || !r.outlets[row.Destination].connected()
	return w
}

// currentTarget is where the next write would go: once sent, a message or issue stays where it is.
func currentTarget(row *store.Delivery, w *want) string {
	if row.Ref != "" || row.Intent != nil {
		return row.Target
	}
	return w.target
}

func (c content) marker() string {
	if c.card != nil {
		return c.card.Marker
	}
	return c.bulletin.Marker
}

// gist is the content without what changes all the time.
func (c content) gist() content {
	if c.card != nil {
		card := publish.Gist(*c.card)
		return content{card: &card}
	}
	bulletin := *c.bulletin
	bulletin.Sections = nil
	return content{bulletin: &bulletin}
}
