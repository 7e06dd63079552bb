package domain

import "time"

// Question is what a language model is shown: a report, and the problems that are nearest to it.
type Question struct {
	Report     Excerpt     `json:"report"`
	Candidates []Candidate `json:"candidates"`
}

// Candidate is one problem in a question, under a key that means nothing outside it.
type Candidate struct {
	Key     string    `json:"key"`
	Reports []Excerpt `json:"reports"`
}

// Excerpt is a report, redacted and cut short.
type Excerpt struct {
	Operation string `json:"operation"`
	Text      string `json:"text"`
}

// Answer is a language model's choice among the keys of a question.
type Answer struct {
	SameAs         []string `json:"same_as"`
	Critical       bool     `json:"critical"`
	CallersMistake bool     `json:"callers_mistake"`
}

// Usage counts the tokens of a call.
type Usage struct {
	InputTokens  int64 `json:"input_tokens"`
	OutputTokens int64 `json:"output_tokens"`
}

// Opinion records what a language model said of a report, or why it said nothing. It holds none of the model's text.
type Opinion struct {
	// Compared lists the problems that it was shown, and SameAs those that it took for the report's fault.
	Compared       []string `json:"compared,omitempty"`
	SameAs         []string `json:"same_as,omitempty"`
	Critical       bool     `json:"critical"`
	CallersMistake bool     `json:"callers_mistake"`
	// Reused means that it said this of an earlier report with the same text.
	Reused bool `json:"reused,omitempty"`
	// Failure says why there is no answer.
	Failure string `json:"failure,omitempty"`
	Usage
}

// Judged is the verdict of AskLanguageModel.
type Judged struct {
	Opinion Opinion `json:"opinion"`
	// Match and Criticality are the earlier verdicts, changed as far as the opinion is allowed to change them.
	Match       Match       `json:"match"`
	Criticality Criticality `json:"criticality"`
}

// Unjudged is the verdict of AskLanguageModel when there is no opinion, for the given reason.
func (v Verdicts) Unjudged(why string) Judged {
	return Judged{Opinion: Opinion{Failure: why}, Match: v.Match, Criticality: v.Score.Assessment.Criticality}
}

// OpinionTimeout is how long a report waits for the language model. A critical one has an alert to send.
func OpinionTimeout(c Criticality) time.Duration {
	if c == NotCritical {
		return 15 * time.Second
	}
	return 3500 * time.Millisecond
}
