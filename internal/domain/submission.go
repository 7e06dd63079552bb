package domain

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// MaxEvidence is how many pieces of evidence a report holds, later attachments included.
const MaxEvidence = 10

// Submission is what an agent said, in a report or an observation. All of its text is untrusted.
// An observation has no title, hypothesis or evidence, and may leave its enums empty.
type Submission struct {
	Agent           Agent           `json:"agent"`
	Surface         string          `json:"surface"`
	Domain          string          `json:"domain"`
	Kind            SurfaceKind     `json:"kind,omitempty"`
	Product         string          `json:"product,omitempty"`
	Category        Category        `json:"category,omitempty"`
	Severity        Severity        `json:"severity,omitempty"`
	Confidence      float64         `json:"confidence,omitempty"`
	Reproducibility Reproducibility `json:"reproducibility,omitempty"`
	Blame           Blame           `json:"blame"`
	Title           string          `json:"title,omitempty"`
	Summary         string          `json:"summary,omitempty"`
	Hypothesis      string          `json:"hypothesis,omitempty"`
	Tool            *ToolFeedback   `json:"tool,omitempty"`
	Evidence        []Evidence      `json:"evidence,omitempty"`
	// ProblemID is the known issue that the agent takes its report to be.
	ProblemID string `json:"problem_id,omitempty"`
}

// AsFiled returns the submission without the evidence that was attached later.
func (s Submission) AsFiled() Submission {
	s.Evidence = slices.DeleteFunc(slices.Clone(s.Evidence), Evidence.IsAttachment)
	return s
}

// Headline is the title, or for an observation the start of its summary, or else its surface.
func (s Submission) Headline() string {
	const longest = 120
	return cmp.Or(s.Title, Shorten(strings.Join(strings.Fields(s.Summary), " "), longest), s.Surface)
}

// Agent is the program that reported, as it describes itself.
type Agent struct {
	Vendor  string `json:"vendor"`
	Product string `json:"product"`
	Version string `json:"version,omitempty"`
}

// Name identifies the agent across versions.
func (a Agent) Name() string { return a.Vendor + "/" + a.Product }

// ToolFeedback keeps the arguments of a give_feedback call.
type ToolFeedback struct {
	Name     string       `json:"name"`
	Category ToolCategory `json:"category"`
	Expected string       `json:"expected"`
	Actual   string       `json:"actual"`
}

// Evidence is one piece of support for a report.
type Evidence struct {
	ID      string       `json:"id"`
	Type    EvidenceType `json:"type"`
	Content string       `json:"content"`
	// AttachedAt is zero for evidence that came with the report.
	AttachedAt time.Time `json:"attached_at,omitzero"`
	// Wanted is set on a card, for an attachment that answered a request or that an operator accepted.
	Wanted bool `json:"-"`
}

// IsAttachment reports whether the evidence came after its report.
func (e Evidence) IsAttachment() bool { return !e.AttachedAt.IsZero() }

// IsUnasked reports whether the evidence on a card is an attachment that nobody wanted.
func (e Evidence) IsUnasked() bool { return e.IsAttachment() && !e.Wanted }

// EvidenceRequest asks an agent for more. Its message is an operator's or Earshot's, never an agent's.
type EvidenceRequest struct {
	Message   string         `json:"message"`
	Types     []EvidenceType `json:"types"`
	ExpiresAt time.Time      `json:"expires_at"`
}

// OpenAt reports whether the request exists and has not lapsed.
func (r *EvidenceRequest) OpenAt(now time.Time) bool { return r != nil && r.ExpiresAt.After(now) }

// Via is the way by which a submission came.
type Via string

// The ways in.
const (
	ViaHTTP Via = "http"
	// ViaMCP is the standalone endpoint, which also has tools to check a receipt and add evidence.
	ViaMCP Via = "mcp"
	// ViaTool is give_feedback beside an API's own tools.
	ViaTool Via = "tool"
	// ViaGateway marks the observation that stands for a failed call that the gateway recorded.
	ViaGateway Via = "gateway"
)

// ReadsReceipts reports whether an agent that came this way asks for its receipt. Any other hears of a request for
// evidence in the results of an API's own tools, which only an operator's request is worth interrupting.
func (v Via) ReadsReceipts() bool { return v == ViaHTTP || v == ViaMCP }
