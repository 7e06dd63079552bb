// Package intake accepts what agents send, by any way in: it checks, redacts, counts and stores it, and reads receipts.
package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/store"
	"earshot/internal/store/coalesce"
	"earshot/internal/store/notify"
	"earshot/internal/wait"
)

// StoreTimeout is how long Postgres is given before an agent is told to come back.
const StoreTimeout = 4 * time.Second

const (
	// pruneAfter is how long idempotency keys and idle budgets are kept.
	pruneAfter    = 24 * time.Hour
	pruneInterval = 10 * time.Minute
	pruneBatch    = 2000
)

// Refusals, beside *RateLimitError and *protocol.ValidationError. The text of each may be shown to the agent.
var (
	ErrNotFound      = errors.New("nothing has this id; it may be older than the retention period")
	ErrConflict      = errors.New("this idempotency key was already used with another body")
	ErrTokenRequired = errors.New("this workspace accepts submissions only with one of its agent tokens")
	ErrUnavailable   = errors.New("the service is overloaded or cannot reach its database; try again shortly")
)

// RateLimitError says that a source has spent its budget.
type RateLimitError struct {
	Limit int
	// Storage is set when the limit is of megabytes a day, not of submissions an hour.
	Storage    bool
	RetryAfter time.Duration
}

func (e *RateLimitError) Error() string {
	if e.Storage {
		return fmt.Sprintf("this source is storing more than its %d MB a day allow; try again in %s. "+
			"A short report with no evidence is accepted sooner", e.Limit, e.RetryAfter.Round(time.Second))
	}
	return fmt.Sprintf("the limit of %d an hour is reached; try again in %s", e.Limit, e.RetryAfter.Round(time.Second))
}

// Service is the one way into the database for agents.
type Service struct {
	db  *store.DB
	cfg *config.Live
	hub *notify.Hub

	writes coalesce.Queue[*entry, outcome[Accepted]]
	// gatewayWrites keeps the gateway's own observations from going ahead of any report.
	gatewayWrites coalesce.Queue[*entry, outcome[Accepted]]
	reads         coalesce.Queue[string, outcome[domain.Receipt]]
	listings      coalesce.Queue[string, outcome[[]store.ListPublicProblemsRow]]
	senders       *senders
	waiting       *senders

	waiters  atomic.Int32
	stopping chan struct{}
	warnings rate.Sometimes
}

// New returns a service that is ready for use.
func New(db *store.DB, cfg *config.Live, hub *notify.Hub) *Service {
	s := &Service{db: db, cfg: cfg, hub: hub, stopping: make(chan struct{}), warnings: rate.Sometimes{Interval: time.Second}}
	s.writes.Run, s.writes.Timeout = s.store, StoreTimeout
	s.gatewayWrites.Run, s.gatewayWrites.Timeout = s.store, StoreTimeout
	s.senders, s.waiting = newSenders(maxUnderWay), newSenders(maxWaitersOfASource)
	s.reads.Run, s.reads.Timeout = s.readReceipts, StoreTimeout
	s.listings.Run, s.listings.Timeout = s.readPublicProblems, StoreTimeout
	return s
}

// Run deletes lapsed budgets and idempotency keys until the context ends, and then releases everyone who
// waits for a receipt. Submissions under way still complete.
func (s *Service) Run(ctx context.Context) {
	defer close(s.stopping)
	for {
		if err := s.prune(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("cannot delete lapsed budgets and idempotency keys", "error", err)
		}
		if wait.For(ctx, pruneInterval) != nil {
			return
		}
	}
}

func (s *Service) prune(ctx context.Context) error {
	for {
		deleted, err := s.db.PruneIntake(ctx, time.Now().Add(-pruneAfter), pruneBatch)
		if err != nil || deleted < pruneBatch {
			return err
		}
	}
}

// outcome is what one request of a batch gets.
type outcome[Out any] struct {
	value Out
	err   error
}

// awaitBatch puts a request of the given size into a queue, and waits for its outcome.
func awaitBatch[In, Out any](ctx context.Context, s *Service, queue *coalesce.Queue[In, outcome[Out]], request In, bytes int) (Out, error) {
	got, err := queue.Do(ctx, request, bytes)
	if err != nil {
		return got.value, cmp.Or(ctx.Err(), s.unavailable(err))
	}
	return got.value, got.err
}

// unavailable logs a failure of the database, whose text is not for agents, and returns what they are told.
func (s *Service) unavailable(err error) error {
	if !errors.Is(err, context.Canceled) {
		s.warnings.Do(func() { slog.Warn("intake cannot use the database", "error", err) })
	}
	return ErrUnavailable
}
