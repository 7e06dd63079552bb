package delivery

import (
	"context"
	"time"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/publish"
	"earshot/internal/store"
)

// Destination is an outside service that Earshot writes to. It may also be an Editor, a Finder and a Quoter.
// Its calls fail with a *domain.Failure, and any other error counts as an unknown outcome.
type Destination interface {
	Describe() Description
	// Targets says where a subject goes, such as a channel, with "" for "nowhere yet". Each key gets a delivery of
	// its own, and a destination that needs only one uses the empty key.
	Targets(*Subject) map[string]string
	// Want applies the destination's rules. It runs under the subject's lock, and must call no outside service.
	Want(context.Context, *View) (Want, error)
	// Send posts the subject, or with a Notice adds to what was posted.
	Send(context.Context, *Call) (Post, error)
}

// Editor is a destination whose posts can be changed.
type Editor interface {
	Edit(context.Context, *Call) (Post, error)
}

// Finder is a destination that has no idempotency key, but can be searched. When the outcome of a Send is
// unknown, Earshot looks for its marker before it sends again. Without a Finder it simply sends again.
type Finder interface {
	// Find lists the posts that carry the marker, oldest first. It looks among the notices if the call has one.
	Find(ctx context.Context, call *Call, marker string, since time.Time) ([]Post, error)
	// Drop deletes or closes a second post of the same subject.
	Drop(ctx context.Context, call *Call, duplicate Post) error
}

// Quoter is a destination whose notices may quote an agent. Send and Find must say where such a notice is.
type Quoter interface {
	// DeleteNotice succeeds if the notice is gone already.
	DeleteNotice(context.Context, Post) error
}

// Description is what the engine needs to know of a destination.
type Description struct {
	Name domain.Destination
	// Title is its name for people.
	Title string
	// Connected is false while it has no credentials. Its writes are then stored as previews.
	Connected bool
	// Activities names, for Temporal's history, each action that the destination takes, apart from Search.
	Activities map[Action]string
	// RateLimit says which limit a call counts against.
	RateLimit func(settings config.Publishing, action Action, target string) RateLimit
	// EditInterval is the least time between two edits that only change counts. An Editor needs it.
	EditInterval func(config.Publishing) time.Duration
}

// Action is a kind of call.
type Action int

// The actions.
const (
	Create Action = iota
	Edit
	// Notify adds news to a post, as a reply or a comment.
	Notify
	// FollowUp is a call of the destination's own. See Want.FollowUp.
	FollowUp
	// Search looks for a write whose outcome is unknown.
	Search
	// DropDuplicate looks for a second post that a given-up write made after all.
	DropDuplicate
	// DeleteQuote deletes a notice that quotes an agent.
	DeleteQuote
)

// adds reports whether the action makes something new, and so is not safe to repeat.
func (a Action) adds() bool { return a == Create || a == Notify }

// View is a subject as one delivery sees it.
type View struct {
	*Subject
	Row *store.Delivery
	// Target is where the next write would go. Once posted, a subject stays where it is.
	Target string
	// Card is the problem's, with its text withheld if it is Leaving.
	Card domain.Card
	// Gate applies the caps to a problem's writes.
	Gate *publish.Gate
	// Leaving means that the problem was handed to a workspace with another target. Its post is edited a last
	// time, and a new one is made there.
	Leaving bool
}

// Want is what a destination should show of a subject.
type Want struct {
	// Decision says whether there should be a post, and whether people are to be interrupted.
	publish.Decision
	// Content is the post, rendered. It is stored as JSON, and comes back in the Call.
	Content any
	// Outline is the content without counts and times. A change in it is edited at once, and any other change
	// waits for the edit interval.
	Outline any
	// Notices are the events to tell of quietly, oldest first. A new post stands for them, and tells of none.
	Notices []store.Event
	// MayQuote lets a Quoter's notices show the evidence that answered a request. Without it, earlier quotes go.
	MayQuote bool
	// Closed means that the post should be closed, as an issue can be.
	Closed bool
	// Uncapped means that its notices and edits count against no source, as when no person reads them.
	Uncapped bool
	// Untouched leaves the post as it is, for the Decision's reason.
	Untouched bool
	// FollowUp, if set, is a call that the post still needs. It returns the change to store when it has succeeded.
	FollowUp func(context.Context) (func(*store.Delivery), error)
}

// Call is one call to a destination.
type Call struct {
	Want
	// Row is the delivery as it was when the call began.
	Row store.Delivery
	// Notice is set when the call is about news, and not about the post itself.
	Notice *domain.Notice
}

// ChangesState reports whether an edit must close or reopen the post. Otherwise its state is left alone,
// since a person may have changed it.
func (c *Call) ChangesState() bool { return c.changesState(&c.Row) }

func (w *Want) changesState(row *store.Delivery) bool {
	return row.StateUnsure || row.Closed != w.Closed
}

// Post is where a message, an issue or the like is.
type Post struct {
	Target, Ref, URL string
	Closed           bool
	// ChangedAt is the service's time of the edit, if that closed or reopened the post.
	ChangedAt *time.Time
	// Note, if set, is what the timeline says of a new post.
	Note string
}
