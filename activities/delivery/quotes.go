package delivery

import (
	"context"
	"fmt"
	"slices"

	"earshot/internal/domain"
	"earshot/internal/publish"
	"earshot/internal/store"
)

// A notice that tells of an answer to a request for evidence quotes the evidence. Such a notice holds nothing else,
// so that it can be deleted when its report is erased, or when the destination may no longer show agents' text.

func isAnswer(event store.Event) bool { return event.Kind == domain.EventEvidenceAttached }

// separateAnswers narrows a step's notices to one answer, or else to those before the first answer.
func (s *step) separateAnswers() (answer *store.Event) {
	i := slices.IndexFunc(s.Notices, isAnswer)
	switch {
	case s.action != Notify || !s.MayQuote || i < 0:
	case i > 0 || s.Alert != nil:
		s.Notices = s.Notices[:i]
	default:
		s.Notices = s.Notices[:1]
		return &s.Notices[0]
	}
	return nil
}

// quote gives a notice the evidence of the answer that it tells of.
func (d *delivery) quote(ctx context.Context, a *attempt, answer *store.Event) (err error) {
	if answer == nil {
		return nil
	}
	if a.call.Notice.Evidence, err = publish.Answer(ctx, d.Q, answer); len(a.call.Notice.Evidence) > 0 {
		a.quoted = answer.ReportID
	}
	return err
}

// rememberQuote stores where a notice that quotes a report was posted.
func (d *delivery) rememberQuote(ctx context.Context, a *attempt) error {
	if a.intent.Quoted == "" || a.post.Ref == "" {
		return nil
	}
	return d.Q.AddQuote(ctx, store.AddQuoteParams{
		ProblemID: d.ID, Destination: d.row.Destination, Target: a.post.Target, Ref: a.post.Ref,
		Workspace: d.Workspace, ReportID: a.intent.Quoted,
	})
}

// quoteToDelete returns a quote that must go, or nil.
func (d *delivery) quoteToDelete(ctx context.Context, want Want) (*store.Quote, error) {
	if _, quotes := d.to.(Quoter); !quotes || d.Problem == nil || d.row.Ref == "" {
		return nil, nil
	}
	quote, err := d.Q.NextQuoteToDelete(ctx, d.ID, d.row.Destination, !want.MayQuote)
	if store.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("look for a quote to delete: %w", err)
	}
	return &quote, nil
}

func (d *delivery) forgetQuote(ctx context.Context, quote *store.Quote) error {
	return d.Q.ForgetQuote(ctx, store.ForgetQuoteParams{
		ProblemID: d.ID, Destination: quote.Destination, Target: quote.Target, Ref: quote.Ref,
	})
}
