package dashboard_test

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
)

// standing is all that an undo must put back, of a report and its problem.
func (s *site) standing(reportID string) string {
	s.t.Helper()
	r, err := s.Queries.Report(s.t.Context(), admin, reportID)
	require.NoError(s.t, err)
	p, err := s.Queries.Problem(s.t.Context(), admin, *r.ProblemID)
	require.NoError(s.t, err)
	return fmt.Sprintln(r.Status, r.OwnStatus, r.Rejected, "problem", p.Status, p.Resolution, p.AcceptedAt != nil, p.Snooze, p.Workaround, p.ReportCount)
}

func TestUndoPutsBackHowThingsStood(t *testing.T) {
	s := newSite(t)
	v := s.signIn(adminToken)
	n := 0
	for _, before := range []command.Command{
		{}, {Action: command.AcceptProblem}, {Action: command.SetProblemStatus, Status: "reviewed"}, {Action: command.Snooze, Count: 5, UntilSpike: true},
		{Action: command.Resolve}, {Action: command.Ignore}, {Action: command.RejectProblem},
	} {
		for _, action := range []command.Action{
			command.AcceptProblem, command.RejectProblem, command.Resolve, command.Ignore, command.Reopen, command.SetProblemStatus,
			command.Snooze, command.Unsnooze, command.SetWorkaround,
			command.AcceptReport, command.RejectReport, command.RestoreReport, command.SetReportStatus,
		} {
			n++
			source := fmt.Sprint(before.Action, " then ", action)
			report, problem := s.file("acme", rig.Word(n*977))
			if before.ID = problem; before.Action != "" {
				s.run(before)
			}
			was := s.standing(report)
			id := map[string]string{command.SubjectProblem: problem, command.SubjectReport: report}[action.Subject()]
			steps := v.post("/commands", url.Values{"command": {string(action)}, "id": {id}, "status": {"open"}, "text": {"Retry."}}).all(undoSteps)
			if len(steps) > 0 {
				assert.Contains(t, v.post("/commands/undo", url.Values{"step": steps}).body, "Undone.", source)
			}
			assert.Equal(t, was, s.standing(report), source)
		}
	}
}

const undoSteps = `name="step" value="([^"]*)"`

func TestUndoingAMoveOrASplitRegroups(t *testing.T) {
	s := newSite(t)
	v := s.signIn(adminToken)
	s.file("acme", "alpha")
	duplicate, _ := s.file("acme", "alpha")
	lone, other := s.file("acme", "omega")
	_, third := s.file("acme", "sigma")
	for _, form := range []url.Values{
		{"command": {"report.split"}, "id": {duplicate}},
		{"command": {"report.mark-duplicate"}, "id": {duplicate}, "other": {other}},
		{"command": {"report.mark-duplicate"}, "id": {lone}, "other": {third}},
	} {
		was := s.standing(form.Get("id"))
		steps := v.post("/commands", form).all(undoSteps)
		require.NotEmpty(t, steps)
		v.post("/commands/undo", url.Values{"step": steps})
		assert.Equal(t, was, s.standing(form.Get("id")), form)
	}
}

func TestABulkCommandSaysWhatItRefused(t *testing.T) {
	s := newSite(t)
	v := s.signIn(adminToken)
	_, open := s.file("acme", "alpha")
	_, fixed := s.file("acme", "omega")
	s.run(command.Command{Action: command.Resolve, ID: fixed})
	answer := v.post("/commands", url.Values{"command": {"problem.snooze"}, "id": {open, fixed}})
	assert.Contains(t, answer.body, "Snoozed 1 problem.")
	assert.Contains(t, answer.body, "1 refused: a resolved problem cannot be snoozed")
	steps := answer.all(undoSteps)
	require.Len(t, steps, 1)
	assert.Regexp(t, "^command=problem.unsnooze&.*id="+open, steps[0])
	assert.Equal(t, http.StatusBadRequest, v.post("/commands", url.Values{"command": {"problem.snooze"}}).status)
	assert.Equal(t, http.StatusNotFound, v.post("/commands", url.Values{"command": {"problem.explode"}, "id": {open}}).status)
}

func TestUndoPublishesNothingThatWasNotAcceptedBefore(t *testing.T) {
	s := newSite(t)
	v := s.signIn(adminToken)
	for n, action := range []command.Action{command.Resolve, command.Ignore, command.SetProblemStatus, command.AcceptProblem} {
		_, id := s.file("acme", rig.Word(n*977))
		s.run(command.Command{Action: command.AcceptProblem, ID: id, Extent: domain.ExtentExcerpt})
		was, err := s.Queries.Problem(t.Context(), admin, id)
		require.NoError(t, err)

		form := url.Values{"command": {string(action)}, "id": {id}, "version." + id: {was.Version}, "status": {"open"}}
		steps := v.post("/commands", form).all(undoSteps)
		require.Contains(t, v.post("/commands/undo", url.Values{"step": steps}).body, "Undone.", action)
		now, err := s.Queries.Problem(t.Context(), admin, id)
		require.NoError(t, err)
		assert.Equal(t, was.Acceptance, now.Acceptance, action)
	}
}

func TestAStalePageOrUndoDoesNotOverwriteAColleague(t *testing.T) {
	s := newSite(t)
	v := s.signIn(adminToken)
	_, id := s.file("acme", "alpha")
	shown := v.get("/").all(`data-version="([^"]*)"`)
	ignore := url.Values{"command": {"problem.ignore"}, "id": {id}, "version." + id: shown}
	steps := v.post("/commands", ignore).all(undoSteps)
	s.run(command.Command{Action: command.Resolve, ID: id, FixedIn: "v9"})

	answer := v.post("/commands", ignore)
	assert.Equal(t, http.StatusConflict, answer.status)
	assert.Contains(t, answer.body, "now fixed in v9")
	assert.Contains(t, v.post("/commands/undo", url.Values{"step": steps}).body, "now fixed in v9")
	now, err := s.Queries.Problem(t.Context(), admin, id)
	require.NoError(t, err)
	assert.Equal(t, "v9", now.FixedIn)
}
