// Package grouping finds the problem that a submission belongs to.
//
// Postgres holds each problem's exemplars, and every decision is made on what it returns. Memory only says
// which exemplars are worth fetching, so a rollback, a merge or a deletion there cannot cause a wrong answer.
package grouping

import (
	"context"
	"fmt"
	"sync"

	"earshot/internal/domain"
	"earshot/internal/match"
	"earshot/internal/store"
)

const (
	// shortlist is how many families are compared with a submission.
	shortlist = 16
	// longlist replaces it when most of those turn out to be gone, rejected or another pool's.
	longlist = 256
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
	matches, err := x.FindAll(ctx, q, pool, []*match.Doc{doc})
	if err != nil {
		return Match{}, err
	}
	return matches[0], nil
}

// FindAll is Find for one or more submissions, in the same two round trips. They are not compared with each other.
func (x *Index) FindAll(ctx context.Context, q *store.Queries, pool Pool, docs []*match.Doc) ([]Match, error) {
	mem, identical, err := x.catchUp(ctx, q, pool, docs)
	if err != nil {
		return nil, err
	}
	matches := make([]Match, len(docs))
	var pending []int
	for i, id := range identical {
		if id == "" {
			pending = append(pending, i)
			continue
		}
		matches[i] = Match{
			ProblemID: id, Similar: []domain.Similar{{ProblemID: id, Score: 1}},
			Reason: "Same operation, status and wording, apart from ids and numbers.",
		}
	}
	for _, limit := range []int{shortlist, longlist} {
		s := search{mem: mem, limit: limit, docs: docs, matches: matches}
		if pending, err = s.run(ctx, q, pool, pending); err != nil {
			return nil, err
		}
	}
	return matches, nil
}

// search is one pass over the submissions that have no match yet.
type search struct {
	mem     *memory
	limit   int
	docs    []*match.Doc
	matches []Match
}

// run judges the pending submissions, and returns those whose candidates were mostly not to be had.
func (s search) run(ctx context.Context, q *store.Queries, pool Pool, pending []int) (starved []int, err error) {
	candidates := make([][]match.Candidate, len(pending))
	var wanted []int64
	for n, i := range pending {
		candidates[n] = s.mem.candidates(s.docs[i], s.limit)
		for _, candidate := range candidates[n] {
			wanted = append(wanted, candidate.Family)
		}
	}
	loaded, err := loadFamilies(ctx, q, pool, wanted)
	if err != nil {
		return nil, err
	}
	for n, i := range pending {
		var families []match.Family
		for _, candidate := range candidates[n] {
			if family, ok := loaded[candidate.Family]; ok && len(families) < shortlist {
				family.Candidate = candidate
				families = append(families, family)
			}
		}
		s.matches[i] = s.mem.judge(s.docs[i], families)
		if s.matches[i].ProblemID == "" && len(candidates[n]) == s.limit && len(families) <= shortlist/2 {
			starved = append(starved, i)
		}
	}
	return starved, nil
}

func loadFamilies(ctx context.Context, q *store.Queries, pool Pool, ids []int64) (map[int64]match.Family, error) {
	families := map[int64]match.Family{}
	if len(ids) == 0 {
		return families, nil
	}
	rows, err := q.ListFamilies(ctx, ids, pool.Workspace)
	if err != nil {
		return nil, fmt.Errorf("read the candidates: %w", err)
	}
	for _, row := range rows {
		profile, err := match.Decode(row.Profile)
		if err != nil {
			return nil, fmt.Errorf("read an exemplar of %s: %w", row.ProblemID, err)
		}
		family := families[row.Family]
		family.ProblemID, family.Pinned = row.ProblemID, family.Pinned || row.Pinned
		family.Profiles = append(family.Profiles, profile)
		families[row.Family] = family
	}
	return families, nil
}
