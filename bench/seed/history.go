package seed

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"earshot/bench/workload"
	"earshot/internal/dedupe/match"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/intake/protocol"
	"earshot/internal/problem"
	"earshot/internal/score"
)

const (
	span = 12 * 7 * 24 * time.Hour
	// A problem is reported about this often until its reports are used up, or more often if time is short.
	reportEvery = 2 * time.Hour
	// wordings is as many as a problem keeps exemplars of.
	wordings = 8
)

// history holds each problem's rows.
type history []problemRows

type problemRows struct {
	problem            []any
	wordings, arrivals [][]any
}

type table struct {
	name    string
	columns []string
	rows    [][]any
}

func (h history) tables() []table {
	problems := table{name: "seed_problems", columns: strings.Fields("number id source_count spread_at rank")}
	said := table{name: "seed_wordings", columns: strings.Fields(
		"id problem_id body title agent category defect operation status_code score criticality assessment family version fingerprint profile")}
	arrivals := table{name: "seed_arrivals", columns: strings.Fields("id wording turn source received_at")}
	for _, p := range h {
		problems.rows, said.rows, arrivals.rows = append(problems.rows, p.problem), append(said.rows, p.wordings...), append(arrivals.rows, p.arrivals...)
	}
	return []table{problems, said, arrivals}
}

// sizes gives one problem a tenth of the reports. Of the others, the nth largest has about 1/n as many.
func sizes(plan Plan) []int {
	counts := slices.Repeat([]int{1}, plan.Problems)
	counts[0] = plan.Reports / 10
	spare, shares := plan.Reports-counts[0]-(plan.Problems-1), 0.0
	for n := 1; n < plan.Problems; n++ {
		shares += 1 / float64(n+1)
	}
	for n := plan.Problems - 1; n > 0; n-- {
		more := int(math.Round(float64(spare) / shares / float64(n+1)))
		counts[n], spare, shares = counts[n]+more, spare-more, shares-1/float64(n+1)
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(counts), func(i, j int) { counts[i], counts[j] = counts[j], counts[i] })
	return counts
}

func invent(plan Plan, submissions *intake.Service, now time.Time) (history, error) {
	h := make(history, plan.Problems)
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	for n, reports := range sizes(plan) {
		group.Go(func() error {
			age := span / time.Duration(plan.Problems) * time.Duration(plan.Problems-n)
			p := seededProblem{number: n, first: now.Add(-age), stream: workload.NewStream(plan.API, 0, uint64(n)), submissions: submissions}
			p.id = domain.NewID(domain.ProblemPrefix, p.first)
			for range min(reports, wordings) {
				if err := p.word(); err != nil {
					return fmt.Errorf("invent a report: %w", err)
				}
			}
			p.arrive(reports, min(reportEvery, age/time.Duration(reports)))
			h[n] = p.problemRows
			return nil
		})
	}
	err := group.Wait()
	return h, err
}

// problem is one problem's history in the making.
type seededProblem struct {
	problemRows
	number      int
	id          string
	first       time.Time
	stream      *workload.Stream
	submissions *intake.Service

	exemplars   []*match.Exemplar
	score       float64
	criticality domain.Criticality
}

// word adds a wording, as intake and triage would store it.
func (p *seededProblem) word() error {
	sent, err := json.Marshal(p.stream.Report(p.stream.Fault(p.number)))
	if err != nil {
		return err
	}
	sub, err := protocol.ParseFeedback(sent)
	if err != nil {
		return err
	}
	draft, err := p.submissions.Preview(intake.Request{Submission: sub})
	if err != nil {
		return err
	}
	sub = draft.Submission
	for i := range sub.Evidence {
		sub.Evidence[i].ID = domain.NewID(domain.EvidencePrefix, p.first)
	}
	id, doc, assessment := p.number*wordings+len(p.wordings), match.Describe(sub, nil, nil), score.Assess(sub, nil)
	p.score, p.criticality = max(p.score, assessment.Score), max(p.criticality, assessment.Criticality)

	var profile []byte
	family, novel := match.NearestFamily(doc, p.exemplars)
	if novel {
		if family == 0 {
			family = int64(id + 1)
		}
		profile = doc.Profile.Encode()
		p.exemplars = append(p.exemplars, &match.Exemplar{Family: family, Fingerprint: doc.Fingerprint, Profile: doc.Profile})
	}
	p.wordings = append(p.wordings, []any{
		id, p.id, sub, sub.Title, sub.Agent.Name(), string(sub.Category), sub.Category.IsDefect(), doc.Operation.String(), doc.Status,
		assessment.Score, int16(assessment.Criticality), assessment, family, match.Version, doc.Fingerprint, profile,
	})
	return nil
}

func (p *seededProblem) arrive(reports int, every time.Duration) {
	sources, spreadAt := map[string]bool{}, p.first
	for turn := range reports {
		at, source := p.first.Add(time.Duration(turn)*every), "ip:"+p.stream.Source()
		if !sources[source] {
			sources[source], spreadAt = true, at
		}
		p.arrivals = append(p.arrivals, []any{domain.NewID(domain.ReportPrefix, at), p.number*wordings + turn%wordings, turn, source, at})
	}
	p.problem = []any{p.number, p.id, len(sources), spreadAt, problem.Rank(p.criticality, int64(len(sources)), p.score, spreadAt)}
}
