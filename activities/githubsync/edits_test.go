package githubsync_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/integrations/github/githubtest"
	"earshot/internal/operator/command"
	"earshot/internal/operator/command/commandtest"
)

func retitle(title string) func(*githubtest.Issue) {
	return func(i *githubtest.Issue) { i.Title = title }
}

func (f *fixture) writes() int {
	return len(f.github.Calls(githubtest.OpUpdate)) + len(f.github.Calls(githubtest.OpAssign)) + len(f.github.Calls(githubtest.OpUnassign))
}

func TestATitleFollowsBothWaysAndIsNeverWrittenBack(t *testing.T) {
	eitherWay(t, func(t *testing.T, f *fixture, learn func(...githubtest.Delivery)) {
		id := f.published()
		original := f.github.Issue(repo, 1).Title
		late := f.dev.Edit(repo, 1, retitle("Stale"))
		for _, title := range []string{"Charges fail since #12", original, "Charges fail"} {
			learn(f.dev.Edit(repo, 1, retitle(title)), late)
			f.publish(id)
			assert.Equal(t, title, f.problem(id).Title)
			assert.Equal(t, title, f.github.Issue(repo, 1).Title)
		}
		assert.Zero(t, f.writes())

		for _, title := range []string{"Ask @dev about charges", "Charges are refused"} {
			f.Run(command.Command{Action: command.Edit, ID: id, Title: &title})
			f.publish(id)
			learn(f.dev.Edit(repo, 1, func(*githubtest.Issue) {}))
			f.publish(id)
			assert.Equal(t, title, f.problem(id).Title)
		}
		assert.Equal(t, "Charges are refused", f.github.Issue(repo, 1).Title)
		assert.Equal(t, []int{2, 3}, []int{f.writes(), f.commandsFromGitHub()})

		learn(f.dev.Edit(repo, 1, retitle("Charges fail")))
		assert.Equal(t, "Charges fail", f.problem(id).Title, "a title that it had before is news again")
	})
}

func TestAnAssigneeFollowsBothWaysAndIsNeverWrittenBack(t *testing.T) {
	eitherWay(t, func(t *testing.T, f *fixture, learn func(...githubtest.Delivery)) {
		f.github.SetPermission(repo, "ann", githubtest.PermissionWrite)
		id := f.published()
		settled := func(assignee string, logins ...string) {
			t.Helper()
			f.publish(id)
			learn(f.dev.Edit(repo, 1, func(*githubtest.Issue) {}))
			f.publish(id)
			require.Equal(t, assignee, f.problem(id).Assignee)
			require.ElementsMatch(t, logins, f.github.Issue(repo, 1).Assignees)
		}
		late := f.dev.Assign(repo, 1, "dev")
		learn(late)
		settled("dev", "dev")
		learn(f.dev.Assign(repo, 1, "dev", "ann"))
		settled("dev", "dev", "ann")
		learn(f.dev.Assign(repo, 1, "ann"))
		settled("ann", "ann")
		learn(f.dev.Assign(repo, 1), late)
		settled("")
		assert.Zero(t, f.writes())

		for _, step := range [][]string{{"ann", "ann"}, {"dev", "dev"}, {"cy@acme.example"}, {"stranger"}, {"ann", "ann"}, {""}} {
			f.Run(command.Command{Action: command.Assign, ID: id, Assignee: step[0]})
			settled(step[0], step[1:]...)
		}
		assert.Equal(t, []int{6, 3}, []int{f.writes(), f.commandsFromGitHub()})
		assert.Empty(t, f.github.Violations())
	})
}

func TestTheRoutesAssigneesTakeNoProblem(t *testing.T) {
	f := newFixtureWith(t, `
publishing: {github_interval: 1ms}
workspaces:
  - {name: acme, github: {repo: acme/api, assignees: [dev]}}`)
	id := f.published()
	f.poll()
	// So it was with an issue that the first version opened.
	f.Exec(`UPDATE deliveries SET issue_sync = NULL`)
	f.poll()
	assert.Equal(t, []string{"dev"}, f.github.Issue(repo, 1).Assignees)
	assert.Empty(t, f.problem(id).Assignee)
}

func TestAnIssueListsOtherReportsRequestIDsUnlessItIsPublic(t *testing.T) {
	f := newFixture(t)
	id := f.published()
	duplicate := commandtest.Bug("pay/charges")
	duplicate.Submission.Evidence[0].Content += "\nX-Request-Id: req_77c1d8"
	f.File(duplicate)
	f.Run(command.Command{Action: command.AcceptProblem, ID: id, Version: f.Problem(id).Version})
	f.publish(id)
	assert.Contains(t, f.github.Issue(repo, 1).Body, "Request ids\n\n```text\nreq_77c1d8\n```")

	f.github.Configure(repo, githubtest.Settings{Public: true})
	require.NoError(t, f.DB.SetRepositoryPublic(t.Context(), repo, true))
	f.publish(id)
	assert.NotContains(t, f.github.Issue(repo, 1).Body, "req_77c1d8")
}
