package delivery

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	"earshot/internal/domain"
	"earshot/internal/publish"
	"earshot/internal/store"
)

// want is what one destination should show of a subject.
type want struct {
	// target is the channel or repository that the route names, and workspace the one whose route it is.
	target, workspace string
	preview           bool
	content           content
	// since is when the subject began.
	since time.Time
	// frozen keeps an issue's text, which Earshot itself has since deleted under its retention policy.
	frozen bool
	// public is the repository's visibility as the content assumes it.
	public bool

	// open means that a message or issue should exist. If not, state and reason say why.
	open   bool
	state  domain.DeliveryState
	reason string
	// again is when to look again though nothing has changed.
	again time.Time
	// calm, if set, is the time before which more anonymous reports cannot change that.
	calm time.Time

	// alert is the event to interrupt people for, and notices the ones to tell them of quietly.
	alert   *store.Event
	notices []store.Event
	// newest is the last event that a new message or issue already reflects.
	newest int64

	closing   *closing
	assignees []string
	// retire means that the subject now belongs elsewhere: edit this one a last time, then start afresh.
	retire   bool
	critical bool

	// gate applies the caps to a problem's edits. A bulletin has none.
	gate *publish.Gate
	// reopeningHeld leaves a closed issue as it is until a cap has room.
	reopeningHeld bool
}

// setsState reports whether the issue must be closed or opened. Otherwise its state is left alone: what a person
// did to it comes back by webhook or poll.
func (w *want) setsState(row *store.Delivery) bool {
	return row.Destination == domain.GitHub && (row.StateUnsure || row.Closed != (w.closing != nil))
}

// content is a card or a bulletin.
type content struct {
	card     *domain.Card
	bulletin *domain.Bulletin
}

// closing says why an issue should be closed.
type closing struct {
	resolution  domain.Resolution
	duplicateOf int
}

// action is the kind of a step.
type action int

const (
	create action = iota
	// search looks for a write whose outcome is unknown.
	search
	edit
	retire
	assign
	notice
	// dropTwin looks for a second message or issue that a given-up write made after all.
	dropTwin
)

// adds reports whether the action makes a new message, issue or comment, and so is not safe to repeat.
func (a action) adds() bool { return a == create || a == notice }

// The order within a lane.
const (
	urgencyAlert int16 = iota
	urgencyNew
	urgencyNews
	// UrgencySpare is for writes that wait until the lane has room to spare.
	UrgencySpare
)

// step is one call that a delivery needs.
type step struct {
	want
	action  action
	urgency int16
	digest  digest
}

// digest is rendered content, with hashes to tell whether it differs from what was sent.
type digest struct {
	rendered   json.RawMessage
	hash, gist string
}

func (r *review) plan(ctx context.Context, row *store.Delivery) error {
	if row.WritingUntil != nil && row.WritingUntil.After(r.now) {
		// The writer settles it afresh when done. This is in case it dies.
		if row.Lane == "" {
			row.DueAt = row.WritingUntil
		}
		return nil
	}
	row.Lane, row.DueAt, row.WritingUntil = "", nil, nil
	w, err := r.subject.want(ctx, row)
	if err != nil {
		return err
	}
	if row.Ref == "" && row.Intent == nil {
		row.RoutedTo, row.Target, row.RoutedFor = w.target, w.target, w.workspace
		if !w.open {
			row.State, row.Reason, row.Content, row.CalmAt = w.state, w.reason, nil, cmp.Or(w.calm, r.now)
			row.Failures, row.RetryAt = 0, nil
			dueBy(row, w.again)
			return nil
		}
		if row.State == domain.DeliveryHeld && row.CalmAt.After(r.now) {
			row.CalmAt = r.now
		}
	}
	out := r.outlets[row.Destination]
	d, err := digestOf(out, w.content)
	if err != nil {
		return err
	}
	if w.preview {
		row.State, row.Reason, row.Content = domain.DeliveryPreview, "Stored as a preview: "+previewReason(out, w), d.rendered
		row.CalmAt = r.now.Add(out.editInterval(r.Publishing))
		return nil
	}
	if w.reopeningHeld && row.Intent == nil && !row.Overwrite {
		row.State, row.Reason = w.state, w.reason
		dueBy(row, w.again)
		return nil
	}
	s := nextStep(row, w, d, r.now)
	if held, err := r.capEdits(ctx, row, &w, s); held || err != nil {
		return err
	}
	if s == nil {
		row.State, row.Reason, row.Failures, row.RetryAt = domain.DeliverySent, cmp.Or(w.reason, "Up to date."), 0, nil
		dueBy(row, w.again)
		if d.hash != row.ContentHash {
			dueBy(row, row.CalmAt)
		}
		if row.TwinsAt != nil {
			dueBy(row, *row.TwinsAt)
		}
		return nil
	}
	return r.queue(ctx, row, s)
}

// capEdits holds back a step that is an edit or a quiet comment, if the source that caused it has caused too many.
func (r *review) capEdits(ctx context.Context, row *store.Delivery, w *want, s *step) (held bool, err error) {
	switch {
	case w.gate == nil:
		return false, nil
	case s == nil:
		return false, w.gate.CaughtUp(ctx, row)
	case s.action != edit && s.action != notice, w.alert != nil, w.setsState(row):
		return false, nil
	}
	hold, err := w.gate.PlanEdit(ctx, row)
	if hold == nil {
		return false, err
	}
	row.State, row.Reason = domain.DeliverySent, hold.Why
	// Another source's report may pay for the edit before the cap has room.
	dueBy(row, r.now.Add(r.outlets[row.Destination].editInterval(r.Publishing)))
	return true, nil
}

func previewReason(out outlet, w want) string {
	switch {
	case !out.connected():
		return out.name() + " is not set up."
	case w.target == "":
		return "its route names nowhere to send it."
	}
	return "its route is set to preview."
}

// nextStep returns the most pressing difference between what is wanted and what was sent, or nil.
func nextStep(row *store.Delivery, w want, d digest, now time.Time) *step {
	first := urgencyNew
	if w.critical {
		first = urgencyAlert
	}
	do := func(a action, urgency int16) *step { return &step{want: w, action: a, urgency: urgency, digest: d} }
	issue := row.Destination == domain.GitHub
	switch {
	case row.Intent != nil:
		return do(search, first)
	case row.Ref == "":
		return do(create, first)
	case w.retire:
		return do(retire, urgencyNew)
	case w.alert != nil:
		return do(notice, urgencyAlert)
	case row.Overwrite, w.setsState(row):
		return do(edit, urgencyNew)
	case issue && !row.Assigned && len(w.assignees) > 0 && w.closing == nil:
		return do(assign, urgencyNews)
	case d.gist != row.GistHash && issue && len(w.notices) == 0 && row.CalmAt.After(now):
		// Anyone can change an issue's text by attaching, which must not use up the budget for new issues.
		return do(edit, UrgencySpare)
	case d.gist != row.GistHash:
		return do(edit, urgencyNews)
	case len(w.notices) > 0:
		return do(notice, urgencyNews)
	case row.TwinsAt != nil && !row.TwinsAt.After(now):
		return do(dropTwin, urgencyNews)
	case d.hash != row.ContentHash && !row.CalmAt.After(now):
		return do(edit, UrgencySpare)
	}
	return nil
}

// queue puts the delivery in its lane, unless writes are paused or it is resting after a failure.
func (r *review) queue(ctx context.Context, row *store.Delivery, s *step) error {
	paused, err := r.q.IsPaused(ctx, row.Workspace)
	if err != nil {
		return fmt.Errorf("check for a pause: %w", err)
	}
	if row.Ref == "" {
		row.Content = s.digest.rendered
	}
	row.Urgency = s.urgency
	switch {
	case paused:
		row.State, row.Reason = domain.DeliveryPaused, publish.PausedReason
		return nil
	case row.State == domain.DeliveryParked && row.RetryAt != nil:
		row.Urgency = UrgencySpare
	case row.Failures == 0:
		row.State, row.Reason = domain.DeliveryPending, s.reason
	default:
		row.State = domain.DeliveryPending
	}
	if row.RetryAt != nil && row.RetryAt.After(r.now) {
		row.DueAt = row.RetryAt
		return nil
	}
	row.Lane = r.outlets[row.Destination].lane(row.RoutedTo, s.action)
	r.steps[row.Destination] = s
	return nil
}

func dueBy(row *store.Delivery, at time.Time) {
	if !at.IsZero() && (row.DueAt == nil || at.Before(*row.DueAt)) {
		row.DueAt = &at
	}
}

func digestOf(out outlet, c content) (digest, error) {
	rendered, err := json.Marshal(out.render(c))
	if err != nil {
		return digest{}, fmt.Errorf("encode content: %w", err)
	}
	gist, err := json.Marshal(out.render(c.gist()))
	if err != nil {
		return digest{}, fmt.Errorf("encode content: %w", err)
	}
	return digest{rendered: rendered, hash: hash(rendered), gist: hash(gist)}, nil
}

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}
