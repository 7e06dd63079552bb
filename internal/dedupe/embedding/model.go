// Package embedding runs the local model, which turns a text into numbers that lie close to those of texts with the
// same meaning. It needs no C library and no other program.
package embedding

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"earshot/internal/wait"
)

// State says whether the model can be used.
type State string

// The states of a model.
const (
	Ready   State = "ready"
	Loading State = "loading"
	Missing State = "missing"
)

const (
	cacheSize = 4096
	// maxWorkers bounds the memory that texts in progress take.
	maxWorkers = 4
	// A folder is looked at again soon, and the hub seldom.
	folderRetry     = 2 * time.Second
	hubRetry        = time.Minute
	downloadTimeout = time.Hour
)

// ErrNotReady means that the model is loading or missing.
var ErrNotReady = errors.New("the local model is not ready")

// Status is a state and, unless that is Ready, its cause.
type Status struct {
	State  State
	Detail string
}

// Model embeds texts. It is safe for concurrent use. A nil one is missing.
type Model struct {
	dir     string
	status  atomic.Pointer[Status]
	changed chan struct{}
	encoder atomic.Pointer[encoder]
	cache   *lru.Cache[[sha256.Size]byte, []byte]
	// Urgent texts have a queue of their own, so that no backlog is ahead of them.
	ordinary, urgent *fairQueue
}

// New returns a model that is yet to be loaded: from the folder if one is given, and otherwise from its hub.
func New(dir string) *Model {
	workers := min(runtime.GOMAXPROCS(0), maxWorkers)
	m := &Model{dir: dir, changed: make(chan struct{}, 1), ordinary: newFairQueue(workers), urgent: newFairQueue(1)}
	m.cache, _ = lru.New[[sha256.Size]byte, []byte](cacheSize) // It fails only for a size below 1.
	m.status.Store(&Status{State: Loading})
	return m
}

// Status says whether the model can be used.
func (m *Model) Status() Status {
	if m == nil {
		return Status{State: Missing}
	}
	return *m.status.Load()
}

// Changed tells one listener when the status has changed.
func (m *Model) Changed() <-chan struct{} { return m.changed }

func (m *Model) set(status Status) {
	if *m.status.Swap(&status) == status {
		return
	}
	select {
	case m.changed <- struct{}{}:
	default:
	}
}

// Run tries to load the model until it has, or ctx ends.
func (m *Model) Run(ctx context.Context) {
	retry := folderRetry
	if m.dir == "" {
		retry = hubRetry
	}
	for warned := false; ctx.Err() == nil; warned = true {
		err := m.Load(ctx)
		if err == nil {
			slog.Info("the local model is ready", "model", Name)
			return
		}
		if !warned && ctx.Err() == nil {
			slog.Warn("the local model is missing, so duplicates are found by words alone", "error", err)
		}
		_ = wait.For(ctx, retry) // The loop ends with the context.
	}
}

// Load makes one attempt.
func (m *Model) Load(ctx context.Context) error {
	e, err := m.open(ctx)
	if err != nil {
		m.set(Status{State: Missing, Detail: err.Error()})
		return err
	}
	m.encoder.Store(e)
	m.set(Status{State: Ready})
	return nil
}

func (m *Model) open(ctx context.Context) (*encoder, error) {
	if m.dir != "" {
		if err := Verify(m.dir); err != nil {
			return nil, err
		}
		return newEncoder(m.dir)
	}
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	err := Fetch(ctx, CacheDir(), func(name string, done, size int64) {
		percent := 100 * done / size
		m.set(Status{State: Loading, Detail: fmt.Sprintf("downloading %s, %d%%", name, percent)})
		slog.Info("downloading the local model", "file", name, "percent", percent)
	})
	if err != nil {
		return nil, err
	}
	return newEncoder(CacheDir())
}

// Request is a text to embed.
type Request struct {
	Text string
	// Source is who sent it. Sources take turns.
	Source string
	Urgent bool
}

// Embed returns a text's embedding, which the caller must not change. It waits its turn for as long as ctx allows.
func (m *Model) Embed(ctx context.Context, r Request) ([]byte, error) {
	if m.Status().State != Ready {
		return nil, ErrNotReady
	}
	if embedding := m.Cached(r.Text); embedding != nil {
		return embedding, nil
	}
	queue := m.ordinary
	if r.Urgent {
		queue = m.urgent
	}
	leave, err := queue.enter(ctx, r.Source)
	if err != nil {
		return nil, err
	}
	defer leave()
	if embedding := m.Cached(r.Text); embedding != nil {
		return embedding, nil
	}
	embedding, err := m.encoder.Load().encode(r.Text)
	if err != nil {
		return nil, fmt.Errorf("run the local model: %w", err)
	}
	m.cache.Add(sha256.Sum256([]byte(r.Text)), embedding)
	return embedding, nil
}

// Cached returns the embedding of a text that was embedded lately, or nil. It never waits.
func (m *Model) Cached(text string) []byte {
	if m == nil {
		return nil
	}
	embedding, _ := m.cache.Get(sha256.Sum256([]byte(text)))
	return embedding
}
