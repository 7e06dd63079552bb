package command_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/operator/command/commandtest"
	"earshot/internal/operator/refusal"
)

var resources = []string{"orders", "refunds", "invoices", "coupons"}

// opposites give the commands that would rarely find anything to do something to take back.
var opposites = map[command.Action]command.Action{
	command.Unsnooze: command.Snooze, command.Reopen: command.RejectProblem, command.RestoreReport: command.RejectReport,
}

// stored is every column that an undo must put back. An empty problem that an undone split leaves is no part of it.
const stored = `
WITH kept AS (SELECT * FROM problems WHERE id = ANY ($1))
SELECT ARRAY(
    SELECT (to_jsonb(p) - 'version' - 'text_replaced')::text FROM kept p
    UNION ALL SELECT (to_jsonb(r) - 'body')::text FROM reports r
    UNION ALL SELECT (to_jsonb(e) - 'id' - 'written_by')::text FROM exemplars e WHERE submission_id <> ''
    UNION ALL SELECT to_jsonb(s)::text FROM suggestions s
    UNION ALL SELECT concat_ws(' ', survivor_of(problem_id), hour, sum(reports)) FROM problem_hours
        GROUP BY survivor_of(problem_id), hour
    UNION ALL SELECT DISTINCT concat_ws(' ', survivor_of(problem_id), source) FROM problem_sources
    UNION ALL SELECT concat_ws(' ', workspace, sum(reports)) FROM trend_changes GROUP BY workspace HAVING sum(reports) <> 0
    UNION ALL SELECT id FROM problems WHERE merged_into = ''
    ORDER BY 1)`

// game plays random commands on a few problems.
type game struct {
	*commandtest.Installation
	t      *testing.T
	random *rand.Rand
	// probes are untriaged reports, by which to ask where the next report of each fault would go.
	reports, probes []string
}

func (g *game) fill() {
	for i, resource := range resources {
		for n := range i%3 + 1 {
			req := bug(resource)
			if (i+n)%3 == 2 {
				req.Submission.Severity = domain.SeverityCritical
			}
			if i == 3 {
				// Earshot asks a thin report for evidence by itself.
				req.Submission.Summary, req.Submission.Evidence = "", nil
			}
			id, _ := g.File(req)
			g.reports = append(g.reports, id)
		}
		g.probes = append(g.probes, g.Submit(bug(resource)))
	}
}

func (g *game) strings(sql string, args ...any) (list []string) {
	require.NoError(g.t, g.DB.Pool.QueryRow(g.t.Context(), sql, args...).Scan(&list))
	return list
}

// grouping returns the problem that each probe would join. A search also fills or drops forgotten exemplars.
func (g *game) grouping() (problems []string) {
	for _, id := range g.probes {
		found, err := g.Pipeline.FindDuplicates(g.t.Context(), id)
		require.NoError(g.t, err)
		problems = append(problems, found.ProblemID)
	}
	return problems
}

func (g *game) state(problems []string) []any {
	state := []any{g.grouping(), g.strings(stored, problems)}
	for _, id := range g.reports {
		state = append(state, g.Receipt(id))
	}
	return state
}

func pick[T any](g *game, list ...T) T { return list[g.random.IntN(len(list))] }

func (g *game) command(action command.Action) cmd {
	problems := g.strings("SELECT ARRAY(SELECT id FROM problems WHERE merged_into = '' ORDER BY id)")
	other := pick(g, problems...)
	c := cmd{
		Action: action, ID: pick(g, problems...), Into: other, ProblemID: other, ReportID: pick(g, "", pick(g, g.reports...)),
		Status: pick(g, domain.Statuses...), Workspace: pick(g, "acme", "beta"), Reason: pick(g, "", "By design"),
		Text: pick(g, "Wait", "Retry"), Message: pick(g, "Logs?", "Steps?"), Assignee: pick(g, "bob", "cy"),
		Title: pick(g, nil, new("Our words")), Priority: new(pick(g, domain.Priorities...)), FixedIn: pick(g, "", "v9"),
	}
	if action.Subject() == command.SubjectReport {
		c.ID = pick(g, g.reports...)
	}
	return c
}

// run also does what the workflows would: it applies requests for evidence, and revisits the reports that were woken.
func (g *game) run(c cmd) command.Result {
	result, err := g.Commands.Commit(g.t.Context(), commandtest.Admin, c)
	if refusal.As(err) == nil {
		require.NoError(g.t, err, c.Action)
	}
	applyAsks(g.t, g.Installation)
	for _, id := range g.strings("SELECT ARRAY(SELECT DISTINCT subject_id FROM outbox WHERE job = 'wake')") {
		_, err := g.Pipeline.UpdateReceipt(g.t.Context(), id, domain.Verdicts{})
		require.NoError(g.t, err)
	}
	return result
}

func TestAnyCommandFollowedByItsUndoChangesNothing(t *testing.T) {
	t.Parallel()
	var actions []command.Action
	for _, spec := range command.Specs() {
		if spec.Action.Undoable() {
			actions = append(actions, spec.Action)
		}
	}
	undone := map[command.Action]int{}
	var g *game
	for round := range 8 {
		if round%2 == 0 {
			g = &game{Installation: commandtest.New(t), t: t, random: rand.New(rand.NewPCG(uint64(round), 1))}
			g.fill()
		}
		for _, i := range g.random.Perm(len(actions)) {
			c := g.command(actions[i])
			if opposite, has := opposites[c.Action]; has && round%2 == 1 {
				g.run(cmd{Action: opposite, ID: c.ID})
			}
			problems := g.strings("SELECT ARRAY(SELECT id FROM problems)")
			before := g.state(problems)
			if !g.run(c).Changed {
				continue
			}
			g.grouping()
			story := fmt.Sprint("round ", round, ": ", c.Action)
			require.True(t, g.Run(cmd{Action: undoOf(c.Action), ID: c.ID}).Changed, story)
			require.Equal(t, before, g.state(problems), story)
			undone[c.Action]++
			// Doing it again gives later commands something to start from.
			if g.random.IntN(3) > 0 {
				g.run(c)
			}
		}
	}
	for _, action := range actions {
		require.Positive(t, undone[action], action)
	}
}
