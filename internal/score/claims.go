package score

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"sync"

	"earshot/internal/domain"
)

// mention is a status, or a failure or harm told in words, that a text says happened.
type mention struct {
	status  int
	meaning string
	// start is its offset in the text.
	start int
	// elsewhere says that it is a third party's, not the API's.
	elsewhere bool
}

func (m mention) isHarm() bool {
	return m.meaning == leakedData || m.meaning == lostData || m.meaning == lostMoney
}

// claims names the harm that a report tells of, and the failure that left its agent with nothing usable.
func claims(sub domain.Submission) (harm, failure string) {
	if sub.Category == domain.CategoryFeatureGap {
		return "", ""
	}
	lead, summary := sub.Title, sub.Summary
	if sub.Tool != nil {
		// The title and summary of such a report repeat what was expected.
		lead, summary = sub.Tool.Actual, ""
	}
	inLead := mentionsIn(lead)
	all := slices.Concat(inLead, mentionsIn(summary))
	// An agent that rated the harm below critical is believed.
	at := slices.IndexFunc(all, mention.isHarm)
	if at >= 0 && (sub.Severity == "" || sub.Severity == domain.SeverityCritical) {
		harm = all[at].meaning
	}
	switch {
	case sub.Tool != nil && sub.Tool.Category == domain.ToolTimeout:
		return harm, aTimeout
	case sub.Tool != nil && sub.Tool.Category == domain.ToolAuthFailed:
		return harm, anAuthFailure
	}
	for _, evidence := range sub.Evidence {
		all = append(all, mentionsIn(evidence.Content)...)
	}
	return harm, failureAmong(all, len(inLead))
}

// failureAmong picks the API's failure from a report's mentions, of which the first few are in its title.
func failureAmong(all []mention, inLead int) string {
	// What is once given to a third party is theirs wherever the report repeats it.
	type what struct {
		status  int
		meaning string
	}
	theirs := map[what]bool{}
	for _, m := range all {
		if m.elsewhere {
			theirs[what{m.status, m.meaning}] = true
			theirs[what{0, statusMeaning(m.status)}] = true
		}
	}
	var inWords, interrupted string
	leadHasStatus, refused := false, false
	for i, m := range all {
		switch {
		case theirs[what{m.status, m.meaning}] || m.isHarm():
		case m.meaning == aTimeout || m.meaning == noConnection:
			interrupted = cmp.Or(interrupted, m.meaning)
		case m.status == 0:
			inWords = cmp.Or(inWords, m.meaning)
		case statusFailure(m.status) == "":
			leadHasStatus = leadHasStatus || i < inLead
			refused = refused || m.status >= http.StatusBadRequest
		case i < inLead || !leadHasStatus:
			// A status in the title is the point. Others may then be of calls made for comparison.
			return statusFailure(m.status)
		}
	}
	if leadHasStatus || refused {
		// Beside a status of another kind, words about credentials or errors describe that status.
		return interrupted
	}
	return cmp.Or(interrupted, inWords)
}

// reader holds the room that reading a text takes. It is reused, since every report is read before it is accepted.
type reader struct {
	tokens  []token
	clauses []clause
	words   []string
	starts  []int
}

var readers = sync.Pool{New: func() any { return new(reader) }}

func mentionsIn(text string) []mention {
	r := readers.Get().(*reader)
	defer readers.Put(r)
	text = ends(text)
	r.tokens = split(r.tokens, text)
	var all []mention
	for _, s := range plainSentences(r.tokens) {
		all = append(all, r.mentions(text, s)...)
	}
	return all
}

func (r *reader) mentions(text string, s sentence) []mention {
	var found []mention
	var others []int
	// What stands in the body of a successful response is data, such as a log of webhook deliveries.
	body := len(text)
	markStatuses(text, s)
	for _, t := range s {
		if t.is(received) {
			found = append(found, mention{status: statusOf(t), start: t.start})
		}
		if statusOf(t)/100 == 2 && strings.ContainsAny(t.after, "{[") {
			body = t.start
			break
		}
	}
	clauses := r.clausesOf(s)
	for i, c := range clauses {
		// A name such as "timed_out" with the value false is a field, not an event.
		if i+1 < len(clauses) && slices.Equal(clauses[i+1].words, []string{"false"}) {
			continue
		}
		for at, start := range c.starts {
			for _, meaning := range c.phrasesAt(at) {
				if meaning == thirdParty {
					others = append(others, start)
				} else if start < body && !c.hedged(at) {
					found = append(found, mention{meaning: meaning, start: start})
				}
			}
		}
	}
	slices.SortStableFunc(found, func(a, b mention) int { return a.start - b.start })
	for _, start := range others {
		if m := nearest(found, start); m != nil {
			m.elsewhere = true
		}
	}
	return found
}

// nearest returns the first mention after an offset, or else the last one before it.
func nearest(mentions []mention, start int) *mention {
	if len(mentions) == 0 {
		return nil
	}
	at, _ := slices.BinarySearchFunc(mentions, start, func(m mention, start int) int { return m.start - start })
	return &mentions[min(at, len(mentions)-1)]
}
