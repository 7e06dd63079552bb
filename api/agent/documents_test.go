package agent

import (
	"fmt"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
)

func TestDiscoveryAndPolicyFollowTheSettings(t *testing.T) {
	t.Parallel()
	cfg := config.Default()
	cfg.Env.PublicURL, cfg.Limits.SubmissionsPerHour = "https://feedback.acme.example", 7
	s := setup(t, cfg)

	discovery := s.expect(200, "GET /.well-known/agent-feedback.json", "")
	assert.Equal(t, "https://feedback.acme.example/api/v1/feedback/{id}/attachments", discovery.text("endpoints.feedback.attach_evidence.url"))
	assert.Equal(t, "GET", discovery.text("endpoints.receipts.get.method"))
	assert.EqualValues(t, 7, discovery.at("rate_limits.submissions_per_hour"))
	assert.Equal(t, false, discovery.at("auth.required"))

	policy := s.expect(200, "GET "+discovery.text("policy_url"), "")
	assert.EqualValues(t, 7, policy.at("rate_limit_per_hour"))
	assert.EqualValues(t, 256, policy.at("limits.max_title_length"))

	cfg.Discovery.SchemaVersion = "1.0"
	discovery = s.expect(200, "GET /.well-known/agent-feedback.json", "")
	assert.Equal(t, "https://feedback.acme.example/api/v1/feedback", discovery.text("endpoints.feedback"))
}

func TestTheDescriptionStatesTheValuesThatValidationUses(t *testing.T) {
	t.Parallel()
	description := setup(t, config.Default()).description
	schema := func(path string) *openapi3.Schema {
		names := strings.Split(path, ".")
		found := description.Components.Schemas[names[0]].Value
		for _, name := range names[1:] {
			found = found.Properties[name].Value
		}
		return found
	}
	for name, values := range map[string]any{
		"Category": domain.Categories, "Severity": domain.Severities, "Reproducibility": domain.Reproducibilities,
		"Kind": domain.SurfaceKinds, "EvidenceType": domain.EvidenceTypes, "Blame": domain.Blames, "Receipt.known_issue.status": domain.Statuses,
	} {
		assert.Equal(t, fmt.Sprint(values), fmt.Sprint(schema(name).Enum), name)
	}
	for name, limit := range map[string]int{
		"AgentName": protocol.MaxAgentName, "AgentVersion": protocol.MaxAgentVersion, "Surface": protocol.MaxSurface,
		"Domain": protocol.MaxDomain, "Summary": protocol.MaxSummary, "Evidence.content": protocol.MaxEvidenceBytes,
		"Feedback.subject.product": protocol.MaxProduct, "Feedback.content.title": protocol.MaxTitle,
		"Feedback.content.hypothesis": protocol.MaxHypothesis,
	} {
		assert.EqualValues(t, limit, *schema(name).MaxLength, name)
	}
	assert.EqualValues(t, domain.MaxEvidence, *schema("Feedback.evidence").MaxItems)
	assert.Error(t, schema("Receipt.problem_id").VisitJSON(7.0), "the validator must understand 3.1's lists of types")
}
