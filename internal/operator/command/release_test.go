package command_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/domain"
	"earshot/internal/operator/command"
)

func TestAReleaseRecordedLateCountsFromItsOwnTime(t *testing.T) {
	// The problem is resolved at minute 10, and releases are recorded, in the given order, after minute 60.
	for name, c := range map[string]struct {
		reports, releases []int
		rejected          bool
		regressedIn       string
	}{
		"reports since":                {reports: []int{20, 40, 50}, releases: []int{30, 30, 35}, regressedIn: "30m0s"},
		"reports only before":          {reports: []int{20, 29}, releases: []int{30}},
		"only a rejected report since": {reports: []int{40}, releases: []int{30}, rejected: true},
		"a release before the fix":     {reports: []int{40}, releases: []int{5}},
		"releases out of order":        {reports: []int{40}, releases: []int{50, 30}, regressedIn: "30m0s"},
	} {
		t.Run(name, func(t *testing.T) {
			d := open(t)
			start := time.Now().Add(-time.Hour).Truncate(time.Second)
			at := func(minute int) time.Time { return start.Add(time.Duration(minute) * time.Minute) }
			file := func(minute int) (string, string) {
				req := bug("orders")
				req.At = at(minute)
				return d.File(req)
			}
			_, problem := file(0)
			d.Run(cmd{Action: command.Resolve, ID: problem, NextRelease: true, At: at(10)})
			var reports []string
			for _, minute := range c.reports {
				report, _ := file(minute)
				if reports = append(reports, report); c.rejected {
					d.Run(cmd{Action: command.RejectReport, ID: report, Reason: "Not ours"})
				}
			}
			require.Equal(t, domain.StatusResolved, d.Problem(problem).Status)

			for _, minute := range c.releases {
				d.Run(cmd{Action: command.AddRelease, Workspace: "acme", Version: at(minute).Sub(start).String(), ReleasedAt: at(minute).Format(time.RFC3339)})
			}
			if c.regressedIn == "" {
				assert.Equal(t, domain.StatusResolved, d.Problem(problem).Status)
				return
			}
			assert.Equal(t, domain.StatusOpen, d.Problem(problem).Status)
			file(60)
			const regressions = "SELECT count(*) FROM events WHERE kind = 'regressed'"
			assert.Equal(t, 1, d.Count(regressions))
			assert.Equal(t, 1, d.Count(regressions+" AND announce AND report_id = $1 AND detail = $2",
				reports[slices.Index(c.reports, 40)], "Reported again after it was fixed in "+c.regressedIn+"."))
		})
	}
}
