package githubsync_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/integrations/github/githubtest"
	"earshot/internal/operator/command"
	"earshot/internal/store"
)

func TestRefreshStoresOnlyChanges(t *testing.T) {
	f := newFixture(t)
	refresh := func() store.RepositoryOwnershipRow {
		require.NoError(t, f.RefreshRepositories(t.Context()))
		row, err := f.DB.RepositoryOwnership(t.Context(), repo)
		require.NoError(t, err)
		return row
	}
	assert.Empty(t, refresh().Files)

	f.dev.Push(repo, "Start", map[string]string{"docs/CODEOWNERS": "* @docs", "CODEOWNERS": "* @root", "pay/a.go": ""})
	first := refresh()
	assert.Equal(t, "* @root", first.Codeowners)
	assert.Contains(t, first.Files, "pay/a.go")

	assert.Equal(t, first, refresh())
	assert.Equal(t, 304, f.github.Calls(githubtest.OpTree)[2].Status)
	f.dev.Push(repo, "Edit", map[string]string{"pay/a.go": "package pay"})
	assert.Equal(t, first, refresh())

	f.dev.Push(repo, "Own", map[string]string{".github/CODEOWNERS": "* @first"})
	f.github.Configure(repo, githubtest.Settings{Public: true})
	f.github.Inject(githubtest.Fault{Op: githubtest.OpContents, Status: 500, Times: 1})
	require.Error(t, f.RefreshRepositories(t.Context()))
	assert.Equal(t, 1, f.Count(`SELECT count(*) FROM repositories WHERE public AND codeowners = '* @root'`))
	last := refresh()
	assert.Equal(t, "* @first", last.Codeowners)
	assert.True(t, last.ChangedAt.After(first.ChangedAt))
}

func (f *fixture) release(version, commit string, ago time.Duration) {
	f.Run(command.Command{
		Action: command.AddRelease, Workspace: "acme", Version: version, Commit: commit, ReleasedAt: time.Now().Add(-ago).Format(time.RFC3339),
	})
}

// twoReleases returns the only commit of the second release that touched payments.
func (f *fixture) twoReleases() string {
	f.release("v1", f.dev.Push(repo, "Start", map[string]string{"pay/a.go": "", "users/a.go": ""}), 2*time.Hour)
	culprit := f.github.As("payer").Push(repo, "Round totals\n\nDetails.", map[string]string{"pay/a.go": "1"})
	f.release("v2", f.dev.Push(repo, "Fix a typo", map[string]string{"README": ""}), time.Hour)
	f.dev.Push(repo, "Not released", map[string]string{"pay/a.go": "2"})
	return culprit
}

func TestSuspectsAreTheReleasesCommitsOnTheProblemsPaths(t *testing.T) {
	f := newFixture(t)
	culprit := f.twoReleases()
	charges, refunds := f.report("pay/charges"), f.report("pay/refunds")
	untouched, unmapped := f.report("users/me"), f.report("search")
	f.release("v3", "", -time.Minute)
	require.NoError(t, f.FindSuspects(t.Context()))

	for _, id := range []string{charges, refunds} {
		suspect := f.problem(id).Suspect
		require.NotNil(t, suspect)
		assert.Equal(t, "v2", suspect.Version)
		require.Len(t, suspect.Commits, 1)
		commit := suspect.Commits[0]
		assert.Equal(t, []string{culprit, "Round totals", "payer"}, []string{commit.SHA, commit.Subject, commit.Author})
	}
	assert.Nil(t, f.problem(untouched).Suspect)
	assert.Equal(t, "v2", f.problem(unmapped).Suspect.Version)
	assert.Empty(t, f.problem(unmapped).Suspect.Commits)
	assert.Len(t, f.github.Calls(), 3, "one comparison, and one list for each path")
	waiting, err := f.HasSuspects(t.Context())
	require.NoError(t, err)
	assert.False(t, waiting)
}

func TestOnlyARecentProductionReleaseIsSuspected(t *testing.T) {
	f := newFixture(t)
	f.release("old", "", 25*time.Hour)
	f.Run(command.Command{Action: command.AddRelease, Workspace: "acme", Version: "staged", Environment: "staging"})
	id := f.report("search")
	require.NoError(t, f.FindSuspects(t.Context()))
	require.Nil(t, f.problem(id).Suspect)

	f.release("told late", "", time.Minute)
	require.NoError(t, f.FindSuspects(t.Context()))
	assert.Equal(t, "told late", f.problem(id).Suspect.Version)
}

func TestOneCommitReleasedTwiceKeepsItsSuspects(t *testing.T) {
	f := newFixture(t)
	f.twoReleases()
	f.release("v3", f.dev.Push(repo, "Deploy", map[string]string{"README": "1"}), time.Minute)
	f.hear(f.dev.Release(repo, "v3.0.0", false))
	id := f.report("pay/charges")
	require.NoError(t, f.FindSuspects(t.Context()))
	suspect := f.problem(id).Suspect
	assert.Equal(t, "v3.0.0", suspect.Version)
	assert.Len(t, suspect.Commits, 1)
}

func TestFailedLookupIsRetriedUnlessItNeedsAnOperator(t *testing.T) {
	f := newFixture(t)
	f.twoReleases()
	id := f.report("pay/charges")
	f.report("pay/refunds")
	f.github.Inject(githubtest.Fault{Status: 502, Times: 1})
	require.Error(t, f.FindSuspects(t.Context()))
	assert.Len(t, f.github.Calls(), 1)
	require.NoError(t, f.FindSuspects(t.Context()))
	assert.Len(t, f.problem(id).Suspect.Commits, 1)

	id = f.report("users/me")
	f.github.Inject(githubtest.Fault{Status: 403})
	require.NoError(t, f.FindSuspects(t.Context()))
	assert.Equal(t, "v2", f.problem(id).Suspect.Version)
	assert.Empty(t, f.problem(id).Suspect.Commits)
}
