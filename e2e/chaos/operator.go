package main

import (
	"context"
	"fmt"
	"net/http"

	"earshot/internal/domain"
)

// verb is a command, by the last part of its path.
type verb string

const (
	accept               verb = "accept"
	resolve              verb = "resolve"
	resolveInNextRelease verb = "resolve in the next release"
	reopen               verb = "reopen"
	ignore               verb = "ignore"
	workaround           verb = "workaround"
	merge                verb = "merge"
	reject               verb = "reject"
	ask                  verb = "request-evidence"
)

// mostMerges leaves many problems to check, however long the run.
const mostMerges = 40

// verbs are drawn from evenly.
var verbs = []verb{
	accept, accept, resolve, resolve, resolve, reopen, reopen, ignore, ignore, workaround, workaround, workaround, reject, reject, ask, ask, ask, merge,
}

// commandOn asks the operator to act on a report or on its problem.
type commandOn struct {
	report *submission
	verb   verb
}

// command is one that Earshot acknowledged.
type command struct {
	commandOn
	problemID string
	// tag is in its text, by which the audit log's entries are told apart.
	tag     string
	changed bool
	// lost counts the tries that may have been applied unanswered.
	lost int
}

type commandBody struct {
	Reason      string `json:"reason,omitempty"`
	Text        string `json:"text,omitempty"`
	Message     string `json:"message,omitempty"`
	Into        string `json:"into,omitempty"`
	NextRelease bool   `json:"next_release,omitempty"`
}

// operate gives one command at a time, so that their order is known.
func (t *traffic) operate(ctx context.Context) {
	var previous *submission
	merges := 0
	for next := range t.pending {
		c := &command{commandOn: next, problemID: t.problemOf(ctx, next.report), tag: fmt.Sprintf("(command %d)", len(t.commands))}
		path, body := "/problems/"+c.problemID+"/"+string(c.verb), commandBody{Reason: c.tag}
		switch c.verb {
		case resolveInNextRelease:
			path, body.NextRelease = "/problems/"+c.problemID+"/resolve", true
		case workaround:
			body = commandBody{Text: c.tag}
		case reject:
			path = "/reports/" + c.report.FeedbackID + "/reject"
		case ask:
			path, body = "/reports/"+c.report.FeedbackID+"/request-evidence", commandBody{Message: c.tag}
		case merge:
			if previous == nil || merges == mostMerges {
				continue
			}
			if body.Into = t.problemOf(ctx, previous); body.Into == c.problemID {
				continue
			}
			merges++
		case accept, resolve, reopen, ignore:
		}
		var answer struct{ Data struct{ Changed bool } }
		c.lost = t.call(ctx, http.MethodPost, "/ops/v1"+path, body, &answer)
		c.changed, t.commands = answer.Data.Changed, append(t.commands, c)
		if c.verb != reject {
			previous = c.report
		}
	}
}

// problemOf waits for a report's triage.
func (t *traffic) problemOf(ctx context.Context, report *submission) string {
	for ctx.Err() == nil {
		if id := t.receipt(ctx, report, "?wait=5").ProblemID; id != nil {
			return *id
		}
		pause(ctx, retryPause)
	}
	return ""
}

func (t *traffic) receipt(ctx context.Context, s *submission, query string) domain.Receipt {
	var answer struct{ Data domain.Receipt }
	t.call(ctx, http.MethodGet, "/api/v1/receipts/"+s.ID+query, nil, &answer)
	return answer.Data
}
