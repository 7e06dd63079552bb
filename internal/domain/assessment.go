package domain

// ActionableScore is the score from which a defect report is worth an issue on its own.
const ActionableScore = 0.4

// Criticality says whether an agent got nothing usable, and on whose word. Greater is graver.
type Criticality int16

// The levels of criticality.
const (
	NotCritical Criticality = iota
	CriticalClaimed
	CriticalVerified
)

// Basis returns "claimed", "verified", or "" when not critical.
func (c Criticality) Basis() string { return [...]string{"", "claimed", "verified"}[c] }

// Assessment is triage's opinion of one report. It quotes no agent, so it may pass through Temporal.
type Assessment struct {
	Score       float64     `json:"score"`
	Parts       []ScorePart `json:"parts"`
	Hints       []string    `json:"hints"`
	Criticality Criticality `json:"criticality"`
	// CriticalReason says why the report is critical, or why its claim was overruled.
	CriticalReason string `json:"critical_reason,omitempty"`
	// AuthFailure means that it is critical for a refused credential, which may be the caller's own doing.
	AuthFailure bool `json:"auth_failure,omitempty"`
}

// ScorePart is what one quality of a report earned, out of what it could.
type ScorePart struct {
	Name   string  `json:"name"`
	Earned float64 `json:"earned"`
	Max    float64 `json:"max"`
}

// Similar is a problem that a report resembles.
type Similar struct {
	ProblemID string  `json:"problem_id"`
	Score     float64 `json:"score"`
}
