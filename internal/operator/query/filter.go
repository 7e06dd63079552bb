package query

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"earshot/internal/domain"
	"earshot/internal/intake/callid"
	"earshot/internal/operator/refusal"
	"earshot/internal/operator/when"
)

// The sizes of a page.
const (
	DefaultLimit = 50
	MaxLimit     = 500
)

const maxFilterLength = 1024

// Sort is the order of a list of problems. Reports are always newest first.
type Sort string

// The orders. The empty value is SortRank.
const (
	SortRank   Sort = "rank"
	SortNewest Sort = "newest"
)

// Filter narrows a list of reports or problems. Its zero value lists everything but merged and latent problems.
type Filter struct {
	Workspace string
	// Except is a workspace to leave out.
	Except string
	// Status matches any of its values.
	Status []domain.Status
	// OrMarked lets a problem that needs a person again pass for one of those statuses.
	OrMarked bool
	// IDs, if set, are the only reports or problems to consider.
	IDs      []string
	Critical *bool
	Category domain.Category
	// Agent is "vendor/product".
	Agent     string
	Operation string
	Source    domain.Source
	Problem   string
	// Resolution, Held, Snoozed and Storm (a digest's id) match a report by its problem.
	Resolution domain.Resolution
	Held       *bool
	Snoozed    *bool
	Storm      string
	// Assignee, Team and Priority are for lists of problems. Assignee may be domain.Me or domain.Nobody.
	Assignee, Team string
	Priority       []domain.Priority
	// Latent lists the problems that hold only failed calls, of which no agent has complained, instead of the others.
	Latent bool
	// Q is words that must all occur, or an id.
	Q string
	// From and To are both included. They match a problem that was reported between them.
	From, To time.Time

	Sort   Sort
	Limit  int
	Cursor string
	// Full gives each report its whole submission, as an export needs.
	Full bool
}

// ParseFilter reads a filter from a URL's query. It ignores empty values, which forms send, and
// names that it does not know; see FilterNames.
func ParseFilter(values url.Values, now time.Time) (Filter, error) {
	var f Filter
	parsers := f.parsers(now)
	for _, name := range FilterNames() {
		for _, text := range values[name] {
			if text = strings.TrimSpace(text); text == "" {
				continue
			}
			if len(text) > maxFilterLength || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
				return f, refusal.Invalid("%s: must be text of at most %d bytes", name, maxFilterLength)
			}
			if err := parsers[name](text); err != nil {
				return f, refusal.Invalid("%s: %v", name, err)
			}
		}
	}
	if !f.To.IsZero() && f.To.Before(f.From) {
		return f, refusal.Invalid("from must not be after to")
	}
	return f, nil
}

// FilterNames lists the parameters that ParseFilter reads, apart from the given ones.
func FilterNames(except ...string) []string {
	names := slices.Sorted(maps.Keys(FilterHelp))
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(except, name) })
}

// ProblemFilters are the parameters that a list of reports does not take.
var ProblemFilters = []string{"sort", "latent", "assignee", "team", "priority"}

// IsFlag reports whether a parameter is true or false.
func IsFlag(name string) bool {
	return slices.Contains([]string{"critical", "held", "snoozed", "latent", "full"}, name)
}

// FilterHelp explains each parameter, for the API's description and the command line.
var FilterHelp = map[string]string{
	"workspace":  "Only this workspace",
	"status":     "open, reviewed, resolved or unresolved; several with commas",
	"critical":   "Only critical ones, or with false only the others",
	"category":   "bug, docs_mismatch, friction, feature_gap, quality_degradation or other",
	"agent":      "Reported by this agent, as vendor/product",
	"operation":  "About this operation, such as POST /v1/orders",
	"source":     "Sent by this address, token:ID or customer:ID",
	"problem":    "Of this problem",
	"assignee":   "Assigned to this name, to me, or to none",
	"team":       "Routed to this team",
	"priority":   "urgent, high, normal or low; several with commas",
	"resolution": "The problem's resolution: fixed, ignored, rejected or merged",
	"held":       "The problem is held back by a cap or a storm",
	"snoozed":    "The problem is snoozed",
	"storm":      "The problem is part of this storm",
	"latent":     "Problems with only failed calls that no agent has complained of, instead of the others",
	"q":          "Words that must all occur, or an id",
	"from":       "From this date or time, or this long ago, such as 7d",
	"to":         "Up to and including this date or time",
	"sort":       "rank, which puts priority first, or newest",
	"limit":      "How many to a page: 50 by default, 500 at most",
	"cursor":     "The next_cursor of the previous page",
	"full":       "Include each report's whole submission",
}

func (f *Filter) parsers(now time.Time) map[string]func(string) error {
	return map[string]func(string) error{
		"workspace": func(s string) error { f.Workspace = strings.ToLower(s); return nil },
		"status":    f.parseStatus,
		"critical":  func(s string) (err error) { f.Critical, err = parseFlag(s); return err },
		"category":  func(s string) (err error) { f.Category, err = oneOf(s, domain.Categories); return err },
		"agent":     func(s string) error { f.Agent = s; return nil },
		"operation": func(s string) error { f.Operation = s; return nil },
		"source":    func(s string) (err error) { f.Source, err = domain.ParseSource(s); return err },
		"problem":   func(s string) error { f.Problem = strings.ToLower(s); return nil },
		"assignee":  func(s string) error { f.Assignee = s; return nil },
		"team":      func(s string) error { f.Team = s; return nil },
		"priority":  f.parsePriority,
		"resolution": func(s string) (err error) {
			f.Resolution, err = oneOf(s, []domain.Resolution{
				domain.ResolutionFixed, domain.ResolutionIgnored, domain.ResolutionRejected, domain.ResolutionMerged,
			})
			return err
		},
		"held":    func(s string) (err error) { f.Held, err = parseFlag(s); return err },
		"snoozed": func(s string) (err error) { f.Snoozed, err = parseFlag(s); return err },
		"storm":   func(s string) error { f.Storm = strings.ToLower(s); return nil },
		"q":       func(s string) error { f.Q = s; return nil },
		"from":    func(s string) (err error) { f.From, err = when.Start(s, now); return err },
		"to":      func(s string) (err error) { f.To, err = when.End(s, now); return err },
		"sort":    func(s string) (err error) { f.Sort, err = oneOf(s, []Sort{SortRank, SortNewest}); return err },
		"limit":   f.parseLimit,
		"cursor":  func(s string) error { f.Cursor = s; return nil },
		"full":    func(s string) error { return parseSwitch(s, &f.Full) },
		"latent":  func(s string) error { return parseSwitch(s, &f.Latent) },
	}
}

func (f *Filter) parseStatus(text string) error {
	for name := range strings.SplitSeq(strings.ToLower(text), ",") {
		switch name = strings.TrimSpace(name); name {
		case "", "all", "any":
		case "unresolved":
			f.Status = append(f.Status, domain.StatusOpen, domain.StatusReviewed)
		default:
			status, err := oneOf(name, domain.Statuses)
			if err != nil {
				return fmt.Errorf("%w, or unresolved", err)
			}
			f.Status = append(f.Status, status)
		}
	}
	return nil
}

func (f *Filter) parsePriority(text string) error {
	for name := range strings.SplitSeq(text, ",") {
		priority, err := oneOf(strings.TrimSpace(name), domain.Priorities)
		if err != nil {
			return err
		}
		f.Priority = append(f.Priority, priority)
	}
	return nil
}

func (f *Filter) parseLimit(text string) (err error) {
	if f.Limit, err = strconv.Atoi(text); err != nil || f.Limit < 1 {
		return fmt.Errorf("must be a whole number from 1; a page holds at most %d", MaxLimit)
	}
	return nil
}

func parseFlag(text string) (*bool, error) {
	switch strings.ToLower(text) {
	case "true", "t", "yes", "y", "on", "1":
		return new(true), nil
	case "false", "f", "no", "n", "off", "0":
		return new(false), nil
	default:
		return nil, errors.New("must be true or false")
	}
}

func parseSwitch(text string, on *bool) error {
	flag, err := parseFlag(text)
	*on = flag != nil && *flag
	return err
}

func oneOf[T ~string](text string, allowed []T) (T, error) {
	value := T(strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(text)))
	if !slices.Contains(allowed, value) {
		return "", fmt.Errorf("must be one of %s", strings.Join(domain.Names(allowed), ", "))
	}
	return value, nil
}

func (f *Filter) limit() int { return min(cmp.Or(max(f.Limit, 0), DefaultLimit), MaxLimit) }

func (f *Filter) words() []string { return strings.FieldsFunc(f.Q, domain.IsWordBreak) }

// patterns returns the words, in lower case, for LIKE. They hold no wildcard, as those are punctuation.
func (f *Filter) patterns() []string {
	return convert(f.words(), func(word string) string { return "%" + strings.ToLower(word) + "%" })
}

// SeeksID reports whether the search is the id of a problem, a report or a receipt.
func (f *Filter) SeeksID() bool {
	reportID, problemID := f.soughtIDs()
	return reportID != "" || problemID != ""
}

// textQuery returns the words for to_tsquery. Each but the shortest also matches the start of a word.
func (f *Filter) textQuery() string {
	const shortestPrefix = 3
	return strings.Join(convert(f.words(), func(word string) string {
		if utf8.RuneCountInString(word) < shortestPrefix {
			return "'" + word + "'"
		}
		return "'" + word + "':*"
	}), " & ")
}

// quotesSearch finds the reports that quote the search as a request id, in their evidence too.
func (f *Filter) quotesSearch(w *where) string {
	w.args["call_id"] = callid.Key(f.Q)
	return "call_ids @> ARRAY[@call_id::text]"
}

// soughtIDs returns the report or the problem whose id was pasted into the search. A receipt names its report.
func (f *Filter) soughtIDs() (reportID, problemID string) {
	id := strings.ToLower(f.Q)
	if report, _, ok := domain.ReceiptSubjects(id); ok {
		return report, ""
	}
	switch {
	case domain.IsID(domain.ReportPrefix, id):
		return id, ""
	case domain.IsID(domain.ProblemPrefix, id):
		return "", id
	default:
		return "", ""
	}
}

var errCursor = refusal.Invalid("cursor: must be the next_cursor of the same list")
