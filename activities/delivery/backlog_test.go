package delivery_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/activities/delivery"
	"earshot/activities/delivery/deliverytest"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/operator/command/commandtest"
	"earshot/internal/route"
)

const boardInterval = 100 * time.Millisecond

var resources = []string{
	"orders", "invoices", "refunds", "coupons", "webhooks", "parcels", "ledgers", "tickets",
	"domains", "avatars", "budgets", "devices", "folders", "licences", "meetings", "surveys",
}

// board is a destination that shows how many reports a problem has, and counts how often it is rendered.
type board struct{ renders, posts atomic.Int64 }

func (*board) Describe() delivery.Description {
	return delivery.Description{
		Name: "board", Title: "Board", Connected: true,
		Activities:   map[delivery.Action]string{delivery.Create: "Post", delivery.Edit: "Edit"},
		EditInterval: func(config.Publishing) time.Duration { return 0 },
		RateLimit: func(config.Publishing, delivery.Action, string) delivery.RateLimit {
			return delivery.RateLimit{Name: "board", Interval: boardInterval}
		},
	}
}

func (*board) Targets(*delivery.Subject) map[string]string { return map[string]string{"": "wall"} }

func (b *board) Want(_ context.Context, v *delivery.View) (want delivery.Want, err error) {
	b.renders.Add(1)
	want.Write, want.Uncapped, want.Content = true, true, v.Problem.ReportCount
	return want, nil
}

func (b *board) Send(ctx context.Context, call *delivery.Call) (delivery.Post, error) {
	b.posts.Add(1)
	return b.Edit(ctx, call)
}

func (*board) Edit(_ context.Context, call *delivery.Call) (delivery.Post, error) {
	return delivery.Post{Target: call.Row.Target, Ref: call.Row.SubjectID}, nil
}

func newBoard(t *testing.T) (*board, *commandtest.Installation, *delivery.Publisher) {
	t.Parallel()
	b, site := &board{}, commandtest.New(t)
	return b, site, delivery.New(site.DB, site.Config, route.New(site.Config), b)
}

// planEach files a report about each resource, and returns the write that its problem then needs.
func planEach(t *testing.T, site *commandtest.Installation, publisher *delivery.Publisher) (writes []domain.Write) {
	for _, resource := range resources {
		_, id := site.File(commandtest.Bug(resource))
		plan, err := publisher.Plan(t.Context(), id)
		require.NoError(t, err)
		require.NotNil(t, plan.Deliveries[0].Write)
		writes = append(writes, *plan.Deliveries[0].Write)
	}
	return writes
}

func TestWaitingWritesAreNotRenderedForEachOneAhead(t *testing.T) {
	b, site, publisher := newBoard(t)
	writes := planEach(t, site, publisher)
	b.renders.Store(0)
	var delivering sync.WaitGroup
	var activities atomic.Int64
	for _, write := range writes {
		delivering.Go(func() {
			for outcome := ""; outcome != "no longer needed"; {
				written, err := publisher.Deliver(t.Context(), write)
				if !assert.NoError(t, err) {
					return
				}
				activities.Add(1)
				outcome = written.Outcome
			}
		})
	}
	delivering.Wait()
	assert.EqualValues(t, len(writes), b.posts.Load())
	// Each activity looks once, and a write looks again at the front of the line, where a newcomer may beat it.
	assert.LessOrEqual(t, b.renders.Load(), 2*activities.Load()+int64(len(writes)))
}

func TestABacklogOfCountsLeavesRoomForNewerWrites(t *testing.T) {
	_, site, publisher := newBoard(t)
	for _, post := range planEach(t, site, publisher) {
		deliverytest.Step(t.Context(), t, site.DB, publisher, post.SubjectID)
	}
	began := time.Now()
	var latest time.Time
	for _, edit := range planEach(t, site, publisher) {
		require.Equal(t, "Edit", edit.Activity)
		latest = domain.Later(latest, edit.NotBefore)
	}
	assert.Greater(t, latest.Sub(began), boardInterval*time.Duration(len(resources)))
}
