package dedupe

import (
	"context"

	"earshot/internal/dedupe/match"
	"earshot/internal/store"
)

// Search finds the problems of a batch of submissions, one after another. What it supposes of one it knows for
// the next, before anything is stored.
type Search struct {
	index  *Index
	mirror *mirror
	scope  match.Scope
}

// Search begins with all that the caller can see in Postgres.
func (x *Index) Search(ctx context.Context, q *store.Queries, pool Pool) (*Search, error) {
	m, err := x.catchUp(ctx, q, pool.Origin)
	if err != nil {
		return nil, err
	}
	return &Search{index: x, mirror: m, scope: match.Scope{Workspace: pool.Workspace}}, nil
}

// Find looks for the problem that doc describes. It uses an embedding that was made lately, and makes none.
func (s *Search) Find(doc *match.Doc) Match {
	if found, ok := s.identical(doc); ok {
		return found
	}
	s.index.recall(doc)
	s.mirror.mu.RLock()
	defer s.mirror.mu.RUnlock()
	return s.mirror.corpus.Find(doc, s.scope)
}

func (s *Search) identical(doc *match.Doc) (Match, bool) {
	s.mirror.mu.RLock()
	defer s.mirror.mu.RUnlock()
	return s.mirror.corpus.Identical(doc, s.scope)
}

// Suppose has the rest of the search treat doc as an exemplar of a problem, which need not exist yet.
func (s *Search) Suppose(problemID string, doc *match.Doc) {
	s.mirror.mu.RLock()
	defer s.mirror.mu.RUnlock()
	s.scope.Pending = s.mirror.corpus.Suppose(problemID, doc, s.scope)
}
