package destinations_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/integrations/faulttest"
	"earshot/integrations/pagerduty/pagerdutytest"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/operator/command/commandtest"
)

const (
	paging = `pagerduty: {routing_key: "${KEY}"}`

	triggered, acknowledged, resolved = pagerdutytest.Triggered, pagerdutytest.Acknowledged, pagerdutytest.Resolved
)

func (s *site) assertPages(id string, want ...pagerdutytest.State) {
	s.t.Helper()
	assert.Equal(s.t, want, s.pager.States(id), s.delivery(id, "pagerduty").Reason)
}

func TestAPageFollowsItsProblem(t *testing.T) {
	s := newSite(t, paging)
	id := s.send(address(1), verified(crash("orders")))
	s.send(token, crash("orders"))
	s.assertPages(id, triggered)
	s.do(command.AcceptProblem, id)
	s.assertPages(id, acknowledged)
	s.do(command.Resolve, id)
	s.assertPages(id, resolved)
	require.Equal(t, id, s.send(address(2), crash("orders")))
	s.assertPages(id, resolved, triggered)
	s.do(command.AcceptProblem, id)
	s.do(command.Ignore, id)
	s.do(command.Reopen, id)
	s.assertPages(id, resolved, resolved)

	assert.Len(t, s.pager.Events(), 6, "each change is sent once")
	page := s.pager.Alerts()[0]
	assert.Equal(t, "Agents report: Creating orders returns 500", page.Payload.Summary)
	assert.Contains(t, page.ClientURL, "/problems/"+id)
	assert.NotContains(t, s.stored(), pagerdutytest.RoutingKey)
}

func TestOnlyWhatIsVouchedForPages(t *testing.T) {
	s := newSite(t, paging)
	id := s.send(address(1), crash("orders"))
	s.send(address(1), crash("orders"))
	s.send(address(2), crash("orders"))
	s.assertPages(id)
	assert.Contains(t, s.delivery(id, "pagerduty").Reason, "3 sources")
	s.send(address(3), crash("orders"))
	s.assertPages(id, triggered)

	s.assertPages(s.send(token, crash("invoices")), triggered)
	s.assertPages(s.send(token, commandtest.Bug("coupons")))
}

func TestRoutesDecideWhoIsPaged(t *testing.T) {
	s := newSite(t, paging+`, routes: [
      {name: quiet, match: {path: /v1/orders}, alert: {when: never}},
      {name: unpaged, match: {path: /v1/invoices}, pagerduty: {routing_key: ""}},
      {name: trial, match: {path: /v1/coupons}, preview: true},
      {name: eager, match: {path: /v1/payouts}, pagerduty: {routing_key: "${OTHER_KEY}", min_sources: 1}}]`)
	s.send(token, crash("orders"))
	assert.Empty(t, s.slack.All())
	s.send(token, crash("invoices"))
	trial := s.delivery(s.send(token, crash("coupons")), "pagerduty")
	assert.Equal(t, domain.DeliveryPreview, trial.State)
	assert.Contains(t, string(trial.Content), "Creating coupons")
	assert.Empty(t, s.pager.Events())

	s.assertPages(s.send(address(1), crash("payouts")), triggered)
	assert.Equal(t, pagerdutytest.OtherKey, s.pager.Alerts()[0].RoutingKey)
}

func TestAProblemThatSomebodyHasTakenDoesNotPage(t *testing.T) {
	s := newSite(t, paging)
	snoozed, accepted := s.send(address(1), crash("orders")), s.send(address(1), crash("invoices"))
	s.do(command.Snooze, snoozed)
	s.do(command.AcceptProblem, accepted)
	for n := 2; n <= 3; n++ {
		s.send(address(n), crash("orders"))
		s.send(address(n), crash("invoices"))
	}
	assert.Empty(t, s.pager.Events())

	s.do(command.Unsnooze, snoozed)
	s.assertPages(snoozed, triggered)
	s.do(command.Snooze, snoozed)
	s.assertPages(snoozed, acknowledged)
	s.send(address(4), verified(crash("invoices")))
	s.assertPages(accepted, triggered)
}

func TestAPauseHoldsPagesAndDropsThoseThatAreOver(t *testing.T) {
	s := newSite(t, paging)
	again := s.send(token, crash("coupons"))
	s.do(command.AcceptProblem, again)
	s.Run(command.Command{Action: command.Pause, Workspace: "acme"})
	open, over := s.send(token, crash("orders")), s.send(token, crash("invoices"))
	s.do(command.Resolve, over)
	s.do(command.Resolve, again)
	s.send(token, crash("coupons"))
	assert.Len(t, s.pager.Events(), 2)

	s.Run(command.Command{Action: command.Resume, Workspace: "acme"})
	s.flush()
	s.assertPages(open, triggered)
	s.assertPages(over)
	s.assertPages(again, resolved, triggered)
}

func TestAMergeOrAHandOverLeavesOnePageOpen(t *testing.T) {
	s := newSite(t, paging)
	kept, merged := s.send(token, crash("orders")), s.send(token, crash("invoices"))
	s.Run(command.Command{Action: command.Merge, ID: merged, Into: kept})
	s.flush()
	s.assertPages(merged, resolved)
	s.assertPages(kept, triggered)

	s.Run(command.Command{Action: command.Reassign, ID: kept, Workspace: "beta"})
	s.flush()
	s.assertPages(kept, resolved, triggered)
	assert.Equal(t, pagerdutytest.OtherKey, s.pager.Alerts()[2].RoutingKey)
}

func TestAPageWhoseAnswerWasLostIsStillResolved(t *testing.T) {
	s := newSite(t, paging)
	s.pager.Inject(faulttest.Fault{Act: true})
	id := s.file(token, crash("orders"))
	s.step(id)
	s.step(id)
	s.assertPages(id, triggered)
	s.pager.ClearFaults()
	s.do(command.Resolve, id)
	s.assertPages(id, resolved)
}

func TestAPageWaitsOutFailuresAndAWrongKey(t *testing.T) {
	wrong := strings.Repeat("7", 32)
	s := newSite(t, `pagerduty: {routing_key: "`+wrong+`"}`)
	id := s.file(token, crash("orders"))
	for _, status := range []int{http.StatusTooManyRequests, http.StatusBadGateway} {
		s.pager.Inject(faulttest.Fault{Status: status, Times: 1})
		s.step(id)
		assert.Equal(t, domain.DeliveryPending, s.delivery(id, "pagerduty").State)
	}
	s.step(id)
	parked := s.delivery(id, "pagerduty")
	assert.Equal(t, domain.DeliveryParked, parked.State)
	assert.Contains(t, parked.Reason, "routing_key")
	assert.NotContains(t, s.stored(), wrong)

	s.configure(paging)
	s.settle(id)
	s.assertPages(id, triggered)
}

func TestAServiceIsPagedOnlySoOften(t *testing.T) {
	s := newSite(t, paging)
	var last string
	for resource := range strings.FieldsSeq("orders invoices coupons payouts carts plans seats files users") {
		last = s.send(token, crash(resource))
	}
	assert.Len(t, s.pager.Alerts(), 8)
	assert.Equal(t, domain.DeliveryHeld, s.delivery(last, "pagerduty").State)
}

func TestAnonymousPagesLeaveRoomForATokensAndAnOutages(t *testing.T) {
	s := newSite(t, paging)
	for i, resource := range strings.Fields("orders invoices coupons payouts carts plans seats files users") {
		for source := range domain.SeveralSources {
			s.send(address(domain.SeveralSources*i+source), crash(resource))
		}
	}
	require.Len(t, s.pager.Alerts(), 8)
	s.send(token, crash("refunds"))
	s.send(address(200), verified(crash("ledgers")))
	assert.Len(t, s.pager.Alerts(), 10)
}

func TestARoutesDailyCapHoldsForItsPages(t *testing.T) {
	s := newSite(t, "alert: {daily_cap: 1}, "+paging)
	s.send(token, crash("orders"))
	held := s.send(token, crash("invoices"))
	assert.Len(t, s.pager.Alerts(), 1)
	assert.Contains(t, s.delivery(held, "pagerduty").Reason, "1 pages a day")
}

func TestARouteThatAlwaysAlertsDoesSoOnceAndPagesOnlyWhenCritical(t *testing.T) {
	s := newSite(t, `routes: [{name: all, match: {text: documented body}, alert: {when: always}, `+paging+`}]`)
	id := s.send(token, commandtest.Bug("orders"))
	s.send(address(1), commandtest.Bug("orders"))
	s.settle(id)
	require.Len(t, s.slack.All(), 1)
	assert.Contains(t, s.slack.All()[0].Shown(), "orders_invalid")
	s.assertPages(id)

	s.send(token, crash("invoices"))
	assert.Len(t, s.slack.All(), 2)
}
