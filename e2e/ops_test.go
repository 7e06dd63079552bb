package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"earshot/integrations/github/githubtest"
	"earshot/integrations/slack/slacktest"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/operator/query"
)

// read gets the data of a path of the operator API.
func read[T any](w *world, path string) T {
	w.t.Helper()
	return field[T](w.t, w.call(http.StatusOK, http.MethodGet, "/ops/v1"+path, nil), "data")
}

func TestMergeClosesTheSpareIssueAndASplitSticks(t *testing.T) {
	w := newWorld(t, setup{})
	kept := w.file(defect(1))
	w.issues(1)
	spare := w.file(defect(2))
	w.issues(2)

	w.command("/problems/"+*spare.ProblemID+"/merge", fmt.Sprintf(`{"into": %q}`, *kept.ProblemID))
	issues := w.issues(2)
	require.False(t, issues[0].Closed)
	require.Equal(t, []any{true, "duplicate", issues[0].Number}, []any{issues[1].Closed, issues[1].Reason, issues[1].DuplicateOf})
	require.Equal(t, kept.ProblemID, w.receipt(spare.ID).DuplicateOf)
	require.Equal(t, kept.ProblemID, w.file(defect(2), from(1)...).DuplicateOf)
	w.await("the spare report's workflow to end", func() bool { return !w.running("report/" + *spare.FeedbackID) })

	split := field[command.Result](t, w.command("/reports/"+*spare.FeedbackID+"/split", ""), "data").ProblemID
	require.Equal(t, domain.ReceiptAccepted, w.receipt(spare.ID).Status)
	require.Equal(t, split, *w.file(defect(2), from(2)...).DuplicateOf)
	require.Equal(t, kept.ProblemID, w.file(defect(1), from(3)...).DuplicateOf)
	require.Equal(t, w.issues(3)[2].URL, *read[query.ProblemDetail](w, "/problems/"+split).IssueURL)
}

func TestAProblemIsHandedToItsWorkspaceAndBack(t *testing.T) {
	w := newWorld(t, setup{config: `
platform: {slack: {channel: C0PLATFORM}}
workspaces:
  - {name: acme, domains: [api.acme.example], slack: {channel: C0ALERTS}, github: {repo: acme/api}}
  - {name: beta, domains: [api.beta.example]}
`})
	acme := field[query.Token](t, w.command("/tokens", `{"name": "al", "role": "operator", "workspace": "acme"}`), "data")
	asAcme := []string{"Authorization", "Bearer " + acme.Secret}
	unsure := critical(1)
	unsure.Signal.Blame = "unknown"
	problem := "/problems/" + *w.file(unsure).ProblemID
	require.Equal(t, "C0PLATFORM", w.alerts(1)[0].Channel)
	w.call(http.StatusNotFound, http.MethodGet, "/ops/v1"+problem, nil, asAcme...)

	w.command(problem+"/reassign", `{"workspace": "acme"}`)
	w.alerts(2)
	require.Len(t, w.slack.Messages(channel), 1)
	require.Empty(t, w.slack.Messages("C0PLATFORM")[0].Buttons(), "the platform's message can no longer act")
	require.False(t, w.issues(1)[0].Closed)
	require.Equal(t, problem, "/problems/"+*w.file(unsure, from(1)...).DuplicateOf)

	w.call(http.StatusOK, http.MethodPost, "/ops/v1"+problem+"/reassign", `{"workspace": "platform"}`, asAcme...)
	w.call(http.StatusNotFound, http.MethodGet, "/ops/v1"+problem, nil, asAcme...)
	require.True(t, w.issues(1)[0].Closed)
	require.Empty(t, w.slack.Messages(channel)[0].Buttons())
}

func TestReceiptsFollowEveryDecision(t *testing.T) {
	w := newWorld(t, setup{})
	first := w.file(defect(1))
	problem := "/problems/" + *first.ProblemID
	w.issues(1)

	w.command(problem+"/request-evidence", `{"message": "Which page size did you ask for?", "types": ["repro_steps"]}`)
	w.awaitReceipt(first.ID, "the request", func(r domain.Receipt) bool { return r.Status == domain.ReceiptNeedsEvidence })
	next := w.file(defect(1), from(1)...)
	require.Equal(t, domain.ReceiptNeedsEvidence, next.Status)
	require.Equal(t, "Which page size did you ask for?", next.EvidenceRequest.Message)
	require.Len(t, w.issues(1)[0].Comments, 1, "the issue is told of the request once")

	w.command("/reports/"+*next.FeedbackID+"/reject", `{"reason": "That was a sandbox key."}`)
	require.Equal(t, "That was a sandbox key.", *w.receipt(next.ID).Reason)

	w.command(problem+"/workaround", `{"text": "Pass page_size instead."}`)
	w.command(problem+"/resolve", `{"next_release": true}`)
	meanwhile := w.file(defect(1), from(2)...)
	require.Equal(t, domain.ReceiptDuplicate, meanwhile.Status)
	require.Equal(t, &domain.KnownIssue{
		Status: domain.StatusResolved, Resolution: new(domain.ResolutionFixed), Workaround: new("Pass page_size instead."),
	}, meanwhile.KnownIssue)

	w.command("/releases", `{"workspace": "default", "version": "v2.4.0", "commit": "0a1b2c3", "environment": "production"}`)
	require.Equal(t, "v2.4.0", *w.receipt(first.ID).KnownIssue.FixedIn)
	require.Equal(t, domain.ReceiptAccepted, w.receipt(first.ID).Status)
	require.Equal(t, "completed", w.issues(1)[0].Reason)
}

func TestASnoozedProblemIsQuietUntilItsCountOrItsTime(t *testing.T) {
	w := newWorld(t, setup{})
	problem := "/problems/" + *w.file(critical(1)).ProblemID
	alert := w.alerts(1)[0]

	w.command(problem+"/snooze", `{"count": 2}`)
	w.file(critical(1), from(1)...)
	w.idle()
	require.Len(t, read[[]query.Problem](w, "/problems?snoozed=true"), 1)
	require.Empty(t, w.slack.Thread(alert))
	w.file(critical(1), from(2)...)
	w.await("the thread to be told", func() bool { return len(w.slack.Thread(alert)) == 1 })

	w.command(problem+"/snooze", `{"until": "2s"}`)
	w.await("the snooze to end", func() bool { return read[query.ProblemDetail](w, problem).Snooze == nil })
}

func TestABlockedSourcesIssuesAreClosedAndItsNextReportIsRejected(t *testing.T) {
	w := newWorld(t, setup{})
	shared := w.file(defect(1), from(2)...)
	w.issues(1)
	w.file(defect(1), from(1)...)
	spam := w.file(defect(2), from(1)...)
	w.issues(2)

	source := fmt.Sprintf(`{"source": %q}`, read[query.ReportDetail](w, "/reports/"+*spam.FeedbackID).Source)
	require.EqualValues(t, 2, field[command.Result](t, w.command("/sources/block", source), "data").Count)
	require.Equal(t, domain.ReceiptRejected, w.receipt(spam.ID).Status)
	require.Equal(t, domain.ReceiptAccepted, w.receipt(shared.ID).Status)
	later := w.file(critical(3), from(1)...)
	require.Equal(t, domain.ReceiptRejected, later.Status)
	issues := w.issues(2)
	require.Equal(t, []any{false, true, "not_planned"}, []any{issues[0].Closed, issues[1].Closed, issues[1].Reason})
	require.Empty(t, w.slack.All())

	w.command("/sources/unblock", source)
	w.command("/reports/"+*later.FeedbackID+"/restore", "")
	require.Equal(t, domain.ReceiptAccepted, w.triaged(later.ID).Status)
	require.Equal(t, domain.ReceiptDuplicate, w.file(critical(3), from(1)...).Status)
	w.alerts(1)
}

func TestNothingIsWrittenWhilePausedAndResumingDoesNotFlood(t *testing.T) {
	const problems, storm = 12, 3
	w := newWorld(t, setup{publishing: map[string]string{"storm_alerts": fmt.Sprint(storm)}})
	w.command("/pause", "")
	for n := range problems {
		w.file(critical(n), from(n)...)
	}
	w.idle()
	require.Empty(t, w.slack.All())
	require.Empty(t, w.github.Calls(githubtest.Writes...))
	require.True(t, read[query.Status](w, "/status").Paused)

	w.command("/resume", "")
	w.alerts(storm + 1)
	w.issues(storm + 1)
}

func TestARetrySendsWhatWasParked(t *testing.T) {
	w := newWorld(t, setup{errorsExpected: true})
	w.slack.SetChannel(slacktest.Channel{ID: channel, Name: "alerts", Archived: true})
	problem := *w.file(critical(1)).ProblemID
	w.awaitParked(problem)
	require.EqualValues(t, 1, read[query.Status](w, "/status").DeliveriesParked)
	require.Contains(t, read[query.Parked](w, "/parked").Deliveries[0].Reason, "archived")

	w.slack.SetChannel(slacktest.Channel{ID: channel, Name: "alerts"})
	w.command("/problems/"+problem+"/retry", "")
	w.alerts(1)
	status := read[query.Status](w, "/status")
	require.Zero(t, status.DeliveriesParked+status.DeliveriesPending)
}
