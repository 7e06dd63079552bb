package publish_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"earshot/integrations/github/githubtest"
	"earshot/integrations/slack/slacktest"
	"earshot/internal/domain"
)

var games = flag.Uint64("games", 6, "how many seeded games TestThePromisesHoldWhateverHappens plays")

// Each game is a random series of reports, attachments, commands and reloads, within one hour.
func TestThePromisesHoldWhateverHappens(t *testing.T) {
	const moves = 120
	for seed := range *games {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			g := newGame(t, seed)
			for range moves {
				g.move()
				g.checkNothingUnshownIsPublic()
				g.checkCaps()
			}
		})
	}
}

func (g *game) checkNothingUnshownIsPublic() {
	for _, call := range g.github.Calls(githubtest.Writes...) {
		if strings.Contains(call.Path, publicRepo) {
			for _, stamp := range stamps.FindAllString(call.Body, -1) {
				require.True(g.t, g.vouched[stamp], "%s is public, and no operator accepted it", stamp)
			}
		}
	}
}

// writes counts what Slack and GitHub received, storms' digests apart.
type writes struct{ alerts, issues, regressions, reopenings, edits int }

func (w writes) plus(sign int, other writes) writes {
	return writes{
		w.alerts + sign*other.alerts, w.issues + sign*other.issues, w.regressions + sign*other.regressions,
		w.reopenings + sign*other.reopenings, w.edits + sign*other.edits,
	}
}

// account is what one problem's reports and attachments have caused.
type account struct {
	writes
	sources map[domain.Source]bool
	// outages holds the operations that were verified.
	outages           map[int]bool
	alertsWhenIgnored int
}

// ledger is kept from the stand-ins' records alone.
type ledger struct {
	counted  writes
	accounts map[string]*account
}

func newLedger() *ledger { return &ledger{accounts: map[string]*account{}} }

// newWrites returns the writes since it was last called.
func (g *game) newWrites() writes {
	var all writes
	for _, m := range slices.DeleteFunc(g.slack.All(), isDigest) {
		all.edits += len(m.Edits)
		if m.ThreadTS == "" || m.Broadcast {
			all.alerts++
		} else {
			all.edits++
		}
	}
	for _, call := range g.github.Calls(githubtest.Writes...) {
		switch {
		case strings.Contains(call.Body, "Too many problems alerted"):
		case call.Op == githubtest.OpCreate:
			all.issues++
		case call.Op == githubtest.OpComment && strings.Contains(call.Body, "Reported again"):
			all.regressions++
		case strings.Contains(call.Body, `"state":"open"`):
			all.reopenings++
		default:
			all.edits++
		}
	}
	fresh := all.plus(-1, g.counted)
	g.counted = all
	return fresh
}

// charge books the latest writes to the problem that a source has just added to.
func (g *game) charge(problemID string, r sent, verified bool) {
	a := g.accounts[problemID]
	if a == nil {
		a = &account{sources: map[domain.Source]bool{}, outages: map[int]bool{}}
		g.accounts[problemID] = a
	}
	a.writes, a.sources[r.from] = a.plus(1, g.newWrites()), true
	if verified {
		a.outages[r.fault.operation] = true
	}
}

// checkCaps requires, of every group of anonymous sources, that the problems which only they added to cost no more
// than their caps together. Each verified operation may add one alert and one issue.
func (g *game) checkCaps() {
	for members := 1; members < 1<<anonymousSources; members++ {
		var group []domain.Source
		for n := range anonymousSources {
			if members>>n&1 == 1 {
				group = append(group, address(n))
			}
		}
		total, outages := g.causedOnlyBy(group)
		size := len(group)
		require.LessOrEqual(g.t, total.alerts, size*mostAlerts+outages, "alerts by %v", group)
		require.LessOrEqual(g.t, total.issues+max(total.reopenings, total.regressions), size*mostIssues+outages,
			"issues and reopenings by %v", group)
		// An alert in a thread brings one edit with it.
		require.LessOrEqual(g.t, total.edits, size*mostEdits+total.alerts, "edits by %v", group)
	}
}

func (g *game) causedOnlyBy(group []domain.Source) (total writes, outages int) {
	operations := map[int]bool{}
	for _, a := range g.accounts {
		outsider := false
		for source := range a.sources {
			outsider = outsider || !slices.Contains(group, source)
		}
		if !outsider {
			total = total.plus(1, a.writes)
			maps.Copy(operations, a.outages)
		}
	}
	return total, len(operations)
}

// statuses gives each problem's resolution, which is empty while it is open.
func (g *game) statuses() map[string]domain.Resolution {
	rows, err := g.DB.Pool.Query(g.t.Context(), "SELECT id, resolution FROM problems")
	require.NoError(g.t, err)
	var id string
	var resolution domain.Resolution
	all := map[string]domain.Resolution{}
	_, err = pgx.ForEachRow(rows, []any{&id, &resolution}, func() error {
		all[id] = resolution
		return nil
	})
	require.NoError(g.t, err)
	return all
}

func (g *game) checkClosedTookOnlyItsOwn(r sent, problemID string, was domain.Resolution) {
	if was == "" {
		return
	}
	same := func(earlier sent) bool { return earlier.fault == r.fault && g.problemOf(earlier) == problemID }
	require.True(g.t, r.fault.number != 0 && slices.ContainsFunc(g.reports, same),
		"%+v joined a problem that was %s", r.fault, was)
}

// checkHeard follows a token's report, or the first verified one of an operation. Its problem must have an alert of
// its own, and a new one if it was fixed, or has been silent since it was ignored. A digest will do only once
// three alerts have got past the storm.
func (g *game) checkHeard(problemID string, was domain.Resolution, hadAlerts []slacktest.Message) {
	const allowance = 3
	if len(hadAlerts) >= stormAlerts+allowance && slices.ContainsFunc(g.slack.All(), isDigest) {
		const inDigest = "SELECT count(*) FROM deliveries WHERE subject_id = $1 AND storm_id <> ''"
		if g.Count(inDigest, problemID) > 0 {
			return
		}
	}
	a := g.accounts[problemID]
	if was == domain.ResolutionFixed || was == domain.ResolutionIgnored && a.alerts == a.alertsWhenIgnored {
		require.Greater(g.t, len(g.alerts()), len(hadAlerts), "%s was %s, and went unheard", problemID, was)
		return
	}
	about := func(m slacktest.Message) bool { return strings.Contains(strings.Join(m.Links(), " "), problemID) }
	require.True(g.t, slices.ContainsFunc(g.alerts(), about), "%s went unheard", problemID)
}
