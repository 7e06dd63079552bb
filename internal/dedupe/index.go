// Package dedupe finds the problem that a submission belongs to.
//
// Postgres holds each problem's exemplars, and every decision is made on what it returns. Memory only says
// which exemplars are worth fetching, so a rollback, a merge or a deletion there cannot cause a wrong answer.
package dedupe

import (
	"context"
	"sync"

	"earshot/internal/dedupe/match"
	"earshot/internal/store"
)

// Pool names the problems that a submission may join.
type Pool struct {
	// Origin is the workspace that the submission was meant for, and Workspace the one that handles it.
	Origin, Workspace string
}

// Match is where a submission belongs.
type Match = match.Verdict

// Index finds and remembers problems. It is safe for concurrent use, and any number may share a database.
type Index struct {
	mu      sync.Mutex
	origins map[string]*memory
}

// New returns an index. It reads a workspace's exemplars when first asked about it.
func New() *Index { return &Index{origins: map[string]*memory{}} }

// Find looks for the problem that doc describes.
func (x *Index) Find(ctx context.Context, q *store.Queries, pool Pool, doc *match.Doc) (Match, error) {
	search, err := x.Search(ctx, q, pool, []*match.Doc{doc})
	if err != nil {
		return Match{}, err
	}
	found, err := search.Find(ctx, doc)
	found.Novel = found.ProblemID != "" && search.lessonFor(found.ProblemID, "", doc) != nil
	return found, err
}
