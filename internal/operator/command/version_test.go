package command_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/operator/command"
	"earshot/internal/operator/command/commandtest"
	"earshot/internal/operator/query"
	"earshot/internal/operator/refusal"
	"earshot/internal/publish"
)

// better returns a duplicate of bug("orders") that scores higher, and ends its title, summary and evidence with the words.
func better(words string) intake.Request {
	req := bug("orders")
	req.Submission.Title += " " + words
	req.Submission.Summary += " " + words
	req.Submission.Evidence = append(req.Submission.Evidence, domain.Evidence{
		Type: domain.EvidenceReproSteps, Content: "1. Send the documented body. 2. Read the answer. 3. See " + words,
	})
	return req
}

func publicCard(t *testing.T, d *commandtest.Installation, id string) domain.Card {
	t.Helper()
	row, err := d.DB.GetProblemRow(t.Context(), id)
	require.NoError(t, err)
	card, err := publish.ForPublic(t.Context(), d.DB.Queries, &row, domain.Card{})
	require.NoError(t, err)
	return card
}

func TestARedactionPatternSpoilsNoVersionButAReleases(t *testing.T) {
	d := commandtest.NewWith(t, `redact: {patterns: ["[0-9a-f]{6}"]}`)
	_, id := d.File(bug("orders"))
	assert.True(t, d.Run(cmd{Action: command.Resolve, ID: id, Version: d.Problem(id).Version}).Changed)
	assert.NotContains(t, d.Run(cmd{Action: command.AddRelease, Version: "build 5d41f0"}).Release.Version, "5d41f0")
}

func TestTextImprovesUntilItIsFixedAndThenOnlyOperatorsChangeIt(t *testing.T) {
	d := open(t)
	_, id := d.File(bug("orders"))
	second, _ := d.File(better("zanzibar"))
	require.Equal(t, second, d.Problem(id).ShownReportID)
	require.Contains(t, d.Problem(id).Title, "zanzibar")

	first, id := d.File(bug("invoices"))
	d.Run(cmd{Action: command.AcceptProblem, ID: id})
	title := d.Problem(id).Title
	// A merge, and a recount after a rejection, bring a better report but leave the text.
	d.Run(cmd{Action: command.Merge, ID: *d.Report(second).ProblemID, Into: id})
	third, _ := d.File(better("quux frobnicates widely"))
	d.Run(cmd{Action: command.MarkDuplicate, ID: third, ProblemID: id})
	d.Run(cmd{Action: command.RejectReport, ID: second})
	now := d.Problem(id)
	assert.Equal(t, []string{title, first, third}, []string{now.Title, now.ShownReportID, now.BestReportID})
	require.NotEmpty(t, now.FurtherAccounts)
	assert.Contains(t, now.FurtherAccounts[0].Title, "frobnicates")

	d.Run(cmd{Action: command.EraseReport, ID: first})
	assert.Contains(t, d.Problem(id).Title, "frobnicates")
	assert.NotEmpty(t, publicCard(t, d, id).Withheld, "nobody has read what took its place")
}

func TestFurtherAccountsAreFewAndEachAddsSomething(t *testing.T) {
	d := open(t)
	_, id := d.File(bug("orders"))
	d.Run(cmd{Action: command.AcceptProblem, ID: id})
	repeat := bug("orders")
	repeat.Submission.Summary += " req_81f0c2 req_99a1b7 2026-03-04"
	d.File(repeat)
	require.EqualValues(t, 2, d.Problem(id).ReportCount)
	assert.Empty(t, d.Problem(id).FurtherAccounts)

	for letter := range strings.SplitSeq("abcdef", "") {
		report, _ := d.File(better(fmt.Sprintf("one%[1]s two%[1]s six%[1]s", letter)))
		d.Run(cmd{Action: command.MarkDuplicate, ID: report, ProblemID: id})
	}
	assert.Len(t, d.Problem(id).FurtherAccounts, 3)
}

func TestACommandIsRefusedOnlyIfWhatItDecidesOnHasChanged(t *testing.T) {
	critical := bug("orders")
	critical.Submission.Severity = domain.SeverityCritical
	for name, c := range map[string]struct {
		meanwhile func(d *commandtest.Installation, id string)
		action    command.Action
		refused   string
	}{
		"a duplicate":     {func(d *commandtest.Installation, _ string) { d.File(bug("orders")) }, command.Ignore, ""},
		"a better report": {func(d *commandtest.Installation, _ string) { d.File(better("zanzibar")) }, command.AcceptProblem, "another title"},
		"it is critical":  {func(d *commandtest.Installation, _ string) { d.File(critical) }, command.Snooze, "now critical"},
		"a resolution": {func(d *commandtest.Installation, id string) {
			d.Run(cmd{Action: command.Resolve, ID: id, FixedIn: "v9"})
		}, command.Ignore, "now fixed in v9 (Resolved by ann)"},
		"another workaround": {func(d *commandtest.Installation, id string) {
			d.Run(cmd{Action: command.SetWorkaround, ID: id, Text: "Wait."})
		}, command.SetWorkaround, "changed the workaround"},
		"a workaround, before a resolution": {func(d *commandtest.Installation, id string) {
			d.Run(cmd{Action: command.SetWorkaround, ID: id, Text: "Wait."})
		}, command.Resolve, ""},
	} {
		t.Run(name, func(t *testing.T) {
			d := open(t)
			_, id := d.File(bug("orders"))
			shown := d.Problem(id).Version
			c.meanwhile(d, id)
			_, err := d.Commands.Run(t.Context(), commandtest.Admin, cmd{Action: c.action, ID: id, Version: shown})
			if c.refused == "" {
				require.NoError(t, err)
				return
			}
			require.ErrorContains(t, err, c.refused)
			assert.Equal(t, refusal.CodeConflict, refusal.As(err).Code)
		})
	}
}

func TestVersionsBindReportsTargetsAndEachOfABulk(t *testing.T) {
	d := open(t)
	report, orders := d.File(bug("orders"))
	_, refunds := d.File(bug("refunds"))
	versions := map[string]string{orders: d.Problem(orders).Version, refunds: d.Problem(refunds).Version}
	ofReport := d.Report(report).Version
	d.Run(cmd{Action: command.Resolve, ID: refunds})

	admin := commandtest.Admin
	requireRefused(t, d, admin, cmd{Action: command.Merge, ID: orders, Into: refunds, Versions: versions}, refusal.CodeConflict)
	requireRefused(t, d, admin, cmd{Action: command.AcceptProblem, ID: orders, Version: "7"}, refusal.CodeInvalid)
	requireRefused(t, d, admin, cmd{Action: command.AcceptProblem, ID: orders, Version: ofReport}, refusal.CodeInvalid)
	requireRefused(t, d, admin, cmd{Action: command.AcceptProblem, ID: orders, Version: versions[refunds]}, refusal.CodeConflict)
	d.Run(cmd{Action: command.Snooze, ID: orders, Version: ofReport})
	d.Run(cmd{Action: command.Unsnooze, ID: orders})

	outcomes, err := d.Commands.RunAll(t.Context(), admin, cmd{Action: command.Ignore, Versions: versions}, []string{orders, refunds})
	require.NoError(t, err)
	assert.Nil(t, outcomes[0].Refusal)
	assert.NotNil(t, outcomes[1].Refusal)

	d.Run(cmd{Action: command.RejectReport, ID: report, Version: ofReport})
	requireRefused(t, d, admin, cmd{Action: command.AcceptReport, ID: report, Version: ofReport}, refusal.CodeConflict)
}

func TestABulkIsNotRefusedForItsOwnChanges(t *testing.T) {
	d := open(t)
	first, _ := d.File(bug("orders"))
	second, _ := d.File(bug("orders"))
	accept := cmd{Action: command.AcceptReport, Versions: map[string]string{first: d.Report(first).Version, second: d.Report(second).Version}}
	outcomes, err := d.Commands.RunAll(t.Context(), commandtest.Admin, accept, []string{first, second})
	require.NoError(t, err)
	assert.Nil(t, outcomes[0].Refusal)
	assert.Nil(t, outcomes[1].Refusal)
}

// screen is something that an operator has read, and may accept at any later time.
type screen struct {
	accept cmd
	text   string
}

func readScreen(t *testing.T, d *commandtest.Installation, kind int, problemID, reportID string) screen {
	switch kind {
	case 0:
		p := d.Problem(problemID)
		return screen{cmd{Action: command.AcceptProblem, ID: p.ID, Version: p.Version}, fmt.Sprint(p.Account)}
	case 1:
		r := d.Report(reportID)
		return screen{cmd{Action: command.AcceptReport, ID: r.ID, Version: r.Version}, fmt.Sprint(r.Submission, r.Evidence)}
	}
	rows, err := d.Queries.Problems(t.Context(), commandtest.Admin, query.Filter{Problem: problemID})
	require.NoError(t, err)
	return screen{cmd{Action: command.AcceptProblem, ID: problemID, Version: rows.Data[0].Version}, rows.Data[0].Title}
}

func TestNoTextIsPublicThatAnAcceptingScreenDidNotShow(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			d, random := open(t), rand.New(rand.NewPCG(seed, 0))
			first, id := d.File(bug("orders"))
			reports, screens := []string{first}, []screen{readScreen(t, d, 0, id, first)}
			var accepted string
			var published int
			for step := range 80 {
				report := reports[random.IntN(len(reports))]
				next := cmd{ID: report}
				switch random.IntN(9) {
				case 0:
					req := better("")
					req.Submission.Title += fmt.Sprint("title", step, "x")
					req.Submission.Summary += fmt.Sprint("summary", step, "x")
					if filed, joined := d.File(req); joined == id {
						reports = append(reports, filed)
					}
				case 1:
					d.Exec(`UPDATE reports SET body = jsonb_insert(body, '{evidence,-1}', $2, true) WHERE id = $1`,
						report, domain.Evidence{Content: fmt.Sprint("attached", step, "x"), AttachedAt: d.Problem(id).LastSeen})
				case 2, 3:
					screens = append(screens, readScreen(t, d, random.IntN(3), id, report))
				case 4, 5, 6:
					read := screens[max(len(screens)-1-random.IntN(2), 0)]
					if _, err := d.Commands.Run(t.Context(), commandtest.Admin, read.accept); err == nil {
						accepted += read.text
					}
				case 7:
					next.Action = []command.Action{command.RejectReport, command.RestoreReport}[random.IntN(2)]
				case 8:
					next = cmd{Action: command.SetProblemStatus, ID: id, Status: domain.StatusOpen}
				}
				if next.Action != "" {
					d.Run(next)
				}
				public := publicCard(t, d, id).Report
				texts := []string{public.Title, public.Summary}
				for _, e := range public.Evidence {
					texts = append(texts, e.Content)
				}
				for _, text := range texts {
					require.Contains(t, accepted, text, "step %d", step)
					published += len(text)
				}
			}
			assert.Positive(t, published)
		})
	}
}
