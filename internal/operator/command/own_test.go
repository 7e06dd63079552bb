package command_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/operator/command/commandtest"
	"earshot/internal/operator/query"
	"earshot/internal/operator/refusal"
)

// listed returns the ids that a query string lists for a principal, a page of one at a time.
func listed(t *testing.T, d *commandtest.Installation, who auth.Principal, params string) (ids []string) {
	t.Helper()
	values, err := url.ParseQuery(params + "&limit=1")
	require.NoError(t, err)
	f, err := query.ParseFilter(values, time.Now())
	require.NoError(t, err)
	for {
		page, err := d.Queries.Problems(t.Context(), who, f)
		require.NoError(t, err)
		for _, p := range page.Data {
			ids = append(ids, p.ID)
		}
		if page.NextCursor == nil {
			return ids
		}
		f.Cursor = *page.NextCursor
	}
}

func refusalOf(t *testing.T, d *commandtest.Installation, c cmd) *refusal.Error {
	t.Helper()
	_, err := d.Commands.Run(t.Context(), commandtest.Admin, c)
	require.NotNil(t, refusal.As(err), "got %v", err)
	return refusal.As(err)
}

func TestAssignedProblemsAreFoundHoweverTheNameIsWritten(t *testing.T) {
	d, ann := open(t), commandtest.Admin
	_, mine := d.File(bug("orders"))
	_, bobs := d.File(bug("invoices"))
	_, free := d.File(bug("coupons"))
	unassigned := d.Problem(bobs).Version
	d.Run(cmd{Action: command.Assign, ID: mine, Assignee: "Me"})
	d.Run(cmd{Action: command.Assign, ID: bobs, Assignee: " @Bob ", Version: unassigned})

	assert.False(t, d.Run(cmd{Action: command.Assign, ID: bobs, Assignee: "bob"}).Changed)
	assert.Contains(t, refusalOf(t, d, cmd{Action: command.Assign, ID: bobs, Assignee: "cy", Version: unassigned}).Message, "to Bob")
	assert.Equal(t, []string{mine}, listed(t, d, ann, "assignee=me"))
	assert.Equal(t, []string{bobs}, listed(t, d, ann, "assignee=@BOB"))
	assert.Equal(t, []string{bobs}, listed(t, d, auth.Grant("bob@acme.example", "acme", domain.RoleViewer), "assignee=me"))
	assert.Equal(t, []string{free}, listed(t, d, ann, "assignee=none"))

	d.Run(cmd{Action: command.Merge, ID: bobs, Into: free})
	assert.Equal(t, "Bob", d.Problem(free).Assignee)
	d.Run(cmd{Action: command.Assign, ID: free})
	assert.Empty(t, d.Problem(free).Assignee)
}

func TestPriorityOrdersProblemsBeforeRank(t *testing.T) {
	d, ann := open(t), commandtest.Admin
	_, widespread := d.File(bug("orders"))
	d.File(bug("orders"))
	d.File(bug("orders"))
	_, routed := d.File(bug("invoices"))
	_, chosen := d.File(bug("coupons"))
	d.Exec(`UPDATE problems SET route = route || '{"priority": "high", "team": "@Billing"}' WHERE id = $1`, routed)
	prioritise := func(id string, p domain.Priority) { d.Run(cmd{Action: command.Edit, ID: id, Priority: &p}) }

	prioritise(chosen, " Urgent")
	assert.Equal(t, []string{chosen, routed, widespread}, listed(t, d, ann, ""))
	assert.Equal(t, []string{routed, widespread}, listed(t, d, ann, "priority=normal,HIGH"))
	assert.Equal(t, []string{routed}, listed(t, d, ann, "team=billing"))
	prioritise(routed, domain.PriorityLow)
	assert.Equal(t, []string{chosen, widespread, routed}, listed(t, d, ann, ""))
	prioritise(routed, "")
	assert.Equal(t, domain.PriorityHigh, d.Problem(routed).Priority)
	assert.Contains(t, refusalOf(t, d, cmd{Action: command.Edit, ID: routed, Priority: new(domain.Priority("p1"))}).Message, "priority")
}

func TestAnEditedTitleOutlastsBetterReportsButNotTheErasureOfItsOwn(t *testing.T) {
	d := open(t)
	first, id := d.File(bug("orders"))
	before := d.Problem(id).Version
	d.Run(cmd{Action: command.Edit, ID: id, Title: new(" Orders are\r\nrefused ")})
	second, _ := d.File(better("zanzibar"))
	d.File(bug("orders"))
	d.Run(cmd{Action: command.EraseReport, ID: first})
	assert.Equal(t, "Orders are refused", d.Problem(id).Title)
	assert.Equal(t, refusal.CodeConflict, refusalOf(t, d, cmd{Action: command.Edit, ID: id, Title: new("Mine"), Version: before}).Code)

	d.Run(cmd{Action: command.Edit, ID: id, Title: new("")})
	assert.Contains(t, d.Problem(id).Title, "zanzibar")
	d.Run(cmd{Action: command.Edit, ID: id, Title: new("Orders from zanzibar are refused")})
	d.Run(cmd{Action: command.EraseReport, ID: second})
	assert.Equal(t, bug("orders").Submission.Title, d.Problem(id).Title)
	assert.Zero(t, d.Count(`SELECT count(*) FROM events WHERE detail LIKE '%zanzibar%'`))
}

func TestNoEditShowsUnreadTextInAPublicRepository(t *testing.T) {
	d := open(t)
	_, id := d.File(bug("orders"))
	d.Run(cmd{Action: command.Edit, ID: id, Title: new("Orders are refused")})
	d.Run(cmd{Action: command.AcceptProblem, ID: id, Version: d.Problem(id).Version})
	card := publicCard(t, d, id)
	assert.Equal(t, "Orders are refused", card.Title())

	later, _ := d.File(better("zanzibar"))
	d.Run(cmd{Action: command.Edit, ID: id, ReportID: strings.ToUpper(later), Title: new("")})
	require.Contains(t, d.Problem(id).Title, "zanzibar")
	card = publicCard(t, d, id)
	assert.Empty(t, card.Title(), "no accepting screen showed either report's title")
	assert.Equal(t, bug("orders").Submission.Summary, card.Report.Summary)

	d.Run(cmd{Action: command.AcceptProblem, ID: id, Version: d.Problem(id).Version})
	card = publicCard(t, d, id)
	assert.Contains(t, card.Title(), "zanzibar")

	foreign, _ := d.File(bug("invoices"))
	for _, wrong := range []string{foreign, "fb_nonsense"} {
		assert.Contains(t, refusalOf(t, d, cmd{Action: command.Edit, ID: id, ReportID: wrong}).Message, "report_id")
	}
}

func TestANoteIsKeptOnceAndWithoutItsSecrets(t *testing.T) {
	d := open(t)
	_, id := d.File(bug("orders"))
	note := cmd{Action: command.Note, ID: id, Text: "Ask bob@acme.example. Repro: Authorization: Bearer 9f8e7d6c5b4a39281706f5e4d3c2b1a0"}
	assert.True(t, d.Run(note).Changed)
	assert.False(t, d.Run(note).Changed)
	timeline := d.Problem(id).Timeline
	assert.Contains(t, timeline[len(timeline)-1].Detail, "Ask bob@acme.example.")
	assert.NotContains(t, timeline[len(timeline)-1].Detail, "9f8e7d6c")
	assert.Contains(t, refusalOf(t, d, cmd{Action: command.Note, ID: id, Text: " \n"}).Message, "text")
}

func TestOnlySureMatchesAreToldWhyAProblemIsIgnored(t *testing.T) {
	d := open(t)
	_, id := d.File(bug("orders"))
	guessed, _ := d.File(bug("orders"))
	d.Exec(`UPDATE reports SET sure_match = false WHERE id = $1`, guessed)
	d.Run(cmd{Action: command.Ignore, ID: id, Reason: "For the team alone."})
	later, _ := d.File(bug("orders"))
	assert.Empty(t, d.Receipt(later).KnownIssue.Explanation)

	d.Run(cmd{Action: command.Ignore, ID: id, Message: "Amounts are in cents."})
	assert.Equal(t, "Amounts are in cents.", d.Receipt(later).KnownIssue.Explanation)
	assert.Empty(t, d.Receipt(guessed).KnownIssue.Explanation)
	d.Run(cmd{Action: command.Reopen, ID: id})
	assert.Nil(t, d.Receipt(later).KnownIssue)
}
