package dedupe

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"earshot/internal/dedupe/match"
	"earshot/internal/store"
)

const (
	pageSize = 2000
	// memoryLifetime is how long entries for deleted exemplars can linger.
	memoryLifetime = 6 * time.Hour
)

// memory is one process's corpus of one origin's exemplars.
type memory struct {
	origin string
	born   time.Time

	// loading guards the first read, which resumes where it stopped if its caller ran out of time.
	loading  sync.Mutex
	loadedTo int64

	mu     sync.RWMutex
	corpus *match.Corpus
	// pinned holds the families in which an operator has put an exemplar.
	pinned map[int64]bool
	loaded bool
	seen   snapshot
}

// snapshot says which transactions' exemplars are in the corpus: those before next, except the open ones.
type snapshot struct {
	next int64
	open []int64
}

// memoryOf returns an origin's memory, starting afresh if it is old or is the one to discard.
func (x *Index) memoryOf(origin string, discard *memory) *memory {
	x.mu.Lock()
	defer x.mu.Unlock()
	mem := x.origins[origin]
	if mem == discard || mem == nil || time.Since(mem.born) > memoryLifetime {
		mem = &memory{origin: origin, born: time.Now(), corpus: match.NewCorpus(), pinned: map[int64]bool{}}
		x.origins[origin] = mem
	}
	return mem
}

// since reads the exemplars that a snapshot could not see. On the same trip it finds, for each doc, the
// problem that holds its fingerprint, or "".
func since(ctx context.Context, q *store.Queries, seen snapshot, pool Pool, docs []*match.Doc) (store.CatchUpExemplarsRow, error) {
	params := store.CatchUpExemplarsParams{
		Origin: pool.Origin, Workspace: pool.Workspace, Version: match.Version, Most: pageSize, NextWriter: seen.next, OpenWriters: seen.open,
	}
	for _, doc := range docs {
		params.Fingerprints = append(params.Fingerprints, doc.Fingerprint)
		params.Vague = append(params.Vague, doc.Vague)
	}
	row, err := q.CatchUpExemplars(ctx, params)
	if err != nil {
		return row, fmt.Errorf("read new exemplars: %w", err)
	}
	return row, nil
}

// catchUp brings memory level with all that the caller can see in Postgres.
func (x *Index) catchUp(ctx context.Context, q *store.Queries, pool Pool, docs []*match.Doc) (*memory, *store.CatchUpExemplarsRow, error) {
	mem, refreshed := x.memoryOf(pool.Origin, nil), false
	for discarded := false; ; {
		seen, err := mem.ready(ctx, q)
		if err != nil {
			return nil, nil, err
		}
		row, err := since(ctx, q, seen, pool, docs)
		switch {
		case err != nil:
			return nil, nil, err
		case !discarded && (len(row.Families) == pageSize || row.NextWriter < seen.next):
			// It is far behind, or the database has been restored.
			mem, discarded = x.memoryOf(pool.Origin, mem), true
		case !refreshed && row.OldestVersion < match.Version:
			if err := refresh(ctx, q, pool.Origin, docs[0].Operation.String()); err != nil {
				return nil, nil, err
			}
			refreshed = true
		default:
			mem.add(row.Families, row.Profiles, row.Pinned)
			mem.advance(snapshot{row.NextWriter, row.OpenWriters})
			return mem, &row, nil
		}
	}
}

// ready reads the origin's exemplars if that is still to do, and returns what has been seen.
func (m *memory) ready(ctx context.Context, q *store.Queries) (snapshot, error) {
	if seen, loaded := m.state(); loaded {
		return seen, nil
	}
	// Those who wait may hold every connection, so the reader must have its own before it makes them wait.
	if pool, ok := q.Conn().(*pgxpool.Pool); ok {
		conn, err := pool.Acquire(ctx)
		if err != nil {
			return snapshot{}, fmt.Errorf("connect to read the exemplars: %w", err)
		}
		defer conn.Release()
		q = store.New(conn)
	}
	m.loading.Lock()
	defer m.loading.Unlock()
	if err := m.load(ctx, q); err != nil {
		return snapshot{}, fmt.Errorf("read the exemplars: %w", err)
	}
	seen, _ := m.state()
	return seen, nil
}

func (m *memory) load(ctx context.Context, q *store.Queries) error {
	seen, loaded := m.state()
	if seen.next == 0 {
		// The snapshot comes first, so what is written during the read is caught up with afterwards.
		row, err := q.CatchUpExemplars(ctx, store.CatchUpExemplarsParams{Origin: m.origin, NextWriter: math.MaxInt64})
		if err != nil {
			return err
		}
		m.advance(snapshot{row.NextWriter, row.OpenWriters})
	}
	for !loaded {
		rows, err := q.PageExemplars(ctx, m.origin, m.loadedTo, pageSize)
		if err != nil {
			return err
		}
		families, profiles := make([]int64, len(rows)), make([][]byte, len(rows))
		var pinned []int64
		for i, row := range rows {
			families[i], profiles[i], m.loadedTo = row.Family, row.Profile, row.ID
			if row.Pinned {
				pinned = append(pinned, row.Family)
			}
		}
		m.add(families, profiles, pinned)
		loaded = len(rows) < pageSize
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.loaded = true
	return nil
}

func (m *memory) state() (seen snapshot, loaded bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.seen, m.loaded
}

// advance may race with another caller's. Either snapshot is true, and the older only costs a second read.
func (m *memory) advance(seen snapshot) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if seen.next >= m.seen.next {
		m.seen = seen
	}
}

func (m *memory) add(families []int64, profiles [][]byte, pinned []int64) {
	for _, family := range pinned {
		m.mu.Lock()
		m.pinned[family] = true
		m.mu.Unlock()
	}
	for i, data := range profiles {
		// A forgotten exemplar has no profile.
		if profile, err := match.Decode(data); err == nil {
			m.post(families[i], profile)
		}
	}
}

func (m *memory) post(family int64, profile *match.Profile) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.corpus.Add(family, profile)
}

func (m *memory) candidates(doc *match.Doc, limit int) []match.Candidate {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.corpus.Candidates(doc, limit)
}

// leaders are the candidates that share nearly as much as the best, and any that an operator has pinned.
func (m *memory) leaders(candidates []match.Candidate) []match.Candidate {
	const leadingShare = 0.6
	m.mu.RLock()
	defer m.mu.RUnlock()
	return slices.DeleteFunc(slices.Clone(candidates), func(c match.Candidate) bool { return c.Share < leadingShare && !m.pinned[c.Family] })
}

func (m *memory) judge(doc *match.Doc, families []match.Family) Match {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.corpus.Judge(doc, families)
}
