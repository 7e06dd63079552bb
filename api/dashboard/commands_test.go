package dashboard_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/operator/query"
)

// undoForm returns the fields of a toast's Undo button.
func undoForm(toast reply) url.Values {
	form := url.Values{}
	for _, name := range []string{"command", "undo_id", "id"} {
		form[name] = toast.all(`name="` + name + `" value="([^"]*)"`)
	}
	return form
}

func (s *site) problem(id string) query.ProblemDetail {
	s.t.Helper()
	p, err := s.Queries.Problem(s.t.Context(), admin, id)
	require.NoError(s.t, err)
	return p
}

func TestABulkCommandSaysWhatItRefusedAndUndoesTheRest(t *testing.T) {
	s := newSite(t)
	v := s.signIn(adminToken)
	_, open := s.file("acme", "alpha")
	_, fixed := s.file("acme", "omega")
	s.run(command.Command{Action: command.Resolve, ID: fixed})
	toast := v.post("/commands", url.Values{"command": {"problem.snooze"}, "id": {open, fixed}})
	assert.Contains(t, toast.body, "Snoozed 1 problem.")
	assert.Contains(t, toast.body, "1 refused: a resolved problem cannot be snoozed")
	assert.Contains(t, toast.body, "You can undo this for 60 minutes.")

	assert.Contains(t, v.post("/commands", undoForm(toast)).body, "Undone.")
	assert.Nil(t, s.problem(open).Snooze)
	assert.Equal(t, domain.StatusResolved, s.problem(fixed).Status)
	assert.Equal(t, http.StatusBadRequest, v.post("/commands", url.Values{"command": {"problem.snooze"}}).status)
	assert.Equal(t, http.StatusNotFound, v.post("/commands", url.Values{"command": {"problem.explode"}, "id": {open}}).status)
}

func TestAStalePageOrUndoDoesNotOverwriteAColleague(t *testing.T) {
	s := newSite(t)
	v := s.signIn(adminToken)
	_, id := s.file("acme", "alpha")
	shown := v.get("/").all(`data-version="([^"]*)"`)
	ignore := url.Values{"command": {"problem.ignore"}, "id": {id}, "version." + id: shown}
	undo := undoForm(v.post("/commands", ignore))
	s.run(command.Command{Action: command.Resolve, ID: id, FixedIn: "v9"})

	refused := v.post("/commands", ignore)
	assert.Equal(t, http.StatusConflict, refused.status)
	assert.Contains(t, refused.body, "now fixed in v9")
	assert.Contains(t, v.post("/commands", undo).body, "has since run resolve")
	assert.Equal(t, "v9", s.problem(id).FixedIn)
}
