package query

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/store"
)

// maxTimeline is how many of its latest events a report or problem shows.
const maxTimeline = 200

// Entry is one line of a timeline or of the audit log. It never quotes an agent.
type Entry struct {
	At   time.Time        `json:"at"`
	Kind domain.EventKind `json:"kind"`
	// Actor is empty for what Earshot did by itself.
	Actor     string `json:"actor"`
	Detail    string `json:"detail"`
	Workspace string `json:"workspace"`
	ProblemID string `json:"problem_id,omitempty"`
	ReportID  string `json:"report_id,omitempty"`
}

func entryOf(e store.Event) Entry {
	return Entry{At: e.At, Kind: e.Kind, Actor: e.Actor, Detail: e.Detail, Workspace: e.Workspace, ProblemID: e.ProblemID, ReportID: e.ReportID}
}

// timeline puts events, which come latest first, and derived entries in the order that they happened.
func timeline(events []store.Event, derived ...Entry) []Entry {
	entries := convert(events, entryOf)
	slices.Reverse(entries)
	entries = slices.Insert(entries, 0, derived...)
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.At.Compare(b.At) })
	return entries
}

// ownEntries tells what a report's columns record, which spares intake and triage two rows for each report.
func ownEntries(r *store.Report, duplicate bool) []Entry {
	entry := func(at time.Time, kind domain.EventKind, sentences ...string) Entry {
		detail := strings.Join(strings.Fields(strings.Join(sentences, " ")), " ")
		return Entry{At: at, Kind: kind, Detail: detail, Workspace: r.Workspace, ReportID: r.ID}
	}
	entries := []Entry{entry(r.ReceivedAt, domain.EventReceived, fmt.Sprintf("Received by %s.", r.Via))}
	if r.TriagedAt == nil || r.Assessment == nil {
		return entries
	}
	if r.Opinion != nil {
		entries = append(entries, entry(*r.TriagedAt, domain.EventAsked, opinionSentences(r.Opinion)...))
	}
	critical := "Not critical, so it alerts nobody by itself"
	if r.Criticality > domain.NotCritical {
		critical = fmt.Sprintf("Critical (%s)", r.Criticality.Basis())
	}
	if why := r.Assessment.CriticalReason; why != "" {
		critical += ": " + strings.TrimSuffix(why, ".")
	}
	var placed string
	switch {
	case r.ProblemID == nil:
		placed = "It was rejected, and joined no problem. " + r.RejectionReason
	case duplicate:
		placed = fmt.Sprintf("It is a duplicate in %s, and a problem alerts once, not for each report.", *r.ProblemID)
	default:
		placed = fmt.Sprintf("It is the first report of %s.", *r.ProblemID)
	}
	// Evidence has since replaced the first assessment. Its own entry gives the score before and after.
	if slices.ContainsFunc(r.Body.Evidence[:min(int(r.AssessedEvidence), len(r.Body.Evidence))], func(e domain.Evidence) bool {
		return e.AttachedAt.After(*r.TriagedAt)
	}) {
		return append(entries, entry(*r.TriagedAt, domain.EventTriaged, placed))
	}
	return append(entries, entry(*r.TriagedAt, domain.EventTriaged,
		fmt.Sprintf("Scores %.2f.", r.Score), critical+".", placed))
}

func opinionSentences(o *domain.Opinion) []string {
	if o.Failure != "" {
		return []string{"The language model gave no opinion:", strings.TrimSuffix(o.Failure, ".") + "."}
	}
	said := []string{fmt.Sprintf("The language model read it beside %d of the nearest problems.", len(o.Compared))}
	if o.Reused {
		said[0] = "The language model had read the same text in an earlier report."
	}
	if len(o.SameAs) > 0 {
		said = append(said, "It takes it for the same fault as", strings.Join(o.SameAs, " and ")+".")
	} else {
		said = append(said, "It takes it for a new fault.")
	}
	if o.Critical {
		said = append(said, "It calls it critical.")
	}
	if o.CallersMistake {
		said = append(said, "It calls it the caller's own mistake.")
	}
	if o.InputTokens > 0 {
		said = append(said, fmt.Sprintf("That took %d tokens.", o.InputTokens+o.OutputTokens))
	}
	return said
}

// Audit lists what operators did, latest first, to admins. It reads the filter's Workspace, Limit and Cursor.
func (s *Service) Audit(ctx context.Context, p auth.Principal, f Filter) (Page[Entry], error) {
	workspaces, err := scope(p, f.Workspace, domain.RoleAdmin)
	if err != nil {
		return Page[Entry]{}, err
	}
	before, err := serialCursor(f.Cursor)
	if err != nil {
		return Page[Entry]{}, err
	}
	events, err := s.db.ListAudit(ctx, workspaces, before, int32(f.limit()+1))
	if err != nil {
		return Page[Entry]{}, fmt.Errorf("read the audit log: %w", err)
	}
	page := pageOf(events, f.limit(), func(last store.Event) string { return strconv.FormatInt(last.ID, 10) })
	return Page[Entry]{Data: convert(page.Data, entryOf), NextCursor: page.NextCursor}, nil
}

func serialCursor(cursor string) (int64, error) {
	if cursor == "" {
		return math.MaxInt64, nil
	}
	id, err := strconv.ParseInt(cursor, 10, 64)
	if err != nil {
		return 0, errCursor
	}
	return id, nil
}
