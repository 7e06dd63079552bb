package mcp_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"earshot/api/mcp/mcptest"
	"earshot/internal/domain"
)

// saying is a call of give_feedback about getOrder. More is further members, each after a comma.
func saying(actual, more string) string {
	const form = `{"tool": "getOrder", "category": "other", "blame": "unknown", "expected": "My order", "actual": %q%s}`
	return fmt.Sprintf(form, actual, more)
}

func TestOneRecordedFailureVerifiesOneReport(t *testing.T) {
	s := newSite(t, "", "")
	client := s.api(mcptest.Sessions)
	for range 2 {
		client.Call("getOrder", `{"id": "500"}`)
	}
	client.Call("getOrder", `{"id": "503"}`)
	first := client.File(saying("The ledger is away", ""))
	assert.Equal(t, first, client.File(saying("The ledger is away", "")), "a repeat spends no second failure")
	var racing sync.WaitGroup
	for i := range 8 {
		racing.Go(func() { client.File(saying(fmt.Sprint("Remark ", i), "")) })
	}
	racing.Wait()
	assert.Equal(t, 9, s.count("reports"))
	assert.Equal(t, 3, s.count("reports WHERE gateway IS NOT NULL"))
}

func TestARefusedCallWithNoCredentialIsNeverVerified(t *testing.T) {
	for name, c := range map[string]struct {
		deployment string
		headers    []string
		want       domain.Criticality
	}{
		"none":             {"", nil, domain.CriticalClaimed},
		"the caller's":     {"", []string{"X-Shop-Key", "bob"}, domain.CriticalVerified},
		"the deployment's": {`headers: {X-Shop-Key: "${SHOP_KEY}"}`, nil, domain.CriticalVerified},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, c.deployment, "")
			client := s.api(mcptest.Sessions, append(c.headers, "X-Earshot-Token", s.token("acme"))...)
			client.Call("getOrder", `{"id": "401"}`)
			assert.Equal(t, c.want, s.report(client.File(mcptest.Complaint("getOrder", "auth_failed"))).Criticality)
		})
	}
}

func TestHarmWithASuccessIsCritical(t *testing.T) {
	s := newSite(t, "", "")
	client := s.api(mcptest.Sessions)
	client.Call("getOrder", `{"id": "ord_1"}`)

	unrated := s.report(client.File(saying("It returned another customer's order", "")))
	assert.Equal(t, domain.CriticalClaimed, unrated.Criticality)
	assert.Empty(t, unrated.Body.Severity, "the agent gave none")

	assert.Equal(t, domain.NotCritical, s.report(client.File(saying("The total is 100 times too high", ""))).Criticality)
	rated := s.report(client.File(saying("The total is 100 times too high", `, "severity": " Critical"`)))
	assert.Equal(t, domain.SeverityCritical, rated.Body.Severity)
	assert.Equal(t, domain.CriticalClaimed, rated.Criticality)

	refused := client.Call("give_feedback", saying("Odd", `, "severity": "dire"`))
	assert.Contains(t, refused.Texts[0], "severity must be one of critical, high, medium, low")
}

func TestSeverityPassesThroughTheProxy(t *testing.T) {
	s := newSite(t, "", "")
	receipt := s.tools(mcptest.Stateless).File(saying("The total is too high", `, "severity": "critical"`))
	assert.Equal(t, domain.SeverityCritical, s.report(receipt).Body.Severity)
}

func TestAFailedCallThatFitsTwoProblemsGetsNoWorkaround(t *testing.T) {
	s := newSite(t, "", "")
	fail := func() (mcptest.Client, []string) {
		client := s.api(mcptest.Sessions)
		return client, client.Call("getOrder", `{"id": "500"}`).Texts
	}
	client, _ := fail()
	s.publish(client.File(saying("Orders with gift wrap cannot be read", "")), "Leave out the gift wrap.")
	client, texts := fail()
	assert.Len(t, texts, 2)

	coupons := client.File(saying("Any voucher ends in ledger_locked for wholesale buyers", ""))
	s.report(coupons)
	_, texts = fail()
	assert.Len(t, texts, 1, "it may be the problem that has no workaround")
	s.publish(coupons, "Redeem vouchers by hand.")
	_, texts = fail()
	assert.Len(t, texts, 1)
}
