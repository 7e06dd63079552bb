package publish_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/operator/command"
	"earshot/internal/operator/command/commandtest"
	"earshot/internal/operator/refusal"
)

// Low caps, which a short game reaches.
const (
	mostAlerts, mostIssues, mostEdits = 2, 2, 5
	stormAlerts                       = 6
	anonymousSources                  = 3
	operations, faultsPerOperation    = 9, 3
)

// limitsOf gives half of the games no storm, whose digest would hide a source that passed its caps.
func limitsOf(seed uint64) string {
	const form = "source_alerts_per_hour: %d, source_issues_per_hour: %d, source_edits_per_hour: %d, storm_alerts: %d"
	return fmt.Sprintf(form, mostAlerts, mostIssues, mostEdits, []int{1000, stormAlerts}[seed/2%2])
}

// Every piece of an agent's text carries a stamp of its own. It looks like an id, so matching ignores it.
var stamps = regexp.MustCompile(`req_7Q\d{5}`)

// fault is one bug of one operation. Number 0 stands for any report that says only that the operation failed.
type fault struct{ operation, number int }

// sent is a report that was filed.
type sent struct {
	id    string
	from  domain.Source
	fault fault
}

// screen is a problem's page as an operator loaded it.
type screen struct {
	problemID, version string
	stamps             []string
}

// game plays random moves on a site, and keeps what the checks need to know of them.
type game struct {
	*site
	*ledger
	limits  string
	random  *rand.Rand
	stamped int
	reports []sent
	screens []screen
	// vouched holds the stamps that were on a screen from which an operator accepted.
	vouched map[string]bool
	// verified holds the operations whose failure the gateway has recorded.
	verified map[int]bool
	// One report in verifiedOdds has the gateway's record, and one in tokenOdds a token. Games differ in these.
	verifiedOdds, tokenOdds int
}

func newGame(t *testing.T, seed uint64) *game {
	g := &game{
		site: newSite(t, limitsOf(seed)), limits: limitsOf(seed), ledger: newLedger(),
		random:  rand.New(rand.NewPCG(seed, 0)),
		vouched: map[string]bool{}, verified: map[int]bool{},
		verifiedOdds: []int{10, 2}[seed%2], tokenOdds: []int{40, 40, 5}[seed%3],
	}
	env := g.Config.Get().Env
	go g.Config.Watch(t.Context(), func() (*config.Config, error) {
		variables := map[string]string{"EARSHOT_CONFIG": env.ConfigPath, "EARSHOT_DATA_DIR": env.DataDir}
		return config.Load(func(name string) string { return variables[name] })
	})
	g.reload()
	g.report()
	return g
}

func (g *game) move() {
	switch roll := g.random.IntN(100); {
	case roll < 50:
		g.report()
	case roll < 62:
		g.attachAnything()
	case roll < 70:
		g.look()
	case roll < 82:
		g.accept()
	case roll < 98:
		g.decide()
	default:
		g.reload()
	}
}

func pick[T any](g *game, from ...T) T { return from[g.random.IntN(len(from))] }

// recent favours the end of a list, so that moves pile up on a few problems.
func recent[T any](g *game, list []T) T { return pick(g, list[max(0, len(list)-6):]...) }

func (g *game) stamp() string {
	g.stamped++
	return fmt.Sprintf("req_7Q%05d", g.stamped)
}

func (g *game) problemOf(r sent) string { return *g.Report(r.id).ProblemID }

// report files a new fault or repeats a recent report. A source mostly keeps to its own operations.
func (g *game) report() {
	r := sent{fault: fault{g.random.IntN(operations), g.random.IntN(faultsPerOperation + 1)}}
	if len(g.reports) > 0 && g.random.IntN(2) == 0 {
		r.fault = recent(g, g.reports).fault
	}
	switch {
	case g.random.IntN(g.tokenOdds) == 0:
		r.from = token
	case g.random.IntN(12) == 0:
		r.from = address(g.random.IntN(anonymousSources))
	default:
		r.from = address(r.fault.operation % anonymousSources)
	}
	req := g.requestFor(r.fault)
	verified := g.random.IntN(g.verifiedOdds) == 0
	if verified {
		req = recorded(req, 500)
	}
	before, hadAlerts := g.statuses(), g.alerts()
	var problemID string
	r.id, problemID = g.send(r.from, req)
	g.t.Logf("%s reports %+v (verified: %t) in %s", r.from, r.fault, verified, problemID)
	g.checkClosedTookOnlyItsOwn(r, problemID, before[problemID])
	if r.from == token || verified && !g.verified[r.fault.operation] {
		g.checkHeard(problemID, before[problemID], hadAlerts)
	}
	g.reports = append(g.reports, r)
	g.verified[r.fault.operation] = g.verified[r.fault.operation] || verified
	g.charge(problemID, r, verified)
}

func (g *game) requestFor(f fault) intake.Request {
	resource := word(40 + f.operation)
	req := crash(resource, f.operation*faultsPerOperation+f.number)
	if f.number == 0 {
		req = report("POST /v1/"+resource, "Returns 500", "It failed.")
	}
	sub := &req.Submission
	sub.Title += " " + g.stamp()
	sub.Summary += " " + g.stamp()
	if f.number != 0 && g.random.IntN(2) == 0 {
		// It scores higher, and so competes to be the problem's text.
		sub.Evidence = []domain.Evidence{{Type: domain.EvidenceHTTPSummary, Content: "HTTP 500 in 312ms " + g.stamp()}}
	}
	return req
}

func (g *game) attachAnything() {
	r := recent(g, g.reports)
	if len(g.Report(r.id).Evidence) < domain.MaxEvidence {
		g.t.Logf("%s attaches to %s", r.from, g.problemOf(r))
		g.attach(r.id, "ERROR ledger.go:41 "+g.stamp())
		g.charge(g.problemOf(r), r, false)
	}
}

func stampsIn(t *testing.T, values ...any) []string {
	text, err := json.Marshal(values)
	require.NoError(t, err)
	return stamps.FindAllString(string(text), -1)
}

func (g *game) look() {
	page := g.Problem(g.problemOf(recent(g, g.reports)))
	g.screens = append(g.screens, screen{page.ID, page.Version, stampsIn(g.t, page.Title, page.Account)})
}

// accept comes from a page that was loaded some moves ago, or from the API, which vouches for no evidence.
func (g *game) accept() {
	page := g.Problem(g.problemOf(recent(g, g.reports)))
	page.Account.Evidence = nil
	seen := screen{problemID: page.ID, stamps: stampsIn(g.t, page.Title, page.Account)}
	if len(g.screens) > 0 && g.random.IntN(3) > 0 {
		seen = recent(g, g.screens)
	}
	if g.try(command.Command{Action: command.AcceptProblem, ID: seen.problemID, Version: seen.version}) {
		for _, stamp := range seen.stamps {
			g.vouched[stamp] = true
		}
	}
}

func (g *game) decide() {
	cmd := command.Command{ID: g.problemOf(recent(g, g.reports))}
	cmd.Action = pick(g, command.Resolve, command.Resolve, command.Ignore, command.Reopen)
	wasIgnored := g.statuses()[cmd.ID] == domain.ResolutionIgnored
	if g.try(cmd) && cmd.Action == command.Ignore && !wasIgnored {
		g.accounts[cmd.ID].alertsWhenIgnored = g.accounts[cmd.ID].alerts
	}
}

// try runs a command that may be refused. What it writes is the operator's doing, and no source's.
func (g *game) try(cmd command.Command) bool {
	_, err := g.Commands.Run(g.t.Context(), commandtest.Admin, cmd)
	g.t.Logf("%s %s %s: %v", cmd.Action, cmd.ID, cmd.Version, err)
	if err != nil {
		require.ErrorAs(g.t, err, new(*refusal.Error))
	}
	g.flush()
	g.newWrites()
	return err == nil
}

// reload sends another half of the operations to the public repository.
func (g *game) reload() {
	var paths []string
	for _, operation := range g.random.Perm(operations)[:operations/2+1] {
		paths = append(paths, "/v1/"+word(40+operation))
	}
	list, err := json.Marshal(paths)
	require.NoError(g.t, err)
	g.t.Logf("public: %s", list)
	route := fmt.Sprintf("{name: open, match: {path: %s}, github: {repo: %s}}", list, publicRepo)
	old := g.Config.Get()
	require.NoError(g.t, os.WriteFile(old.Env.ConfigPath, []byte(settings(g.limits, route)), 0o600))
	require.Eventually(g.t, func() bool { return g.Config.Get() != old }, time.Minute, 10*time.Millisecond)
}
