package dedupe

import (
	"context"
	"fmt"

	"earshot/internal/dedupe/match"
	"earshot/internal/domain"
	"earshot/internal/store"
)

const (
	// shortlist is how many families are compared with a submission.
	shortlist = 16
	// longlist replaces it when most of those turn out to be gone, rejected or another pool's.
	longlist = 256
)

// Search finds the problems of a batch of submissions, one after another. What it learns from one it knows for
// the next, before anything is stored. It lasts no longer than the transaction behind its queries.
type Search struct {
	q    *store.Queries
	pool Pool
	mem  *memory
	// identical gives the problem that holds each fingerprint.
	identical map[string]string
	// families holds those that have been asked for, with nil for any that was not to be had.
	families  map[int64]*match.Family
	ofProblem map[string][]*match.Family
	// unposted is the latest lesson, which memory needs only if the search goes on.
	unposted *Lesson
}

// Search begins to look for docs, and reads the likely candidates of all of them in one trip.
func (x *Index) Search(ctx context.Context, q *store.Queries, pool Pool, docs []*match.Doc) (*Search, error) {
	mem, row, err := x.catchUp(ctx, q, pool, docs)
	if err != nil {
		return nil, err
	}
	s := newSearch(q, pool, mem)
	var likely []match.Candidate
	for i, doc := range docs {
		if s.identical[doc.Fingerprint] = row.ProblemIds[i]; row.ProblemIds[i] == "" && len(docs) > 1 {
			likely = append(likely, mem.leaders(mem.candidates(doc, shortlist))...)
		}
	}
	return s, s.load(ctx, likely)
}

func newSearch(q *store.Queries, pool Pool, mem *memory) *Search {
	return &Search{
		q: q, pool: pool, mem: mem,
		identical: map[string]string{}, families: map[int64]*match.Family{}, ofProblem: map[string][]*match.Family{},
	}
}

// Find looks for the problem that one of the search's docs describes.
func (s *Search) Find(ctx context.Context, doc *match.Doc) (Match, error) {
	if id := s.identical[doc.Fingerprint]; id != "" {
		return Match{
			ProblemID: id, Repeat: true, Sure: !doc.Vague, Similar: []domain.Similar{{ProblemID: id, Score: 1}},
			Reason: "Same operation, status and wording, apart from ids and numbers.",
		}, nil
	}
	s.post()
	candidates := s.mem.candidates(doc, shortlist)
	// Most submissions retell a known fault, and are settled without reading the rest.
	if leaders := s.mem.leaders(candidates); len(leaders) < len(candidates) {
		if found, _, err := s.judge(ctx, doc, leaders); err != nil || found.Clear {
			return found, err
		}
	}
	found, compared, err := s.judge(ctx, doc, candidates)
	if err == nil && found.ProblemID == "" && len(candidates) == shortlist && compared <= shortlist/2 {
		found, _, err = s.judge(ctx, doc, s.mem.candidates(doc, longlist))
	}
	return found, err
}

// judge compares doc with the best of the candidates that are to be had, and says how many those were.
func (s *Search) judge(ctx context.Context, doc *match.Doc, candidates []match.Candidate) (found Match, compared int, err error) {
	if err := s.load(ctx, candidates); err != nil {
		return Match{}, 0, err
	}
	var families []match.Family
	for _, candidate := range candidates {
		if family := s.families[candidate.Family]; family != nil && len(families) < shortlist {
			family.Candidate = candidate
			families = append(families, *family)
		}
	}
	return s.mem.judge(doc, families), len(families), nil
}

func (s *Search) load(ctx context.Context, candidates []match.Candidate) error {
	var wanted []int64
	for _, candidate := range candidates {
		if _, asked := s.families[candidate.Family]; !asked {
			wanted, s.families[candidate.Family] = append(wanted, candidate.Family), nil
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	rows, err := s.q.ListFamilies(ctx, wanted, s.pool.Workspace)
	if err != nil {
		return fmt.Errorf("read the candidates: %w", err)
	}
	for _, row := range rows {
		profile, err := match.Decode(row.Profile)
		if err != nil {
			return fmt.Errorf("read an exemplar of %s: %w", row.ProblemID, err)
		}
		s.add(row.Family, row.ProblemID, profile, row.Pinned)
		s.families[row.Family].Closed = row.Closed
	}
	return nil
}

func (s *Search) add(id int64, problemID string, profile *match.Profile, pinned bool) {
	family := s.families[id]
	if family == nil {
		family = &match.Family{Candidate: match.Candidate{Family: id}, ProblemID: problemID}
		s.families[id], s.ofProblem[problemID] = family, append(s.ofProblem[problemID], family)
	}
	family.Profiles, family.Pinned = append(family.Profiles, profile), family.Pinned || pinned
}

// Learn supposes that a submission joins or founds a problem, and returns what must be stored if it does.
func (s *Search) Learn(ctx context.Context, problemID, submissionID string, doc *match.Doc) (l *Lesson, err error) {
	if l = s.lessonFor(problemID, submissionID, doc); l == nil {
		return nil, nil
	}
	if l.family == 0 {
		if l.family, err = s.q.NextFamily(ctx); err != nil {
			return nil, fmt.Errorf("number a family: %w", err)
		}
	}
	s.post()
	s.add(l.family, problemID, doc.Profile, false)
	s.identical[doc.Fingerprint], s.unposted = problemID, l
	return l, nil
}

func (s *Search) lessonFor(problemID, submissionID string, doc *match.Doc) *Lesson {
	if s.identical[doc.Fingerprint] != "" {
		return nil
	}
	var known []match.Family
	for _, family := range s.ofProblem[problemID] {
		known = append(known, *family)
	}
	return lesson(s.pool.Origin, submissionID, doc, known)
}

func (s *Search) post() {
	if s.unposted != nil {
		s.mem.post(s.unposted.family, s.unposted.doc.Profile)
		s.unposted = nil
	}
}
