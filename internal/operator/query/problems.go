package query

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/problem/version"
	"earshot/internal/store"
)

// CriticalFields says whether something is critical, and on whose word.
type CriticalFields struct {
	Criticality domain.Criticality `json:"-"`
	Critical    bool               `json:"critical" db:"-"`
	// CriticalBasis is "verified", "claimed", or empty.
	CriticalBasis string `json:"critical_basis" db:"-"`
}

func (g *CriticalFields) fillIn() {
	g.Critical, g.CriticalBasis = g.Criticality > domain.NotCritical, g.Criticality.Basis()
}

// Problem is a row of a list of problems. Its Title, Operation and Agents are agents' text.
type Problem struct {
	ID        string `json:"id"`
	Workspace string `json:"workspace"`
	// Version binds a command to what this row, or the detail that holds it, shows.
	Version string `json:"version" db:"-"`
	// Origin is the workspace that its reports were meant for.
	Origin     string            `json:"origin"`
	Status     domain.Status     `json:"status"`
	Resolution domain.Resolution `json:"resolution"`
	CriticalFields
	// Marks say why it needs a person again: regressed, spiked, woke, evidence_attached or suggested.
	Marks     []domain.EventKind `json:"marks"`
	Latent    bool               `json:"-"`
	Held      bool               `json:"held"`
	Snooze    *domain.Snooze     `json:"snooze"`
	Title     string             `json:"title"`
	Category  domain.Category    `json:"category"`
	Operation string             `json:"operation"`
	Score     float64            `json:"score"`
	Rank      float64            `json:"rank"`
	Assignee  string             `json:"assignee"`
	Team      string             `json:"team" db:"-"`
	// Priority is the one in force: ChosenPriority, which is an operator's, or else the route's.
	Priority       domain.Priority `json:"priority" db:"-"`
	ChosenPriority domain.Priority `json:"-"`

	ReportCount      int64     `json:"report_count"`
	ObservationCount int64     `json:"observation_count"`
	SourceCount      int64     `json:"source_count"`
	Agents           []string  `json:"agents"`
	FirstSeen        time.Time `json:"first_seen"`
	LastSeen         time.Time `json:"last_seen"`

	// RouteName is empty when no configured route matched.
	RouteName  string       `json:"route" db:"-"`
	Owners     []string     `json:"owners" db:"-"`
	Route      domain.Route `json:"routing"`
	IssueURL   *string      `json:"issue_url"`
	Workaround string       `json:"workaround"`
	// Public means that it is on the list of known issues.
	Public     bool   `json:"public"`
	FixedIn    string `json:"fixed_in"`
	MergedInto string `json:"merged_into"`

	// These go into the version.
	BestID   string     `json:"-"`
	ShownID  string     `json:"-"`
	Accepted *time.Time `json:"-"`
}

const (
	// A resolved problem is not held, whatever its deliveries last said.
	isHeld = `p.id IS NOT NULL AND p.status <> 'resolved' AND EXISTS (SELECT FROM deliveries WHERE subject_id = p.id AND state = 'held')`

	// The inner query picks the page, so that the lookups in deliveries run for its rows alone.
	selectProblems = `
SELECT p.id, p.workspace, p.origin, p.status, p.resolution, p.criticality, p.snooze, p.title, p.category, p.operation,
       p.score, p.rank, p.report_count, p.observation_count, p.source_count, p.agents, p.first_seen, p.last_seen,
       p.route, p.workaround, p.public, p.fixed_in, p.merged_into, p.best_id, p.shown_id, p.accepted_at AS accepted,
       p.assignee, p.priority AS chosen_priority, p.latent,
       ARRAY(SELECT kind FROM marks_in_force WHERE problem_id = p.id ORDER BY kind) AS marks,
       p.status <> 'resolved' AND coalesce(d.held, false) AS held, d.issue_url
FROM (SELECT * FROM problems p WHERE %[1]s ORDER BY %[2]s LIMIT %[3]d) p, LATERAL (
    SELECT bool_or(state = 'held') AS held, max(url) FILTER (WHERE destination = 'github' AND url <> '') AS issue_url
    FROM deliveries WHERE subject_id = p.id
) d
ORDER BY %[2]s`

	newestFirst = "p.id DESC"
	// searchedReports bounds how many matching reports lend their problems to a search.
	searchedReports = 1000
)

// Problems lists problems, by priority and then rank unless the filter says otherwise.
func (s *Service) Problems(ctx context.Context, p auth.Principal, f Filter) (Page[Problem], error) {
	workspaces, err := scope(p, f.Workspace, domain.RoleViewer)
	if err != nil {
		return Page[Problem]{}, err
	}
	f.Source = s.stored(f.Source)
	w := problemConditions(&f, workspaces)
	w.addOwner(p, &f)
	order, cursor := "p.priority_level DESC, p.rank DESC, p.id DESC", func(last Problem) string {
		return fmt.Sprintf("%s~%s~%d", last.ID, strconv.FormatFloat(last.Rank, 'f', -1, 64), last.Priority.Level())
	}
	if f.Sort == SortNewest {
		order = newestFirst
	}
	if err := w.addProblemCursor(&f); err != nil {
		return Page[Problem]{}, err
	}
	rows, err := s.problems(ctx, w, order, f.limit()+1)
	return pageOf(rows, f.limit(), cursor), err
}

func (s *Service) problems(ctx context.Context, w *where, order string, limit int) ([]Problem, error) {
	rows, err := collect(ctx, s.db, fmt.Sprintf(selectProblems, w, order, limit), w, pgx.RowToStructByName[Problem])
	if err != nil {
		return nil, fmt.Errorf("list problems: %w", err)
	}
	for i := range rows {
		rows[i].fillIn()
		rows[i].Version = rows[i].version().Showing(version.View{Extent: domain.ExtentTitle}).String()
		rows[i].RouteName, rows[i].Owners = rows[i].Route.Name, orEmpty(rows[i].Route.Owners)
		rows[i].Team, rows[i].Priority = rows[i].Route.Team, rows[i].row().PriorityInForce()
	}
	return rows, nil
}

func (p *Problem) version() version.Version { return version.Of(p.row()) }

func (p *Problem) row() *store.Problem {
	return &store.Problem{
		ID: p.ID, Workspace: p.Workspace, Status: p.Status, Resolution: p.Resolution, FixedIn: p.FixedIn,
		AcceptedAt: p.Accepted, Snooze: p.Snooze, Criticality: p.Criticality, Workaround: p.Workaround, Public: p.Public,
		BestID: p.BestID, ShownID: p.ShownID, Title: p.Title,
		Assignee: p.Assignee, Priority: p.ChosenPriority, Route: p.Route,
	}
}

func problemConditions(f *Filter, workspaces []string) *where {
	w := newWhere()
	w.addScope("p.workspace", workspaces)
	w.addText("p.workspace <> ?", f.Except)
	w.addProblemFlags(f)
	switch {
	case f.OrMarked:
		w.add("p.status = ANY (?) OR p.id IN (SELECT problem_id FROM marks_in_force)", domain.Names(f.Status))
	case len(f.Status) > 0:
		w.add("p.status = ANY (?)", domain.Names(f.Status))
	}
	w.addIDs("p.id", f.IDs)
	w.addFlag("p.criticality > 0", f.Critical)
	w.addText("p.category = ?", string(f.Category))
	// One call of lower for each problem costs much less than one for each of its agents.
	w.addText(`strpos(lower(chr(10) || array_to_string(p.agents, chr(10)) || chr(10)), chr(10) || lower(?) || chr(10)) > 0`, f.Agent)
	w.addText("lower(p.operation) = lower(?)", f.Operation)
	w.addText("p.id IN (SELECT survivor_of(problem_id) FROM problem_sources WHERE source = ?)", string(f.Source))
	w.addText("p.id = ?", f.Problem)
	w.addProblemWindow(f)

	reportID, problemID := f.soughtIDs()
	// A receipt may be an observation's, whose id differs from a report's only in its prefix.
	w.addText(`p.id = (
		SELECT survivor_of(problem_id) FROM reports WHERE id = ? UNION ALL
		SELECT survivor_of(problem_id) FROM observations WHERE id = replace(?, '`+domain.ReportPrefix+`', '`+domain.ObservationPrefix+`')
		LIMIT 1)`, reportID)
	w.addText("p.id = ?", problemID)
	if reportID == "" && problemID == "" && f.Problem == "" {
		w.addProblemSearch(f, workspaces)
		if f.Q == "" {
			w.add("p.latent = ?", f.Latent)
		} else {
			// A failure's id finds its problem even before an agent has reported it.
			w.add("p.latent = ? OR p.id IN (SELECT survivor_of(problem_id) FROM ("+f.failuresSought(w)+") failed)", f.Latent)
		}
		if f.Resolution == "" {
			w.add("p.resolution <> 'merged'", nil)
		}
	}
	return w
}

// addOwner adds the conditions on who has a problem and how soon it is due. Each repeats its index's own condition.
func (w *where) addOwner(who auth.Principal, f *Filter) {
	const assignedTo = "p.assignee <> '' AND lower(p.assignee) IN "
	switch name := strings.TrimPrefix(f.Assignee, "@"); strings.ToLower(name) {
	case domain.Nobody:
		w.add("p.assignee = ''", nil)
	case domain.Me:
		// Someone who signs in as ann@acme.example is ann on GitHub and in Slack.
		w.add(assignedTo+"(lower(?), lower(split_part(?, '@', 1)))", who.Handle())
	default:
		w.addText(assignedTo+"(lower(?))", name)
	}
	w.addText("p.route ->> 'team' IS NOT NULL AND lower(ltrim(p.route ->> 'team', '@')) = lower(ltrim(?, '@'))", f.Team)
	if len(f.Priority) > 0 {
		w.add("p.priority_level = ANY (?)", convert(f.Priority, domain.Priority.Level))
	}
}

// addProblemFlags adds the conditions that lists of reports take from their problems too.
func (w *where) addProblemFlags(f *Filter) {
	w.addText("p.resolution = ?", string(f.Resolution))
	w.addFlag(isHeld, f.Held)
	w.addFlag("p.snooze IS NOT NULL", f.Snoozed)
	w.addText("p.id IN (SELECT subject_id FROM deliveries WHERE storm_id = ? AND storm_id <> '')", f.Storm)
}

func (w *where) addProblemWindow(f *Filter) {
	if !f.From.IsZero() {
		w.add("p.last_seen >= ?", f.From)
	}
	if !f.To.IsZero() {
		w.add("p.first_seen <= ?", f.To)
	}
	if !f.From.IsZero() && !f.To.IsZero() {
		// A problem that spans the window may have been silent during it.
		w.args["to"] = f.To
		w.add(`p.first_seen >= ? OR p.last_seen <= @to OR EXISTS (
			SELECT FROM problem_hours WHERE problem_id = ANY ((SELECT parts_of(p.id))::text[])
			AND hour > ?::timestamptz - interval '1 hour' AND hour <= @to)`, f.From)
	}
}

// addProblemSearch matches parts of words in a problem's own title, and the starts of words in its reports.
// Words stay under the workspace where they were filed, so a rare one is sought anywhere, and a common one in each
// moved problem.
func (w *where) addProblemSearch(f *Filter, workspaces []string) {
	if f.Q == "" {
		return
	}
	w.args["words"], w.args["workspaces"] = f.textQuery(), workspaces
	w.add(fmt.Sprintf(`@words <> '' AND lower(p.title || ' ' || p.operation) LIKE ALL (?) OR p.id IN (
		WITH anywhere AS MATERIALIZED (
			SELECT report_id FROM report_words
			WHERE '*' <> ALL (@workspaces) AND words @@ to_tsquery('simple', @words) LIMIT %[1]d)
		SELECT survivor_of(problem_id) FROM ((
			SELECT (SELECT problem_id FROM reports WHERE id = report_id) FROM report_words
			WHERE words @@ to_tsquery('simple', @words) AND ('*' = ANY (@workspaces) OR workspace = ANY (@workspaces))
			LIMIT %[1]d
		) UNION (
			SELECT (SELECT problem_id FROM reports WHERE id = report_id) FROM anywhere
		) UNION (
			SELECT m.problem_id FROM moved_problems m
			WHERE (SELECT count(*) FROM anywhere) = %[1]d AND m.workspace = ANY (@workspaces) AND EXISTS (
				SELECT FROM (SELECT id FROM reports WHERE problem_id = m.problem_id ORDER BY id LIMIT %[1]d) r
				JOIN report_words ON report_id = r.id WHERE words @@ to_tsquery('simple', @words))
		) UNION (
			SELECT problem_id FROM reports WHERE %[2]s LIMIT %[1]d
		) UNION (%[3]s)) found)`, searchedReports, f.quotesSearch(w), f.failuresSought(w)), f.patterns())
}

func (w *where) addProblemCursor(f *Filter) error {
	if f.Cursor == "" {
		return nil
	}
	id, numbers, _ := strings.Cut(f.Cursor, "~")
	rankText, levelText, _ := strings.Cut(numbers, "~")
	rank, rankErr := strconv.ParseFloat(rankText, 64)
	level, levelErr := strconv.ParseInt(levelText, 10, 8)
	if rankErr != nil || levelErr != nil || !domain.IsID(domain.ProblemPrefix, id) {
		return errCursor
	}
	if f.Sort == SortNewest {
		w.add("p.id < ?", id)
		return nil
	}
	w.args["level"], w.args["rank"] = level, rank
	w.add("(p.priority_level, p.rank, p.id) < (@level, @rank, ?)", id)
	return nil
}
