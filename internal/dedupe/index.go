// Package dedupe finds the problem that a submission belongs to.
//
// Postgres holds each problem's exemplars. A process keeps an exact copy of them, which it brings up to date before
// every search, so the same stored state gives the same verdict on any worker.
package dedupe

import (
	"context"
	"sync"

	"earshot/internal/dedupe/embedding"
	"earshot/internal/dedupe/match"
	"earshot/internal/domain"
	"earshot/internal/store"
)

// Pool names the problems that a submission may join.
type Pool struct {
	// Origin is the workspace that the submission was meant for, and Workspace the one that handles it.
	Origin, Workspace string
}

// Match is where a submission belongs.
type Match = domain.Match

// Index finds and remembers problems. It is safe for concurrent use, and any number may share a database.
type Index struct {
	model   *embedding.Model
	weights *match.Weights

	mu      sync.Mutex
	origins map[string]*mirror
}

// New returns an index. It reads a workspace's exemplars when first asked about it.
// With a nil model it compares words alone.
func New(model *embedding.Model, weights *match.Weights) *Index {
	return &Index{model: model, weights: weights, origins: map[string]*mirror{}}
}

// Find looks for the problem that doc describes. It does not run the local model.
func (x *Index) Find(ctx context.Context, q *store.Queries, pool Pool, doc *match.Doc) (Match, error) {
	search, err := x.Search(ctx, q, pool)
	if err != nil {
		return Match{}, err
	}
	return search.Find(doc), nil
}
