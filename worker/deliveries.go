package worker

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"earshot/activities/delivery"
	"earshot/internal/domain"
	"earshot/internal/store"
	"earshot/workflows"
)

const (
	reviewsPerClaim = 32
	reviewsAtOnce   = 4
	reviewLease     = 15 * time.Second
	// turnLease is how long a lane waits for the workflow that it was offered to.
	turnLease = 10 * time.Second
)

// reviewDeliveries looks at the problems and bulletins that have changed. Most need no write, and so no workflow.
func (w *Worker) reviewDeliveries(ctx context.Context) (time.Duration, error) {
	subjects, err := w.db.ClaimDueDeliveries(ctx, reviewLease, reviewsPerClaim)
	if err != nil {
		return 0, fmt.Errorf("claim deliveries: %w", err)
	}
	wait := poll
	if len(subjects) == reviewsPerClaim {
		wait = 0
	}
	slices.Sort(subjects)
	var reviews errgroup.Group
	reviews.SetLimit(reviewsAtOnce)
	for _, id := range slices.Compact(subjects) {
		reviews.Go(func() (err error) {
			// Outside an activity, nothing else keeps one bad problem from ending the process.
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("review %s: %v", id, cause)
				}
			}()
			return w.steps.Publisher.Review(ctx, id)
		})
	}
	return wait, reviews.Wait()
}

// offerLanes gives each free lane to the workflow whose write is next in it.
func (w *Worker) offerLanes(ctx context.Context) (time.Duration, error) {
	// Asked first: a lane that came free between the two queries would be missed by both.
	seconds, err := w.db.SecondsToNextLane(ctx)
	if err != nil {
		return 0, fmt.Errorf("read lanes: %w", err)
	}
	next := time.Now().Add(min(time.Duration(seconds*float64(time.Second)), poll))
	offers, err := w.db.OfferLanes(ctx, turnLease, delivery.UrgencySpare)
	if err != nil {
		return 0, fmt.Errorf("offer lanes: %w", err)
	}
	var turns errgroup.Group
	for _, offer := range offers {
		turns.Go(func() error { return w.offer(ctx, offer) })
	}
	err = turns.Wait()
	return time.Until(next), err
}

func (w *Worker) offer(ctx context.Context, offer store.OfferLanesRow) error {
	turn := workflows.Turn{SubjectID: offer.SubjectID, To: offer.Destination}
	id, definition := workflows.ProblemID(offer.SubjectID), workflows.Problem
	if strings.HasPrefix(offer.SubjectID, domain.BulletinPrefix) {
		id, definition = workflows.DigestID(offer.BulletinChannel), workflows.Digest
	}
	// Only a plain start can be eager, and the workflow is usually not running.
	running, err := w.start(ctx, target{id: id, definition: definition, input: []any{workflows.PublishInput{Turns: []workflows.Turn{turn}}}})
	if running {
		return w.signal(ctx, target{id: id, definition: definition, input: []any{workflows.PublishInput{}}}, workflows.SignalLookAgain, turn)
	}
	return err
}
