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

// The order in which writes share a rate limit.
const (
	urgencyAlert int16 = iota
	urgencyNew
	urgencyNews
	// urgencySpare is for writes that wait until the limit has room to spare.
	urgencySpare
)

// atOnce is a time that no step of the clock can put in the future.
var atOnce = time.Unix(0, 0)

// next is what a delivery needs: a call, or else something to wait for. A zero time means no such wait.
type next struct {
	step *step
	// again is when to look again though nothing has changed.
	again time.Time
	// countsFrom is the time from which a duplicate is worth waking the workflow, and sourcesFrom a new source.
	countsFrom, sourcesFrom time.Time
}

// step is one call that a delivery needs.
type step struct {
	Want
	action   Action
	urgency  int16
	limit    RateLimit
	leaving  bool
	rendered rendered
	// unwanted is a quote that must be deleted, if there is one.
	unwanted *store.Quote
}

// rendered is content as JSON, with hashes to tell whether it differs from what was sent.
type rendered struct {
	json          json.RawMessage
	hash, outline string
}

// next works out what the delivery needs, and notes that on its row.
func (d *delivery) next(ctx context.Context) (next, error) {
	row := d.row
	d.undoClockStep()
	if row.WritingUntil != nil && row.WritingUntil.After(d.Now) {
		// The workflow plans again when the call ends. This is in case its worker dies.
		return next{again: *row.WritingUntil}, nil
	}
	failing := row.Activity
	row.WritingUntil, row.Activity, row.RateLimit = nil, "", ""
	n, err := d.compare(ctx)
	if n.step != nil && err == nil {
		n, err = d.queue(ctx, n.step)
	}
	if row.RetryAt != nil && row.Activity != failing {
		// What was failing is no longer the next thing to do, so its retry must not hold this up.
		row.Failures, row.RetryAt = 0, nil
		row.Resumed++
	}
	return n, err
}

// compare finds the difference between what the destination should show and what it was last sent.
func (d *delivery) compare(ctx context.Context) (next, error) {
	row := d.row
	view := d.view()
	preview := d.previewReason(view)
	if d.Problem != nil {
		view.Gate = &publish.Gate{
			Q: d.Q, Limits: d.Config.Publishing, Now: d.Now, Problem: d.Problem, News: d.News, DryRun: preview != "" || view.Leaving,
		}
	}
	want, err := d.to.Want(ctx, view)
	if err != nil {
		return next{}, err
	}
	unposted := row.Ref == "" && row.Intent == nil
	if unposted {
		row.RoutedTo, row.Target, row.RoutedFor = d.routedTo, d.routedTo, d.Workspace
	}
	if unposted && !want.Write {
		row.Content = nil
		return d.decline(want.Decision), nil
	}
	content, err := render(want)
	if err != nil {
		return next{}, err
	}
	if preview != "" {
		row.State, row.Reason, row.Content = domain.DeliveryPreview, "Stored as a preview: "+preview, content.json
		return next{countsFrom: d.Now.Add(d.editInterval())}, nil
	}
	unwanted, err := d.quoteToDelete(ctx, want)
	if err != nil {
		return next{}, err
	}
	if want.Untouched && row.Intent == nil && !row.Overwrite && unwanted == nil {
		return d.decline(want.Decision), nil
	}
	s := &step{Want: want, leaving: view.Leaving, rendered: content, unwanted: unwanted}
	if !d.choose(s) {
		return d.upToDate(ctx, view.Gate, s)
	}
	return d.capEdits(ctx, view.Gate, s)
}

func (d *delivery) view() *View {
	row := d.row
	view := &View{Subject: d.Subject, Row: row, Card: d.card, Target: d.routedTo}
	if row.Ref != "" || row.Intent != nil {
		view.Target = row.Target
	}
	if row.Ref == "" || row.RoutedFor == d.Workspace {
		return view
	}
	if row.RoutedTo == d.routedTo {
		row.RoutedFor = d.Workspace
		return view
	}
	// Earshot abandons the post, so it must keep no text that a later erasure could not reach.
	view.Leaving, view.Card = true, publish.Withhold(d.card, "It was handed to another workspace.")
	view.Card.MovedTo = d.Workspace
	return view
}

// previewReason says why nothing is really sent, or is empty.
func (d *delivery) previewReason(view *View) string {
	switch {
	case !d.Connected:
		return d.Title + " is not set up."
	case view.Leaving:
		return ""
	case view.Target == "":
		return "its route names nowhere to send it."
	case d.Route.Preview:
		return "its route is set to preview."
	}
	return ""
}

// choose gives the step the most pressing difference as its action, and reports whether there is one.
func (d *delivery) choose(s *step) bool {
	row := d.row
	_, editable := d.to.(Editor)
	first := urgencyNew
	if d.critical {
		first = urgencyAlert
	}
	switch {
	case row.Intent != nil:
		s.action, s.urgency = Search, first
	case row.Ref == "":
		s.action, s.urgency = Create, first
	case s.leaving && s.unwanted != nil:
		s.action, s.urgency = DeleteQuote, urgencyNew
	case editable && s.leaving:
		s.action, s.urgency = Edit, urgencyNew
	case s.Alert != nil:
		s.action, s.urgency = Notify, urgencyAlert
	case editable && (row.Overwrite || s.changesState(row)):
		s.action, s.urgency = Edit, urgencyNew
	case s.unwanted != nil:
		s.action, s.urgency = DeleteQuote, urgencyNew
	case s.FollowUp != nil:
		s.action, s.urgency = FollowUp, urgencyNews
	case editable && s.rendered.outline != row.OutlineHash:
		s.action, s.urgency = Edit, urgencyNews
	case len(s.Notices) > 0:
		s.action, s.urgency = Notify, urgencyNews
	case row.DuplicatesAt != nil && !row.DuplicatesAt.After(d.Now):
		s.action, s.urgency = DropDuplicate, urgencyNews
	case editable && s.rendered.hash != row.ContentHash && !row.NextEditAt.After(d.Now):
		s.action, s.urgency = Edit, urgencySpare
	default:
		return false
	}
	return true
}

// decline notes that the rules call for no write, or hold it back.
func (d *delivery) decline(decision publish.Decision) next {
	d.row.State, d.row.Reason = cmp.Or(decision.State, domain.DeliveryNone), decision.Reason
	if !decision.AfterStorm.IsZero() {
		return next{countsFrom: domain.Later(decision.AfterStorm, d.Now.Add(countsPause))}
	}
	return d.hold(decision.Hold)
}

// hold waits for a cap to have room. A problem that was last seen long ago is looked at less often, so that the
// many which a flood leaves held cost little.
func (d *delivery) hold(hold *publish.Hold) next {
	if hold == nil {
		return next{}
	}
	n := next{again: domain.Later(hold.Until, d.Now.Add(d.Now.Sub(d.Problem.LastSeen)/10)), sourcesFrom: atOnce}
	if hold.ForAll {
		n.sourcesFrom = hold.Until
	}
	return n
}

// upToDate notes that a post needs no call now.
func (d *delivery) upToDate(ctx context.Context, gate *publish.Gate, s *step) (next, error) {
	row := d.row
	row.State, row.Reason = domain.DeliverySent, cmp.Or(s.Reason, "Up to date.")
	n := d.hold(s.Hold)
	again := earliest(row.DuplicatesAt, n.again)
	if _, editable := d.to.(Editor); editable && s.rendered.hash != row.ContentHash {
		// The edit will show whatever has come by then, so further duplicates need wake nobody.
		again = earliest(again, row.NextEditAt)
	} else if editable {
		n.countsFrom = atOnce
	}
	if again != nil {
		n.again = *again
	}
	if gate == nil {
		return n, nil
	}
	return n, gate.CaughtUp(ctx, row)
}

// capEdits holds back an edit or a quiet notice, if the source that caused it has caused too many.
func (d *delivery) capEdits(ctx context.Context, gate *publish.Gate, s *step) (next, error) {
	if gate == nil || s.Uncapped || s.action != Edit && s.action != Notify || s.Alert != nil || s.changesState(d.row) {
		return next{step: s}, nil
	}
	hold, err := gate.PlanEdit(ctx, d.row)
	if hold == nil {
		return next{step: s}, err
	}
	d.row.State, d.row.Reason = domain.DeliverySent, hold.Why
	// Another source's report may pay for the edit before the cap has room.
	return next{again: d.Now.Add(d.editInterval())}, nil
}

// queue has the step wait for its rate limit, unless writes are paused.
func (d *delivery) queue(ctx context.Context, s *step) (next, error) {
	row := d.row
	if row.Ref == "" {
		row.Content = s.rendered.json
	}
	paused, err := d.Q.IsPaused(ctx, d.Workspace)
	if err != nil {
		return next{}, fmt.Errorf("check for a pause: %w", err)
	}
	if paused {
		row.State, row.Reason = domain.DeliveryPaused, publish.PausedReason
		return next{}, nil
	}
	s.limit = d.RateLimit(d.Config.Publishing, s.action, row.RoutedTo)
	row.Activity, row.Urgency = d.activityOf(s.action), s.urgency
	switch {
	case row.RetryAt == nil || row.Activity != d.stored.Activity:
		row.State, row.Reason, row.RateLimit = domain.DeliveryPending, s.Reason, s.limit.key()
	case row.State == domain.DeliveryParked:
		row.Urgency = urgencySpare
	}
	return next{step: s}, nil
}

// activityOf counts a search as an attempt at the write that it looks for.
func (d *delivery) activityOf(action Action) string {
	switch {
	case action != Search:
		return d.Activities[action]
	case d.row.Intent.Notice:
		return d.Activities[Notify]
	}
	return d.Activities[Create]
}

func (d *delivery) editInterval() time.Duration {
	if d.EditInterval == nil {
		return time.Minute
	}
	return d.EditInterval(d.Config.Publishing)
}

// undoClockStep drops any wait that is longer than Earshot's own, since the clock has stepped back. A service that
// asked for a longer one still gets it, from the rate limit.
func (d *delivery) undoClockStep() {
	row, settings := d.row, d.Config.Publishing
	tooFar := func(at time.Time, longest time.Duration) bool { return at.Sub(d.Now) > longest+clockSkew }
	if tooFar(row.NextEditAt, d.editInterval()) {
		row.NextEditAt = d.Now
	}
	if row.RetryAt != nil && tooFar(*row.RetryAt, slowestParkedRetry) {
		row.RetryAt = &d.Now
	}
	if row.WritingUntil != nil && tooFar(*row.WritingUntil, callLease(settings)) {
		row.WritingUntil = new(d.Now.Add(callLease(settings)))
	}
	if row.Intent != nil && tooFar(row.Intent.At, 0) {
		intent := *row.Intent
		intent.At, intent.GiveUpAt = d.Now, d.Now.Add(callLease(settings)+settings.Settle)
		row.Intent = &intent
	}
}

func render(want Want) (rendered, error) {
	content, err := json.Marshal(want.Content)
	if err != nil {
		return rendered{}, fmt.Errorf("encode content: %w", err)
	}
	outline, err := json.Marshal(want.Outline)
	if err != nil {
		return rendered{}, fmt.Errorf("encode content: %w", err)
	}
	return rendered{json: content, hash: hash(content), outline: hash(outline)}, nil
}

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// clearPost resets the row to having no post.
func clearPost(row *store.Delivery) {
	row.Ref, row.URL, row.ContentHash, row.OutlineHash = "", "", "", ""
	row.Closed, row.StateUnsure, row.FollowedUp, row.Overwrite = false, false, false, false
	row.Alerted, row.AlertedAt, row.SyncedAt = 0, nil, nil
	row.Intent, row.DuplicatesSince, row.DuplicatesAt = nil, nil, nil
}
