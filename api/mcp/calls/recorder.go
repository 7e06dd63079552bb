// Package calls keeps the gateway's record of tool calls, and counts them against quotas.
package calls

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"earshot/internal/domain"
	"earshot/internal/metrics"
	"earshot/internal/store"
	"earshot/internal/store/notify"
)

const (
	flushInterval = 200 * time.Millisecond
	flushTimeout  = 5 * time.Second
	// maxUnwritten bounds memory while the database is away. The oldest calls go first.
	maxUnwritten = 20_000
)

// Call is one tool call. Its Agent and Tool are untrusted.
type Call struct {
	Workspace string    `json:"workspace"`
	Caller    string    `json:"caller"`
	Agent     string    `json:"agent"`
	At        time.Time `json:"at"`
	domain.GatewayRecord
	// TotalOnly has the call added to its hour's totals, with no row of its own.
	TotalOnly bool `json:"total_only,omitempty"`
}

// Recorder writes one process's calls in batches.
type Recorder struct {
	db    *store.DB
	hub   *notify.Hub
	id    string
	clean func(string) string
	// writing admits one flush at a time, so that failures which arrive together share a commit.
	writing chan struct{}

	mu        sync.Mutex
	unwritten []Call
	months    map[monthKey]*monthCount
}

// NewRecorder joins the processes that record calls. The function makes an untrusted name fit to store.
func NewRecorder(ctx context.Context, db *store.DB, hub *notify.Hub, clean func(string) string) (*Recorder, error) {
	r := &Recorder{
		db: db, hub: hub, id: rand.Text(), clean: clean,
		writing: make(chan struct{}, 1), months: map[monthKey]*monthCount{},
	}
	return r, r.checkIn(ctx)
}

// Add queues a call. It does no I/O.
func (r *Recorder) Add(call Call) {
	// What follows a colon is a wrapper's own choice of name, which must not multiply the series.
	deployment, _, _ := strings.Cut(call.Deployment, ":")
	metrics.Calls.WithLabelValues(deployment, string(call.Outcome)).Inc()
	metrics.CallSeconds.WithLabelValues(deployment).Observe(float64(call.LatencyMS) / 1000)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unwritten = newest(append(r.unwritten, call))
}

func newest(calls []Call) []Call { return calls[max(0, len(calls)-maxUnwritten):] }

// Flush commits every call added so far. What it cannot write stays queued.
func (r *Recorder) Flush(ctx context.Context) error {
	select {
	case r.writing <- struct{}{}:
		defer func() { <-r.writing }()
	case <-ctx.Done():
		return fmt.Errorf("wait to write calls: %w", ctx.Err())
	}
	r.mu.Lock()
	batch := r.unwritten
	r.unwritten = nil
	r.mu.Unlock()
	if err := r.write(ctx, batch); err != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.unwritten = newest(append(batch, r.unwritten...))
		return err
	}
	return nil
}

func (r *Recorder) write(ctx context.Context, batch []Call) error {
	if len(batch) == 0 {
		return nil
	}
	cleaned := map[string]string{}
	for i := range batch {
		for _, name := range []*string{&batch[i].Agent, &batch[i].Tool} {
			if _, ok := cleaned[*name]; !ok {
				cleaned[*name] = r.clean(*name)
			}
			*name = cleaned[*name]
		}
	}
	rows, err := json.Marshal(batch)
	if err != nil {
		return fmt.Errorf("encode calls: %w", err)
	}
	if err := r.db.InsertCalls(ctx, rows); err != nil {
		return fmt.Errorf("write %d calls: %w", len(batch), err)
	}
	return nil
}

// Run writes batches, and answers other processes' requests for them, until the context ends.
func (r *Recorder) Run(ctx context.Context) {
	asked, cancel := r.hub.Subscribe(topicAsk)
	defer cancel()
	flush, heartbeat := time.NewTicker(flushInterval), time.NewTicker(checkInInterval)
	defer flush.Stop()
	defer heartbeat.Stop()
	// Someone may have asked between NewRecorder and the subscription.
	step, failing := r.checkIn, false
	for {
		err := attempt(ctx, step)
		if err != nil && !failing {
			slog.Warn("the gateway's record is not being written; calls are held in memory", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-flush.C:
			step = r.save
		case <-asked:
			step = r.checkIn
		case <-heartbeat.C:
			step = r.checkIn
		}
	}
}

// Close writes the last calls. It comes after Run has returned and the last request has been answered.
func (r *Recorder) Close() {
	if err := attempt(context.Background(), r.leave); err != nil {
		slog.Warn("the last calls were not recorded", "error", err)
	}
}

// attempt lets a step finish during shutdown: a write that is cut off may or may not have committed.
func attempt(ctx context.Context, step func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
	defer cancel()
	return step(ctx)
}

func (r *Recorder) save(ctx context.Context) error {
	return errors.Join(r.Flush(ctx), r.saveMonths(ctx))
}
