package main

import (
	"slices"

	"earshot/internal/domain"
)

// tally compares where reports went with their labels.
type tally struct {
	// groupsIn holds the label of each report of each problem.
	groupsIn map[string][]string
	// groups counts the reports of each label.
	groups map[string]int
	// ranks holds, for each report with an earlier duplicate, where its suggestions put a problem that had one.
	ranks []rank
	// asked counts the reports that a language model was to read, and answered those that it gave an opinion on.
	asked, answered int
}

// rank is a place among a report's suggestions, from 1. It is 0 if none of them was right.
type rank struct {
	problems int
	// reports gives each suggested problem as many places as it has reports.
	reports int
}

func newTally() *tally { return &tally{groupsIn: map[string][]string{}, groups: map[string]int{}} }

// add counts a report. Its suggestions start with the problem that it joined, if it joined one.
func (t *tally) add(group, problem string, similar []domain.Similar) {
	if t.groups[group] > 0 {
		t.ranks = append(t.ranks, t.rank(group, similar))
	}
	t.groups[group]++
	t.groupsIn[problem] = append(t.groupsIn[problem], group)
}

func (t *tally) countOpinion(opinion *domain.Opinion) {
	if opinion == nil {
		return
	}
	t.asked++
	if opinion.Failure == "" {
		t.answered++
	}
}

// merge follows a problem that was merged into another.
func (t *tally) merge(from, into string) {
	t.groupsIn[into] = append(t.groupsIn[into], t.groupsIn[from]...)
	delete(t.groupsIn, from)
}

func (t *tally) rank(group string, similar []domain.Similar) rank {
	var r rank
	for _, s := range similar {
		r.problems++
		r.reports += len(t.groupsIn[s.ProblemID])
		if slices.Contains(t.groupsIn[s.ProblemID], group) {
			return r
		}
	}
	return rank{}
}

// pairs counts the pairs of reports that are in one problem, that have one label, and both.
func (t *tally) pairs() (merged, alike, right int) {
	for _, groups := range t.groupsIn {
		seen := map[string]int{}
		for earlier, group := range groups {
			merged += earlier
			right += seen[group]
			seen[group]++
		}
	}
	for _, n := range t.groups {
		alike += n * (n - 1) / 2
	}
	return merged, alike, right
}

func (t *tally) precision() float64 {
	merged, _, right := t.pairs()
	return ratio(right, merged)
}

func (t *tally) recall() float64 {
	_, alike, right := t.pairs()
	return ratio(right, alike)
}

// found counts the reports with an earlier duplicate that had a right problem within depth, by each kind of rank.
func (t *tally) found(depth int) (found rank) {
	for _, r := range t.ranks {
		if r.problems > 0 && r.problems <= depth {
			found.problems++
		}
		if r.reports > 0 && r.reports <= depth {
			found.reports++
		}
	}
	return found
}

// suggested is the share of reports with an earlier duplicate that had a right problem within depth.
func (t *tally) suggested(depth int) float64 { return ratio(t.found(depth).problems, len(t.ranks)) }

func ratio(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }
