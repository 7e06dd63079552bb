package domain

// Category is the kind of trouble that an agent reports.
type Category string

// The protocol's categories.
const (
	CategoryBug                Category = "bug"
	CategoryDocsMismatch       Category = "docs_mismatch"
	CategoryFriction           Category = "friction"
	CategoryFeatureGap         Category = "feature_gap"
	CategoryQualityDegradation Category = "quality_degradation"
	CategoryOther              Category = "other"
)

// IsDefect reports whether the category says that something is broken, not merely missing or awkward.
func (c Category) IsDefect() bool {
	return c == CategoryBug || c == CategoryDocsMismatch || c == CategoryQualityDegradation
}

// Severity is the agent's own opinion of how bad the trouble is.
type Severity string

// The protocol's severities.
const (
	SeverityCritical Severity = "critical"
	SeverityHigh     Severity = "high"
	SeverityMedium   Severity = "medium"
	SeverityLow      Severity = "low"
)

// Reproducibility says how often the agent saw the trouble.
type Reproducibility string

// The protocol's reproducibility options.
const (
	ReproAlways       Reproducibility = "always"
	ReproSometimes    Reproducibility = "sometimes"
	ReproIntermittent Reproducibility = "intermittent"
	ReproOnce         Reproducibility = "once"
)

// SurfaceKind is the sort of thing that a surface names.
type SurfaceKind string

// The protocol's surface kinds.
const (
	KindAPIEndpoint SurfaceKind = "api_endpoint"
	KindDocsPage    SurfaceKind = "docs_page"
	KindCLICommand  SurfaceKind = "cli_command"
	KindSDKMethod   SurfaceKind = "sdk_method"
	KindMCPTool     SurfaceKind = "mcp_tool"
	KindOther       SurfaceKind = "other"
)

// EvidenceType is the form of a piece of evidence.
type EvidenceType string

// The protocol's evidence types.
const (
	EvidenceHTTPSummary EvidenceType = "http_summary"
	EvidenceStderr      EvidenceType = "stderr_excerpt"
	EvidenceReproSteps  EvidenceType = "repro_steps"
	EvidenceScreenshot  EvidenceType = "screenshot"
	EvidenceLog         EvidenceType = "log_excerpt"
	EvidenceOther       EvidenceType = "other"
)

// Blame says whose side failed.
type Blame string

// The sides that can be blamed. The runtime is Earshot's own gateway.
const (
	BlameAPI     Blame = "api"
	BlameRuntime Blame = "runtime"
	BlameUnknown Blame = "unknown"
)

// ToolCategory is the category argument of give_feedback.
type ToolCategory string

// The categories of give_feedback.
const (
	ToolErrorResponse ToolCategory = "error_response"
	ToolTimeout       ToolCategory = "timeout"
	ToolWrongShape    ToolCategory = "wrong_result_shape"
	ToolAuthFailed    ToolCategory = "auth_failed"
	ToolOther         ToolCategory = "other"
)

// Every value of each enum, in the order that documents list them.
var (
	Categories = []Category{
		CategoryBug, CategoryDocsMismatch, CategoryFriction, CategoryFeatureGap, CategoryQualityDegradation, CategoryOther,
	}
	Severities        = []Severity{SeverityCritical, SeverityHigh, SeverityMedium, SeverityLow}
	Reproducibilities = []Reproducibility{ReproAlways, ReproSometimes, ReproIntermittent, ReproOnce}
	SurfaceKinds      = []SurfaceKind{KindAPIEndpoint, KindDocsPage, KindCLICommand, KindSDKMethod, KindOther, KindMCPTool}
	EvidenceTypes     = []EvidenceType{
		EvidenceHTTPSummary, EvidenceStderr, EvidenceReproSteps, EvidenceScreenshot, EvidenceLog, EvidenceOther,
	}
	Blames         = []Blame{BlameAPI, BlameRuntime, BlameUnknown}
	ToolCategories = []ToolCategory{ToolErrorResponse, ToolTimeout, ToolWrongShape, ToolAuthFailed, ToolOther}
)

// Names returns the values of an enum as plain text.
func Names[T ~string](values []T) []string {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = string(value)
	}
	return names
}
