package destinations_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/integrations/faulttest"
	"earshot/integrations/webhook/webhooktest"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/operator/command/commandtest"
)

const hooked = `webhooks: [{url: "${URL}", secret: "${SECRET}"}]`

func (s *site) assertTopics(id string, want ...domain.Topic) {
	s.t.Helper()
	assert.Equal(s.t, want, s.hook.Topics(id), s.delivery(id, "webhook").Reason)
}

func (s *site) assign(id, name string) {
	s.t.Helper()
	s.Run(command.Command{Action: command.Assign, ID: id, Assignee: name})
}

func TestAWebhookGetsEveryKindOfEventInOrder(t *testing.T) {
	s := newSite(t, hooked)
	reportID, id := s.File(crash("orders"))
	s.flush()
	_, err := s.Intake.Attach(t.Context(), reportID, []domain.Evidence{{Type: domain.EvidenceLog, Content: "panic"}})
	require.NoError(t, err)
	require.NoError(t, s.Pipeline.Triage(t.Context(), reportID))
	s.assign(id, "ann")
	s.Run(command.Command{Action: command.Resolve, ID: id, Reason: "See " + domain.ReceiptID(reportID)})
	for range 60 {
		s.File(crash("orders"))
	}
	s.flush()
	s.assertTopics(id, domain.TopicOpened, domain.TopicCritical, domain.TopicEvidence, domain.TopicAssigned,
		domain.TopicResolved, domain.TopicRegressed, domain.TopicSpiked)

	requests := s.hook.Requests()
	require.Len(t, requests, len(domain.Topics), "a duplicate is no event")
	for _, request := range requests {
		assert.Equal(t, request.WebhookID, request.ID)
		assert.NotContains(t, request.Body, reportID[len(domain.ReportPrefix):])
		assert.Equal(t, "Creating orders returns 500", request.Data.Untrusted.Title)
		assert.NotContains(t, fmt.Sprint(request.Data.Problem, request.Data.Detail), "orders")
	}
	assert.Equal(t, "ann", requests[3].Data.Problem.Assignee)
	assert.NotContains(t, s.stored(), webhooktest.Token)
	assert.NotContains(t, s.stored(), webhooktest.Secret[len("whsec_"):])
}

func TestAWebhookIsSentNoHiddenCharacter(t *testing.T) {
	s := newSite(t, hooked)
	hiding := crash("orders")
	hiding.Submission.Title += "\U000e0041"
	s.send(token, hiding)
	assert.Equal(t, "Creating orders returns 500‹U+E0041›", s.hook.Requests()[0].Data.Untrusted.Title)
}

func TestNoEventIsSkippedAfterALongOutage(t *testing.T) {
	s := newSite(t, hooked)
	s.hook.Inject(faulttest.Fault{Status: http.StatusBadGateway})
	id := s.file(address(1), commandtest.Bug("orders"))
	want := []domain.Topic{domain.TopicOpened}
	for range 15 {
		s.Run(command.Command{Action: command.Resolve, ID: id})
		s.Run(command.Command{Action: command.Reopen, ID: id})
		s.step(id)
		want = append(want, domain.TopicResolved, domain.TopicRegressed)
	}
	assert.Equal(t, domain.DeliveryParked, s.delivery(id, "webhook").State)

	s.hook.Inject(faulttest.Fault{Act: true, Times: 1})
	s.settle(id)
	s.assertTopics(id, want...)
	requests := s.hook.Requests()
	require.Len(t, requests, len(want)+1)
	assert.Equal(t, requests[0].WebhookID, requests[1].WebhookID, "the event whose answer was lost comes again")
}

func TestANewWebhookOrTopicGetsNoHistory(t *testing.T) {
	s := newSite(t, "")
	id := s.send(address(1), crash("orders"))
	s.configure(`webhooks: [{url: "${URL}", secret: "${SECRET}", events: [Problem.Resolved, problem.opened]}]`)
	s.Run(command.Command{Action: command.Resolve, ID: id})
	s.do(command.Reopen, id)
	s.assertTopics(id, domain.TopicResolved)

	s.configure(hooked)
	s.settle(id)
	s.configure("")
	s.do(command.Ignore, id)
	s.configure(hooked)
	s.assign(id, "ann")
	s.flush()
	s.assertTopics(id, domain.TopicResolved, domain.TopicAssigned)
}

func TestAWebhookThatCannotSucceedIsParkedUntilItIsFixed(t *testing.T) {
	s := newSite(t, `webhooks: [{name: tracker, url: "${URL}", secret: "bm90IHRoZSBzYW1lIHNlY3JldCBhdCBhbGw="}]`)
	id := s.file(address(1), commandtest.Bug("orders"))
	s.step(id)
	assert.Equal(t, domain.DeliveryParked, s.delivery(id, "webhook").State)
	assert.Contains(t, s.delivery(id, "webhook").Reason, "401")

	elsewhere := webhooktest.New()
	defer elsewhere.Close()
	s.configure(`webhooks: [{name: tracker, url: "${URL}", secret: "${SECRET}"}]`)
	moved := http.Header{"Location": {elsewhere.URL}}
	s.hook.Inject(faulttest.Fault{Status: http.StatusTemporaryRedirect, Header: moved})
	s.step(id)
	assert.Contains(t, s.delivery(id, "webhook").Reason, "no redirect")
	assert.Empty(t, elsewhere.Requests())

	s.hook.Close()
	s.step(id)
	assert.NotContains(t, s.stored(), webhooktest.Token)

	s.configure(`webhooks: [{name: tracker, url: "` + elsewhere.URL + `", secret: "${SECRET}"}]`)
	s.settle(id)
	assert.Equal(t, []domain.Topic{domain.TopicOpened}, elsewhere.Topics(id))
}

func TestEveryWayToOpenOrCloseAProblemIsAnEvent(t *testing.T) {
	s := newSite(t, hooked)
	kept := s.file(address(1), commandtest.Bug("orders"))
	moved, merged := s.File(commandtest.Bug("invoices"))
	spam, rejected := s.File(commandtest.Bug("coupons"))
	s.Run(command.Command{Action: command.Ignore, ID: kept})
	s.Run(command.Command{Action: command.AcceptProblem, ID: kept})
	s.Run(command.Command{Action: command.Merge, ID: merged, Into: kept})
	s.Run(command.Command{Action: command.RejectReport, ID: spam})
	s.do(command.SplitReport, moved)
	s.assertTopics(kept, domain.TopicOpened, domain.TopicResolved, domain.TopicRegressed)
	s.assertTopics(merged, domain.TopicOpened, domain.TopicResolved)
	s.assertTopics(rejected, domain.TopicOpened, domain.TopicResolved)
	s.assertTopics(*s.Report(moved).ProblemID, domain.TopicOpened)
}

func TestAWebhookGetsNothingWhilePausedOrFromAnotherWorkspace(t *testing.T) {
	s := newSite(t, hooked)
	s.Run(command.Command{Action: command.Pause, Workspace: "acme"})
	id := s.send(address(1), crash("orders"))
	other := crash("invoices")
	other.Submission.Domain = "api.beta.example"
	s.send(address(1), other)
	assert.Empty(t, s.hook.Requests())

	s.Run(command.Command{Action: command.Resume, Workspace: "acme"})
	s.flush()
	s.Run(command.Command{Action: command.Reassign, ID: id, Workspace: "beta"})
	s.do(command.Resolve, id)
	assert.Len(t, s.hook.Requests(), 2)
}
