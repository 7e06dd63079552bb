package command_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/operator/command"
	"earshot/internal/operator/command/commandtest"
)

const acmeAPI = "api.acme.example"

func makePublic(d *commandtest.Installation, id string) {
	d.Run(command.Command{Action: command.SetWorkaround, ID: id, Text: "Send USD.", Public: new(true)})
}

func knownIssues(t *testing.T, d *commandtest.Installation, host string) []domain.PublicProblem {
	t.Helper()
	listed, err := d.Intake.KnownIssues(t.Context(), host, "")
	require.NoError(t, err)
	return listed
}

// meToo shares no words with any other report.
func meToo(problemID string) intake.Request {
	req := commandtest.Bug("orders")
	sub := &req.Submission
	sub.Title, sub.Summary, sub.Evidence = "Shipping labels come out mirrored", "The printed barcode cannot be scanned at the depot.", nil
	sub.ProblemID = problemID
	return req
}

func TestKnownIssuesHoldOnlyWhatAPersonMadePublic(t *testing.T) {
	t.Parallel()
	d := commandtest.New(t)
	_, id := d.File(commandtest.Bug("orders"))
	d.Run(command.Command{Action: command.SetWorkaround, ID: id, Text: "Send USD."})
	assert.Empty(t, knownIssues(t, d, acmeAPI))

	makePublic(d, id)
	assert.True(t, d.Problem(id).Public)
	assert.Empty(t, knownIssues(t, d, "api.beta.example"))
	assert.Empty(t, knownIssues(t, d, "elsewhere.example"))
	_, err := d.Intake.KnownIssues(t.Context(), "", "")
	require.ErrorContains(t, err, "domain is required")
	text, err := json.Marshal(knownIssues(t, d, "HTTPS://API.acme.example/v1"))
	require.NoError(t, err)
	assert.Contains(t, string(text), "Send USD.")
	assert.NotContains(t, string(text), "orders")

	d.Run(command.Command{Action: command.Edit, ID: id, Title: new("A program's title"), Unattended: true})
	assert.Nil(t, knownIssues(t, d, acmeAPI)[0].Title)
	d.Run(command.Command{Action: command.Edit, ID: id, Title: new("EUR is refused")})
	d.Run(command.Command{Action: command.SetWorkaround, ID: id, Text: "Send GBP."})
	entry := knownIssues(t, d, acmeAPI)[0]
	assert.Equal(t, []string{"EUR is refused", "Send GBP."}, []string{*entry.Title, *entry.Workaround})

	_, err = d.Commands.Run(t.Context(), commandtest.Admin,
		command.Command{Action: command.Resolve, ID: id, FixedIn: "see evil.example", Unattended: true})
	require.ErrorContains(t, err, "a person must")
	d.Run(command.Command{Action: command.Resolve, ID: id, FixedIn: "v2"})
	entry = knownIssues(t, d, acmeAPI)[0]
	assert.Equal(t, "v2", *entry.FixedIn)
	assert.Nil(t, entry.Workaround)
	d.Exec("UPDATE problems SET fixed_from = now() - interval '31 days'")
	assert.Empty(t, knownIssues(t, d, acmeAPI))
}

func TestAKnownIssueLeavesTheList(t *testing.T) {
	t.Parallel()
	d := commandtest.New(t)
	_, other := d.File(commandtest.Bug("invoices"))
	for resource, cmd := range map[string]command.Command{
		"orders":   {Action: command.SetWorkaround, Text: "Send USD.", Public: new(false)},
		"payouts":  {Action: command.SetWorkaround},
		"coupons":  {Action: command.RejectProblem},
		"webhooks": {Action: command.Merge, Into: other},
	} {
		_, cmd.ID = d.File(commandtest.Bug(resource))
		makePublic(d, cmd.ID)
		require.Len(t, knownIssues(t, d, acmeAPI), 1)
		d.Run(cmd)
		require.Empty(t, knownIssues(t, d, acmeAPI), resource)
	}
}

func TestAMergeMakesNoWorkaroundPublic(t *testing.T) {
	t.Parallel()
	d := commandtest.New(t)
	_, listed := d.File(commandtest.Bug("orders"))
	_, private := d.File(commandtest.Bug("invoices"))
	d.Run(command.Command{Action: command.SetWorkaround, ID: listed, Public: new(true)})
	d.Run(command.Command{Action: command.SetWorkaround, ID: private, Text: "Use the admin endpoint."})
	d.Run(command.Command{Action: command.Merge, ID: private, Into: listed})
	assert.Nil(t, knownIssues(t, d, acmeAPI)[0].Workaround)
}

func TestMakingAProblemPublicIsRefusedIfItsTitleHasChanged(t *testing.T) {
	t.Parallel()
	d := commandtest.New(t)
	_, id := d.File(commandtest.Bug("orders"))
	seen := d.Problem(id).Version
	d.Run(command.Command{Action: command.Edit, ID: id, Title: new("Our largest customer cannot pay")})
	_, err := d.Commands.Run(t.Context(), commandtest.Admin,
		command.Command{Action: command.SetWorkaround, ID: id, Text: "Send USD.", Public: new(true), Version: seen})
	require.Error(t, err)
	assert.Empty(t, knownIssues(t, d, acmeAPI))
}

func TestNamingAKnownIssueJoinsItAsAGuess(t *testing.T) {
	t.Parallel()
	d := commandtest.New(t)
	thin := commandtest.Bug("orders")
	thin.Submission.Evidence = nil
	first, id := d.File(thin)
	makePublic(d, id)

	named := meToo(id)
	named.Submission.Summary += ` Expected 201 from POST /v1/orders, but got 422 and the code label_mirrored whenever "format" is "zpl".`
	named.Submission.Evidence = []domain.Evidence{{Type: domain.EvidenceReproSteps, Content: "1. Set format=zpl. 2. Print. 3. Scan: E_417."}}
	report, joined := d.File(named)
	require.Equal(t, id, joined)
	assert.Equal(t, "Send USD.", d.Receipt(report).KnownIssue.PossibleWorkaround)
	require.Equal(t, report, d.Problem(id).BestReportID)
	assert.Equal(t, first, d.Problem(id).ShownReportID, "routes match on the report that is shown")

	named.Submission.ProblemID = ""
	_, apart := d.File(named)
	assert.NotEqual(t, id, apart, "the problem has not learnt to attract another fault")
	named.Submission.ProblemID = id
	_, sure := d.File(named)
	assert.Equal(t, apart, sure, "a sure match outweighs a name")
}

func TestANameIsIgnoredWhereAGuessMayNotGo(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*commandtest.Installation, string, *domain.Submission){
		"a private problem": func(d *commandtest.Installation, id string, _ *domain.Submission) {
			d.Run(command.Command{Action: command.SetWorkaround, ID: id, Text: "Send USD.", Public: new(false)})
		},
		"a fixed problem": func(d *commandtest.Installation, id string, _ *domain.Submission) {
			d.Run(command.Command{Action: command.Resolve, ID: id})
		},
		"an ignored problem": func(d *commandtest.Installation, id string, _ *domain.Submission) {
			d.Run(command.Command{Action: command.Ignore, ID: id})
		},
		"a snoozed problem": func(d *commandtest.Installation, id string, _ *domain.Submission) {
			d.Run(command.Command{Action: command.Snooze, ID: id})
		},
		"another API's problem": func(_ *commandtest.Installation, _ string, sub *domain.Submission) { sub.Domain = "api.beta.example" },
		"an outage elsewhere": func(_ *commandtest.Installation, _ string, sub *domain.Submission) {
			sub.Surface, sub.Summary = "GET /v1/labels", "Expected 200, got 500 on every call."
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := commandtest.New(t)
			_, id := d.File(commandtest.Bug("orders"))
			makePublic(d, id)
			req := meToo(id)
			change(d, id, &req.Submission)
			status := d.Problem(id).Status
			report, joined := d.File(req)
			assert.NotEqual(t, id, joined)
			assert.Nil(t, d.Receipt(report).KnownIssue)
			assert.Equal(t, status, d.Problem(id).Status)
		})
	}
}
