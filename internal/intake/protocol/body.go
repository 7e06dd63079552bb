package protocol

// Feedback is the body of a report, for those who send one. The server reads bodies with ParseFeedback.
type Feedback struct {
	Reporter struct {
		Vendor  string `json:"agent_vendor"`
		Product string `json:"agent_product"`
	} `json:"reporter"`
	Subject struct {
		Surface string `json:"surface"`
		Domain  string `json:"domain"`
	} `json:"subject"`
	Signal struct {
		Category   string  `json:"category"`
		Severity   string  `json:"severity"`
		Confidence float64 `json:"confidence"`
		Blame      string  `json:"blame,omitempty"`
	} `json:"signal"`
	Content struct {
		Title   string `json:"title"`
		Summary string `json:"summary,omitempty"`
	} `json:"content"`
	Evidence []Evidence `json:"evidence,omitempty"`
}

// Evidence is one piece of evidence, as an agent sends it.
type Evidence struct {
	Type    string `json:"type"`
	Content string `json:"content"`
}
