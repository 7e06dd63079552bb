package agent

import (
	"net/http"
	"slices"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
)

const specURL = "https://feedback.now"

// discoveryDocument is the document that tells an agent where to report.
type discoveryDocument struct {
	SchemaVersion  string                `json:"schema_version"`
	Name           string                `json:"name"`
	Description    string                `json:"description"`
	Contact        string                `json:"contact"`
	Categories     []domain.Category     `json:"categories"`
	EvidenceTypes  []domain.EvidenceType `json:"evidence_types"`
	RateLimits     rateLimits            `json:"rate_limits"`
	PolicyURL      string                `json:"policy_url"`
	KnownIssuesURL string                `json:"known_issues_url"`
	SpecURL        string                `json:"spec_url"`
	OpenAPIURL     string                `json:"openapi_url"`
	Auth           authScheme            `json:"auth"`
	// Endpoints has a different shape in each schema version.
	Endpoints any `json:"endpoints"`
}

type rateLimits struct {
	SubmissionsPerHour  int `json:"submissions_per_hour"`
	ObservationsPerHour int `json:"observations_per_hour"`
}

type authScheme struct {
	Type     string `json:"type"`
	Required bool   `json:"required"`
}

type endpoint struct {
	Method      string `json:"method"`
	URL         string `json:"url"`
	Description string `json:"description"`
}

// newDiscovery returns the discovery document as a caller with this budget sees it.
func newDiscovery(cfg *config.Config, budget config.Budget) discoveryDocument {
	base := cfg.Env.PublicURL
	return discoveryDocument{
		SchemaVersion:  cfg.Discovery.SchemaVersion,
		Name:           cfg.Discovery.Name,
		Description:    cfg.Discovery.Description,
		Contact:        cfg.Discovery.Contact,
		Categories:     domain.Categories,
		EvidenceTypes:  domain.EvidenceTypes,
		RateLimits:     rateLimits{budget.SubmissionsPerHour, budget.ObservationsPerHour},
		PolicyURL:      base + protocol.PolicyPath,
		KnownIssuesURL: base + protocol.KnownIssuesPath,
		SpecURL:        specURL,
		OpenAPIURL:     base + protocol.OpenAPIPath,
		Auth:           authScheme{Type: "bearer", Required: tokenRequired(cfg)},
		Endpoints:      discoveryEndpoints(cfg.Discovery.SchemaVersion, base),
	}
}

func discoveryEndpoints(version, base string) any {
	if version == "1.0" {
		return map[string]string{
			"feedback": base + protocol.FeedbackPath, "observations": base + protocol.ObservationsPath,
			"policy": base + protocol.PolicyPath, "receipts": base + protocol.ReceiptsPath,
		}
	}
	return map[string]map[string]endpoint{
		"feedback": {
			"submit":          {http.MethodPost, base + protocol.FeedbackPath, "File a report, with evidence if you have it."},
			"attach_evidence": {http.MethodPost, base + protocol.AttachmentsPath, "Add evidence to a report. {id} is its feedback_id."},
		},
		"observations": {"submit": {http.MethodPost, base + protocol.ObservationsPath, "Send a light signal that needs no write-up."}},
		"receipts":     {"get": {http.MethodGet, base + protocol.ReceiptPath, "Read what became of a submission. Add ?wait=10 to wait for triage."}},
		"policy":       {"get": {http.MethodGet, base + protocol.PolicyPath, "Read the allowed values and the limits."}},
		"known_issues": {"list": {http.MethodGet, base + protocol.KnownIssuesPath,
			"Read known problems and their workarounds. Add ?domain= and &surface=. To say that you met one too, " +
				"file a report with its id as problem_id."}},
	}
}

// tokenRequired is true only when no workspace would take an anonymous report: the documents serve them all.
func tokenRequired(cfg *config.Config) bool {
	return !slices.ContainsFunc(cfg.Workspaces, func(w config.Workspace) bool { return !w.RequireToken })
}

// policyDocument is the document that lists the allowed values and the limits.
type policyDocument struct {
	Version                string                   `json:"version"`
	Categories             []domain.Category        `json:"categories"`
	SeverityLevels         []domain.Severity        `json:"severity_levels"`
	ReproducibilityOptions []domain.Reproducibility `json:"reproducibility_options"`
	EvidenceTypes          []domain.EvidenceType    `json:"evidence_types"`
	SurfaceKinds           []domain.SurfaceKind     `json:"surface_kinds"`
	RateLimitPerHour       int                      `json:"rate_limit_per_hour"`
	RetentionDays          int                      `json:"retention_days"`
	AuthRequired           bool                     `json:"auth_required"`
	Limits                 policyLimits             `json:"limits"`
	Endpoints              policyEndpoints          `json:"endpoints"`
}

type policyLimits struct {
	MaxEvidence      int         `json:"max_evidence_per_feedback"`
	MaxEvidenceBytes int         `json:"max_evidence_content_bytes"`
	MaxTitle         int         `json:"max_title_length"`
	MaxSummary       int         `json:"max_summary_length"`
	MaxHypothesis    int         `json:"max_hypothesis_length"`
	ConfidenceRange  numberRange `json:"confidence_range"`
}

type numberRange struct {
	Min float64 `json:"min"`
	Max float64 `json:"max"`
}

type policyEndpoints struct {
	SubmitFeedback    string `json:"submit_feedback"`
	SubmitObservation string `json:"submit_observation"`
	GetReceipt        string `json:"get_receipt"`
	Discovery         string `json:"discovery"`
}

// newPolicy returns the policy document as a caller with this budget sees it.
func newPolicy(cfg *config.Config, budget config.Budget) policyDocument {
	base := cfg.Env.PublicURL
	return policyDocument{
		Version:                "1.0",
		Categories:             domain.Categories,
		SeverityLevels:         domain.Severities,
		ReproducibilityOptions: domain.Reproducibilities,
		EvidenceTypes:          domain.EvidenceTypes,
		SurfaceKinds:           domain.SurfaceKinds,
		RateLimitPerHour:       budget.SubmissionsPerHour,
		RetentionDays:          cfg.RetentionDays,
		AuthRequired:           tokenRequired(cfg),
		Limits: policyLimits{
			MaxEvidence: domain.MaxEvidence, MaxEvidenceBytes: protocol.MaxEvidenceBytes,
			MaxTitle: protocol.MaxTitle, MaxSummary: protocol.MaxSummary, MaxHypothesis: protocol.MaxHypothesis,
			ConfidenceRange: numberRange{protocol.MinConfidence, protocol.MaxConfidence},
		},
		Endpoints: policyEndpoints{
			SubmitFeedback: base + protocol.FeedbackPath, SubmitObservation: base + protocol.ObservationsPath,
			GetReceipt: base + protocol.ReceiptPath, Discovery: base + protocol.DiscoveryPath,
		},
	}
}
