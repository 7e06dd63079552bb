package github_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/integrations/github"
	"earshot/integrations/github/githubtest"
)

func TestUpdateKeepsWhatPeopleWrote(t *testing.T) {
	type issue = *githubtest.Issue
	for name, c := range map[string]struct {
		edit       func(issue)
		title      string
		bodyMoves  bool
		keeps      string
		afterErase string
	}{
		"nothing":   {edit: func(issue) {}, title: "Third", bodyMoves: true},
		"line ends": {edit: func(i issue) { i.Body = strings.ReplaceAll(i.Body, "\n", "\r\n") }, title: "Third", bodyMoves: true},
		"title":     {edit: func(i issue) { i.Title = "Mine" }, title: "Mine", bodyMoves: true},
		"above":     {edit: func(i issue) { i.Body = "Note\r\n" + i.Body }, title: "Third", bodyMoves: true, keeps: "Note\r\n", afterErase: "Note"},
		"below":     {edit: func(i issue) { i.Body += "\nNote" }, title: "Third", bodyMoves: true, keeps: "\nNote", afterErase: "Note"},
		"inside":    {edit: func(i issue) { i.Body = strings.Replace(i.Body, "It fails.", "It fails. Note", 1) }, title: "Third", keeps: "Note"},
		"no closing marker": {
			edit:  func(i issue) { i.Body = "Note\n" + i.Body[:strings.LastIndex(i.Body, "<!--")] },
			title: "Orders fail", keeps: "Note", afterErase: "Note",
		},
		"no markers": {edit: func(i issue) { i.Body = "Note: It fails." }, title: "Orders fail", keeps: "Note"},
		"no room":    {edit: func(i issue) { i.Body += strings.Repeat("n", 65536-len(i.Body)) }, title: "Third", keeps: "nnn"},
	} {
		t.Run(name, func(t *testing.T) {
			server, client := setup(t, githubtest.Options{})
			create(t, client)
			server.As("dev").Edit(repo, 1, func(i issue) {
				c.edit(i)
				i.Labels, i.Assignees = []string{"p1"}, []string{"dev"}
			})
			for _, d := range []github.Draft{draft("Second", 200), draft("Third", 300)} {
				d.Labels = []string{"agent"}
				_, err := client.Update(t.Context(), repo, 1, github.Edit{Draft: &d})
				require.NoError(t, err)
			}
			got := server.Issue(repo, 1)
			assert.Equal(t, c.title, got.Title)
			assert.Equal(t, c.bodyMoves, strings.Contains(got.Body, "300 reports"))
			assert.Contains(t, got.Body, c.keeps)
			assert.Equal(t, []string{"p1"}, got.Labels)
			assert.Equal(t, []string{"dev"}, got.Assignees)

			erased := github.RenderCard(withheld())
			_, err := client.Update(t.Context(), repo, 1, github.Edit{Draft: &erased, Overwrite: true})
			require.NoError(t, err)
			got = server.Issue(repo, 1)
			assert.Equal(t, erased.Title, got.Title)
			assert.Contains(t, got.Body, erased.Body)
			assert.Contains(t, got.Body, c.afterErase)
			assert.NotContains(t, got.Body, "It fails.")
			assert.Empty(t, server.Violations())
		})
	}
}

func TestUpdateWritesNothingWhenNothingDiffers(t *testing.T) {
	server, client := setup(t, githubtest.Options{})
	create(t, client)
	server.As("dev").Edit(repo, 1, func(i *githubtest.Issue) { i.Body = strings.ReplaceAll(i.Body, "\n", "\r\n") })
	_, err := client.Update(t.Context(), repo, 1, github.Edit{Draft: new(draft("Orders fail", 1)), State: &github.State{}})
	require.NoError(t, err)
	assert.Empty(t, server.Calls(githubtest.OpUpdate))
}

func TestUpdateClosesAsDuplicateAndReopens(t *testing.T) {
	server, client := setup(t, githubtest.Options{})
	create(t, client)
	create(t, client)
	duplicate := github.Edit{State: &github.State{Closed: true, Reason: github.ReasonDuplicate, DuplicateOf: 1}}
	_, err := client.Update(t.Context(), repo, 2, duplicate)
	require.NoError(t, err)
	assert.Equal(t, 1, server.Issue(repo, 2).DuplicateOf)

	reopened, err := client.Update(t.Context(), repo, 2, github.Edit{State: &github.State{}})
	require.NoError(t, err)
	assert.False(t, reopened.Closed)

	server.As("dev").Delete(repo, 1)
	closed, err := client.Update(t.Context(), repo, 2, duplicate)
	require.NoError(t, err)
	assert.True(t, closed.Closed)
	assert.Equal(t, github.ReasonDuplicate, server.Issue(repo, 2).Reason)
}
