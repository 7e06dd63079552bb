package domain

import (
	"cmp"
	"time"
)

// Card is a problem as destinations show it. Its Report, Further, Attachments, RequestIDs, Operation and Agents
// are agents' text. Evidence ids, like report and receipt ids, are never shown.
type Card struct {
	ProblemID string
	Workspace string
	// URL is the problem's page in Earshot.
	URL string
	// Marker finds the message or issue again. It is letters and digits.
	Marker string

	Status      Status
	Resolution  Resolution
	Criticality Criticality
	// CriticalReason is Earshot's own wording.
	CriticalReason string
	// Alert is the latest reason to interrupt people (critical, regressed, spiked), or nil.
	Alert  *NoticeItem
	Snooze *Snooze
	// Accepted means that an operator has approved the text of Report.
	Accepted bool
	// MovedTo names the problem that this one was merged into, or the workspace that it was handed to.
	MovedTo string
	// LastAction says who did what last, such as "Accepted by oncall".
	LastAction string
	Workaround string
	FixedIn    string
	Assignee   string
	Priority   Priority
	// EditedTitle is the title that an operator wrote, or empty. See Title.
	EditedTitle string

	// Version binds a button's command to what an excerpt of this card shows.
	Version string

	// Report is the report whose account stands for the problem.
	Report  Submission
	Score   float64
	Gateway *GatewayRecord
	// Further are a few other reports that add something to it.
	Further []Submission
	// Attachments were sent later, to the problem's other reports.
	Attachments []Evidence
	// RequestIDs are those that its reports quote, latest first.
	RequestIDs []string
	// Withheld says why the card holds no agent's text (a public repository, an erasure), or is empty.
	Withheld string

	Operation           string
	Reports             int64
	Observations        int64
	Sources             int64
	Agents              []string
	FirstSeen, LastSeen time.Time

	Route    Route
	Suspect  *Suspect
	IssueURL string
}

// Title returns the problem's title. Routes match the agent's own, so that an edit moves no problem.
func (c *Card) Title() string { return cmp.Or(c.EditedTitle, c.Report.Title) }

// Notice is news about a problem, for its Slack thread and as a comment on its issue.
type Notice struct {
	Marker string
	// Loud notices are shown in the channel too.
	Loud bool
	// Mention is the AlertRule's, when the notice is an alert.
	Mention string
	Items   []NoticeItem
	// Evidence is an agent's text: what it attached in answer to a request.
	Evidence []Evidence
}

// NoticeItem is one event of a notice. Actor and Text are an operator's or Earshot's words, never an agent's.
type NoticeItem struct {
	Kind  EventKind
	Actor string
	Text  string
}

// DigestKind names a message that is about more than one problem.
type DigestKind string

// The kinds of digest.
const (
	// DigestStorm is the digest in Slack and the incident issue on GitHub.
	DigestStorm   DigestKind = "storm"
	DigestSummary DigestKind = "summary"
	// DigestWarning tells of something that keeps Earshot from doing its job.
	DigestWarning DigestKind = "trouble"
)

// Digest is a storm's digest, a morning summary or a warning. Only the lines' titles are agents' text.
type Digest struct {
	Marker   string          `json:"-"`
	Title    string          `json:"title"`
	Text     string          `json:"text,omitempty"`
	URL      string          `json:"url,omitempty"`
	IssueURL string          `json:"issue_url,omitempty"`
	Sections []DigestSection `json:"sections,omitempty"`
}

// DigestSection lists the first of Total problems.
type DigestSection struct {
	Heading string       `json:"heading"`
	Total   int64        `json:"total"`
	Lines   []DigestLine `json:"lines"`
}

// DigestLine is one problem in a digest. Its title is empty when withheld.
type DigestLine struct {
	ProblemID   string      `json:"problem_id"`
	URL         string      `json:"url"`
	Title       string      `json:"title"`
	Criticality Criticality `json:"criticality"`
	Reports     int64       `json:"reports"`
	// Route is the problem's own, which decides where its title may be shown.
	Route Route `json:"-"`
}
