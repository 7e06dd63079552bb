package main

import "earshot/internal/domain"

type membership struct{ problem, group string }

// tally compares where reports went with their labels. Each report is counted against those before it.
type tally struct {
	// depth is how many suggestions are looked at.
	depth    int
	members  map[membership]int
	problems map[string]int
	groups   map[string]int

	// Pairs of reports: in one problem, of one group, and both.
	merged, alike, right int
	// Reports with an earlier duplicate, and those for which a problem holding one was joined or suggested.
	repeats, found int
	// foundByReports is found again, with each suggested problem taking as many places as it has reports.
	foundByReports int
}

func newTally(depth int) *tally {
	return &tally{depth: depth, members: map[membership]int{}, problems: map[string]int{}, groups: map[string]int{}}
}

// add counts a report. Its suggestions start with the problem that it joined, if it joined one.
func (t *tally) add(group, problem string, similar []domain.Similar) {
	if t.groups[group] > 0 {
		t.repeats++
		t.rank(group, similar)
	}
	t.merged += t.problems[problem]
	t.alike += t.groups[group]
	t.right += t.members[membership{problem, group}]
	t.problems[problem]++
	t.groups[group]++
	t.members[membership{problem, group}]++
}

// rank counts a report as found if one of its first suggestions holds an earlier report of its group.
func (t *tally) rank(group string, similar []domain.Similar) {
	reports := 0
	for _, s := range similar[:min(len(similar), t.depth)] {
		reports += t.problems[s.ProblemID]
		if t.members[membership{s.ProblemID, group}] > 0 {
			t.found++
			if reports <= t.depth {
				t.foundByReports++
			}
			return
		}
	}
}

func (t *tally) precision() float64 { return ratio(t.right, t.merged) }
func (t *tally) recall() float64    { return ratio(t.right, t.alike) }
func (t *tally) suggested() float64 { return ratio(t.found, t.repeats) }

func ratio(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }
