package githubsync_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/activities/delivery/deliverytest"
	"earshot/integrations/github/githubtest"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
)

type learner = func(...githubtest.Delivery)

func TestProblemFollowsItsIssue(t *testing.T) {
	eitherWay(t, func(t *testing.T, f *fixture, learn learner) {
		id := f.published()
		for reason, want := range map[string]domain.Resolution{
			"completed": domain.ResolutionFixed, "not_planned": domain.ResolutionIgnored, "duplicate": domain.ResolutionIgnored,
		} {
			learn(f.dev.Close(repo, 1, reason))
			assert.Equal(t, want, f.problem(id).Resolution)
			assert.Contains(t, f.problem(id).LastAction, "github:dev")
			f.publish(id)
			learn(f.dev.Reopen(repo, 1))
			assert.Equal(t, domain.StatusOpen, f.problem(id).Status)
			f.publish(id)
		}
		assert.Equal(t, 6, f.commandsFromGitHub())
		for _, call := range f.github.Calls(githubtest.OpUpdate) {
			assert.NotContains(t, call.Body, `"state"`, "the state is not written back")
		}
	})
}

func TestLateAndRepeatedWebhooksChangeNothing(t *testing.T) {
	for name, apart := range map[string]bool{"in one second": false, "seconds apart": true} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			id := f.published()
			f.nextSecond()
			closed := f.dev.Close(repo, 1, "completed")
			if apart {
				f.nextSecond()
			}
			f.hear(f.dev.Reopen(repo, 1), closed, closed)
			closed.ID = "replayed"
			f.hear(closed)
			assert.Equal(t, domain.StatusOpen, f.problem(id).Status)
			assert.Zero(t, f.commandsFromGitHub())
		})
	}
}

func TestOwnWritesAreNotObeyed(t *testing.T) {
	f := newFixture(t)
	id := f.published()
	f.github.SetWebhook(f.hookURL, secret)
	for _, action := range []command.Action{command.Resolve, command.Reopen, command.Resolve} {
		f.Run(command.Command{Action: action, ID: id})
		f.publish(id)
	}
	f.Run(command.Command{Action: command.Ignore, ID: id})
	f.nextSecond()
	f.publish(id)
	f.until(func() bool { return f.Count(`SELECT count(*) FROM github_events`) == 3 })
	f.poll()
	assert.Equal(t, domain.ResolutionIgnored, f.problem(id).Resolution, "though the issue says completed")
	assert.Zero(t, f.commandsFromGitHub())

	// The token may be a person's own.
	f.hear(f.github.As(githubtest.Login).Reopen(repo, 1))
	assert.Equal(t, domain.StatusOpen, f.problem(id).Status)
}

func TestOwnWriteWithALostAnswerIsNotObeyed(t *testing.T) {
	f := newFixture(t)
	id := f.published()
	f.github.Inject(githubtest.Fault{Op: githubtest.OpUpdate, Drop: true, Times: 1})
	f.Run(command.Command{Action: command.Resolve, ID: id})
	f.until(func() bool {
		deliverytest.Step(t.Context(), t, f.DB, f.publisher, id)
		return f.github.Issue(repo, 1).Closed
	})
	f.Run(command.Command{Action: command.Reopen, ID: id})
	f.poll()
	f.publish(id)
	assert.Equal(t, domain.StatusOpen, f.problem(id).Status)
	assert.False(t, f.github.Issue(repo, 1).Closed)
}

func TestLaterDecisionBeatsAnEarlierClosing(t *testing.T) {
	eitherWay(t, func(t *testing.T, f *fixture, learn learner) {
		id := f.published()
		closed := f.dev.Close(repo, 1, "completed")
		f.nextSecond()
		f.Run(command.Command{Action: command.Ignore, ID: id})
		learn(closed)
		assert.Equal(t, domain.ResolutionIgnored, f.problem(id).Resolution)
		assert.True(t, f.delivery(id).Closed)
	})
}

func TestReopeningAMergedIssueStartsNoFight(t *testing.T) {
	f := newFixture(t)
	id := f.published()
	f.Run(command.Command{Action: command.Merge, ID: id, Into: f.report("users/me")})
	f.publish(id)
	f.hear(f.dev.Reopen(repo, 1))
	f.publish(id)
	assert.Equal(t, domain.ResolutionMerged, f.problem(id).Resolution)
	assert.False(t, f.github.Issue(repo, 1).Closed)
}

func TestOtherPeoplesIssuesAreIgnored(t *testing.T) {
	eitherWay(t, func(t *testing.T, f *fixture, learn learner) {
		id := f.published()
		copied := githubtest.Issue{Title: "Copy", Body: f.github.Issue(repo, 1).Body}
		f.dev.Open("acme/web", copied)
		copied.PullRequest = true
		f.dev.Open(repo, copied)
		learn(f.dev.Close("acme/web", 1, "completed"), f.dev.Close(repo, 2, "completed"), f.dev.Comment(repo, 2, "/earshot evidence"))
		assert.Zero(t, f.commandsFromGitHub())
		assert.Equal(t, repo, f.delivery(id).Target)
	})
}

func TestEvidenceCommandNeedsAPersonWithWriteAccess(t *testing.T) {
	eitherWay(t, func(t *testing.T, f *fixture, learn learner) {
		id := f.published()
		f.github.SetPermission(repo, "reader", githubtest.PermissionRead)
		f.github.SetPermission(repo, "helper[bot]", githubtest.PermissionWrite)
		for _, login := range []string{"stranger", "reader", "helper[bot]"} {
			learn(f.github.As(login).Comment(repo, 1, "/earshot evidence anything"))
		}
		learn(f.dev.Comment(repo, 1, "> /earshot evidence quoted"), f.dev.Comment(repo, 1, "/earshot evidenced"))
		require.Nil(t, f.problem(id).EvidenceRequest)

		asked := f.dev.Comment(repo, 1, " /Earshot  Evidence Send a log_excerpt,\r\nplease.\r\n")
		learn(asked)
		request := f.problem(id).EvidenceRequest
		require.NotNil(t, request)
		assert.Equal(t, "Send a log_excerpt,\nplease.", request.Message)
		assert.Equal(t, []domain.EvidenceType{domain.EvidenceLog}, request.Types)

		learn(f.dev.Comment(repo, 1, "/earshot evidence The request id."))
		f.hear(asked)
		f.poll()
		assert.Equal(t, "The request id.", f.problem(id).EvidenceRequest.Message)
		assert.Equal(t, 2, f.commandsFromGitHub())
	})
}

func TestOutageLosesNoWebhook(t *testing.T) {
	f := newFixture(t)
	id := f.published()
	f.github.Inject(githubtest.Fault{Status: 503})
	f.deliver(f.dev.Comment(repo, 1, "/earshot evidence The request id."))
	require.NoError(t, f.ApplyEvents(t.Context()))
	require.Nil(t, f.problem(id).EvidenceRequest)
	f.github.ClearFaults()
	f.drain()
	assert.NotNil(t, f.problem(id).EvidenceRequest)

	f.github.Inject(githubtest.Fault{Status: 503})
	f.hear(f.dev.Close(repo, 1, "completed"))
	assert.Equal(t, domain.ResolutionFixed, f.problem(id).Resolution)
}

func TestPollOutlastsEmptyLists(t *testing.T) {
	f := newFixture(t)
	id := f.published()
	f.poll(f.dev.Close(repo, 1, "completed"))
	f.dev.Reopen(repo, 1)
	f.dev.Comment(repo, 1, "/earshot evidence The request id.")
	f.github.Inject(githubtest.Fault{Op: githubtest.OpList, EmptyList: true, Times: 1}, githubtest.Fault{Op: githubtest.OpListComments, EmptyList: true, Times: 1})
	for range 4 {
		f.poll()
	}
	assert.Equal(t, domain.StatusReviewed, f.problem(id).Status)
	assert.Len(t, f.github.Calls(githubtest.OpListComments), 2, "comments that were read are not read again")
}

func TestRateLimitOnAReadStopsEveryProcess(t *testing.T) {
	f := newFixture(t)
	f.published()
	f.github.Inject(githubtest.Fault{Status: 429, RetryAfter: time.Hour})
	require.Error(t, f.Poll(t.Context()))
	calls := len(f.github.Calls())

	other := f.newClient()
	_, readErr := other.GetIssue(t.Context(), repo, 1)
	_, writeErr := other.Assign(t.Context(), repo, 1, []string{"dev"})
	for _, err := range []error{readErr, writeErr} {
		var failure *domain.Failure
		require.ErrorAs(t, err, &failure)
		assert.Greater(t, failure.RetryAfter, 50*time.Minute)
	}
	assert.Len(t, f.github.Calls(), calls)
}

func TestIssueIsFollowedWhereverItMoves(t *testing.T) {
	eitherWay(t, func(t *testing.T, f *fixture, learn learner) {
		id := f.published()
		f.github.Rename(repo, "acme/core")
		learn(f.dev.Close("acme/core", 1, "completed"))
		assert.Equal(t, domain.ResolutionFixed, f.problem(id).Resolution)
		assert.Equal(t, "acme/core", f.delivery(id).Target)
		learn(f.dev.Reopen("acme/core", 1))

		f.dev.Open("acme/web", githubtest.Issue{Title: "Unrelated"})
		learn(f.dev.Transfer("acme/core", 1, "acme/web"))
		assert.Equal(t, f.github.Issue("acme/web", 2).URL, f.delivery(id).URL)

		learn(f.dev.Delete("acme/web", 2))
		f.publish(id)
		assert.Empty(t, f.delivery(id).URL)
		assert.Empty(t, f.github.Issues(repo), "a deleted issue is not opened again")
		f.Run(command.Command{Action: command.AcceptProblem, ID: id})
		f.publish(id)
		assert.Len(t, f.github.Issues(repo), 1)
	})
}

func TestDeploymentsAndReleasesBecomeReleases(t *testing.T) {
	f := newFixture(t)
	sha := f.dev.Push(repo, "Start", map[string]string{"a": ""})
	f.github.Rename(repo, "acme/core")
	require.NoError(t, f.RefreshRepositories(t.Context()))
	deployed := f.dev.Deploy(repo, githubtest.Deployment{Ref: "main", SHA: sha, Environment: "Production", State: "success"})
	f.hear(deployed, deployed,
		f.dev.Deploy(repo, githubtest.Deployment{Ref: "v1.0.0-rc1", SHA: sha, Environment: "staging", State: "success"}),
		f.dev.Deploy(repo, githubtest.Deployment{Ref: "v0.9", SHA: sha, Environment: "production", State: "failure"}),
		f.dev.Release(repo, "v1.0.0-rc2", true), f.dev.Release(repo, "v1.0.0", false), f.dev.Release("acme/web", "v7", false),
	)
	var releases []string
	require.NoError(t, f.DB.Pool.QueryRow(t.Context(),
		`SELECT array_agg(concat_ws(' ', workspace, environment, version, commit) ORDER BY id) FROM releases`).Scan(&releases))
	assert.Equal(t, []string{"acme production " + sha[:7] + " " + sha, "acme staging v1.0.0-rc1 " + sha, "acme production v1.0.0 "}, releases)
}
