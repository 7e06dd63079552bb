package dedupe

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/semaphore"

	"earshot/internal/dedupe/match"
	"earshot/internal/domain"
	"earshot/internal/store"
)

const (
	pageSize = 2000
	// maxIdle is well within the day for which Postgres remembers a deleted exemplar.
	maxIdle = 12 * time.Hour
	// loadTimeout bounds a read of all of an origin's exemplars.
	loadTimeout = 5 * time.Minute
)

// mirror is one process's copy of one origin's committed exemplars.
type mirror struct {
	origin string
	// updating lets one caller at a time apply changes, so that an older row never replaces a newer one.
	updating *semaphore.Weighted

	mu     sync.RWMutex
	corpus *match.Corpus
	seen   snapshot
}

// snapshot says which transactions' changes a mirror has: those before next, except the open ones.
// It is zero until the first read.
type snapshot struct {
	next int64
	open []int64
	at   time.Time
	// recoveredAt is when Postgres last came back from a crash, after which it may use transaction numbers again.
	recoveredAt time.Time
}

// changes is what a mirror lacks.
type changes struct {
	store.ChangedExemplarsRow
	since snapshot
}

// isOutdated reports whether the database has been restored or has crashed, or has forgotten what was deleted.
func (c changes) isOutdated() bool {
	return c.NextWriter < c.since.next || !c.RecoveredAt.Equal(c.since.recoveredAt) || time.Since(c.since.at) > maxIdle
}

func (x *Index) newMirror(origin string) *mirror {
	return &mirror{origin: origin, updating: semaphore.NewWeighted(1), corpus: match.NewCorpus(x.weights)}
}

// mirrorOf returns an origin's mirror, starting afresh if it is the one to discard.
func (x *Index) mirrorOf(origin string, discard *mirror) *mirror {
	x.mu.Lock()
	defer x.mu.Unlock()
	if m := x.origins[origin]; m == nil || m == discard {
		x.origins[origin] = x.newMirror(origin)
	}
	return x.origins[origin]
}

// catchUp returns a mirror that is level with all that the caller can see in Postgres.
func (x *Index) catchUp(ctx context.Context, q *store.Queries, origin string) (*mirror, error) {
	pool, outsideTx := q.Conn().(*pgxpool.Pool)
	m := x.mirrorOf(origin, nil)
	c, err := m.changes(ctx, q)
	if err == nil && outsideTx && c.OldestVersion < match.Version {
		if err = refresh(ctx, q, origin); err == nil {
			c, err = m.changes(ctx, q)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case c.Uncommitted:
		// The caller's own changes may yet be rolled back, so nobody else may see them.
		m = x.newMirror(origin)
	case c.since.next == 0:
	case c.isOutdated():
		m = x.mirrorOf(origin, m)
	case len(c.Ids) == 0:
		m.advance(c)
		return m, nil
	}
	// Those who wait may hold every connection, so the caller must have its own before it makes them wait.
	if outsideTx {
		conn, err := pool.Acquire(ctx)
		if err != nil {
			return nil, fmt.Errorf("connect to read the exemplars: %w", err)
		}
		defer conn.Release()
		q = store.New(conn)
	}
	return m, m.update(ctx, q)
}

func (m *mirror) changes(ctx context.Context, q *store.Queries) (c changes, err error) {
	m.mu.RLock()
	c.since = m.seen
	m.mu.RUnlock()
	params := store.ChangedExemplarsParams{
		Origin: m.origin, Version: match.Version, NextWriter: c.since.next, OpenWriters: c.since.open,
	}
	if c.since.next == 0 {
		params.NextWriter = math.MaxInt64
	}
	if c.ChangedExemplarsRow, err = q.ChangedExemplars(ctx, params); err != nil {
		return c, fmt.Errorf("look for changed exemplars: %w", err)
	}
	return c, nil
}

func (m *mirror) update(ctx context.Context, q *store.Queries) error {
	if err := m.updating.Acquire(ctx, 1); err != nil {
		return err
	}
	defer m.updating.Release(1)
	// A first read can take longer than its caller has, and the next caller should not have to begin again.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), loadTimeout)
	defer cancel()
	c, err := m.changes(ctx, q)
	if err != nil {
		return err
	}
	if c.since.next == 0 {
		// The snapshot came first, so what is written during the read is caught up with afterwards.
		if c.Ids, err = q.ListExemplarIDs(ctx, m.origin); err != nil {
			return fmt.Errorf("list the exemplars: %w", err)
		}
	}
	var live []*match.Exemplar
	for ids := range slices.Chunk(c.Ids, pageSize) {
		if live, err = m.read(ctx, q, ids, live); err != nil {
			return err
		}
	}
	m.apply(c.Ids, live)
	m.advance(c)
	return nil
}

// read appends those of some exemplars that still attract submissions.
func (m *mirror) read(ctx context.Context, q *store.Queries, ids []int64, live []*match.Exemplar) ([]*match.Exemplar, error) {
	rows, err := q.ListLiveExemplars(ctx, m.origin, ids)
	if err != nil {
		return nil, fmt.Errorf("read the exemplars: %w", err)
	}
	for _, row := range rows {
		profile, err := match.Decode(row.Operation, row.Profile)
		if err != nil {
			return nil, fmt.Errorf("read an exemplar of %s: %w", row.ProblemID, err)
		}
		e := match.Exemplar{
			ID: row.ID, Family: row.Family, ProblemID: row.ProblemID, Fingerprint: row.Fingerprint, Profile: profile,
			Pinned: row.Pinned, Closed: row.Closed, Observation: domain.IsID(domain.ObservationPrefix, row.SubmissionID),
		}
		if !row.HandedOver {
			e.Workspace = row.Workspace
		}
		live = append(live, m.corpus.Prepare(e, row.Embedding))
	}
	return live, nil
}

func (m *mirror) apply(changed []int64, live []*match.Exemplar) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, id := range changed {
		m.corpus.Remove(id)
	}
	for _, e := range live {
		m.corpus.Put(e)
	}
}

// advance may race with another caller's. Either snapshot is true, and the older only costs a second read.
func (m *mirror) advance(c changes) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if c.NextWriter >= m.seen.next {
		// Only a first read may accept a crash, since any other may have missed changes.
		recoveredAt := cmp.Or(m.seen.recoveredAt, c.RecoveredAt)
		m.seen = snapshot{next: c.NextWriter, open: c.OpenWriters, at: time.Now(), recoveredAt: recoveredAt}
	}
}
