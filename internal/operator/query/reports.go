package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/problem/version"
	"earshot/internal/store"
)

// Report is a row of a list of reports. Its Title, Agent, Operation and Submission are the agent's text.
type Report struct {
	ID        string `json:"id"`
	Workspace string `json:"workspace"`
	// Version binds a command to what this row, or the detail that holds it, shows.
	Version  string        `json:"version" db:"-"`
	Status   domain.Status `json:"status"`
	Rejected bool          `json:"rejected"`
	CriticalFields
	// ProblemID and Score are nil until triage.
	ProblemID *string  `json:"problem_id"`
	Score     *float64 `json:"score"`
	// Duplicate means that another report created its problem.
	Duplicate  bool            `json:"duplicate"`
	Title      string          `json:"title"`
	Category   domain.Category `json:"category"`
	Operation  string          `json:"operation"`
	Agent      string          `json:"agent"`
	Source     domain.Source   `json:"source"`
	Via        domain.Via      `json:"via"`
	ReceivedAt time.Time       `json:"received_at"`
	TriagedAt  *time.Time      `json:"triaged_at"`
	// GroupingReason says why it joined its problem.
	GroupingReason string `json:"grouping_reason"`
	// Submission is set on one report, and in a list whose filter says Full.
	Submission *domain.Submission `json:"submission,omitempty"`

	// These go into the version. ProblemState holds only the fields of its problem that a version reads.
	OwnState     domain.Status  `json:"-"`
	ProblemState *store.Problem `json:"-"`
}

func (r *Report) version() version.Version {
	return version.OfReport(r.ID, r.OwnState, r.Rejected, r.ProblemState)
}

const (
	// reportStatus is the report's own, else resolved once rejected, else its problem's.
	reportStatus = `CASE WHEN r.status <> '' THEN r.status WHEN r.rejected_at IS NOT NULL THEN 'resolved' ELSE coalesce(p.status, 'open') END`

	// A report keeps the problem and workspace that it was filed under. A merge or a hand-over changes only problems.
	reportWorkspace = `coalesce(p.workspace, r.workspace)`
	joinProblem     = `LEFT JOIN problems filed ON filed.id = r.problem_id
LEFT JOIN problems p ON p.id = coalesce(nullif(filed.merged_into, ''), filed.id)`

	selectReports = `
SELECT r.id, ` + reportWorkspace + ` AS workspace, ` + reportStatus + ` AS status,
       r.rejected_at IS NOT NULL AS rejected, r.criticality, p.id AS problem_id,
       CASE WHEN r.triaged_at IS NOT NULL THEN r.score END AS score, coalesce(p.first_report_id <> r.id, false) AS duplicate,
       r.title, r.category, r.operation, r.agent, r.source, r.via, r.received_at, r.triaged_at, r.grouping_reason,
       CASE WHEN @full THEN r.body END AS submission, r.status AS own_state,
       CASE WHEN p.id IS NOT NULL THEN json_build_object(
           'ID', p.id, 'Workspace', p.workspace, 'Status', p.status, 'Resolution', p.resolution, 'FixedIn', p.fixed_in,
           'AcceptedAt', p.accepted_at, 'Snooze', p.snooze, 'Criticality', p.criticality) END AS problem_state
FROM %s r ` + joinProblem + `
WHERE %s ORDER BY r.id DESC LIMIT %d`

	triagedReports = `(SELECT * FROM reports WHERE triaged_at IS NOT NULL)`
	// No index but the primary key holds a report until triage, so these are found through the
	// outbox, and their columns are read from their bodies.
	untriagedReports = `(
SELECT o.subject_id AS id, r.workspace, r.status, r.rejected_at, r.criticality, r.problem_id, r.score, r.source, r.via,
       r.received_at, r.triaged_at, r.grouping_reason, r.body, coalesce(r.body->>'title', '') AS title, coalesce(r.body->>'category', '') AS category,
       r.body->>'surface' AS operation, concat(r.body#>>'{agent,vendor}', '/', r.body#>>'{agent,product}') AS agent
FROM outbox o, LATERAL (SELECT * FROM reports WHERE id = o.subject_id AND triaged_at IS NULL OFFSET 0) r
WHERE o.job = 'triage')`

	// fewReports is how many candidates are worth naming. More than that are common enough to be
	// met soon by walking back from the newest report.
	fewReports = 3000
	// latestReports take a few milliseconds to try.
	latestReports = 1000
)

// Reports lists reports, newest first, those that await triage included.
func (s *Service) Reports(ctx context.Context, p auth.Principal, f Filter) (Page[Report], error) {
	workspaces, err := scope(p, f.Workspace, domain.RoleViewer)
	if err != nil {
		return Page[Report]{}, err
	}
	if f.Cursor != "" && !domain.IsID(domain.ReportPrefix, f.Cursor) {
		return Page[Report]{}, errCursor
	}
	f.Source = s.stored(f.Source)
	triaged := reportConditions(&f)
	untriaged := triaged.clone()
	untriaged.addScope("r.workspace", workspaces)
	untriaged.addText("r.problem_id = ?", f.soughtProblem())
	if reportID, problemID := f.soughtIDs(); f.Q != "" && reportID == "" && problemID == "" {
		untriaged.add(`cardinality(?::text[]) > 0 AND lower(concat_ws(' ', r.title, r.operation, r.body->>'summary')) LIKE ALL (?)`, f.patterns())
		if err := s.narrowBySearch(ctx, triaged, &f); err != nil {
			return Page[Report]{}, err
		}
	}
	// In this order, a report that is triaged in between is seen twice rather than missed.
	waiting, err := s.reports(ctx, untriagedReports, untriaged, f.limit()+1)
	if err != nil {
		return Page[Report]{}, err
	}
	done, err := s.triaged(ctx, triaged, &f, workspaces)
	return pageOf(newestOf(done, waiting), f.limit(), func(last Report) string { return last.ID }), err
}

// triaged lists the reports that have been triaged. For a filter that looks at their problems, which no index
// of reports can serve, it tries the latest reports before it searches the problems.
func (s *Service) triaged(ctx context.Context, w *where, f *Filter, workspaces []string) ([]Report, error) {
	problems, wanted := newWhere(), f.limit()+1
	if problemID := f.soughtProblem(); problemID != "" {
		w.addScope("p.workspace", workspaces)
		w.args["problem"] = problemID
		return s.reportsUnder(ctx, "SELECT unnest(parts_of(@problem))", w, wanted)
	}
	problems.addProblemFlags(f)
	if len(problems.conditions) == 0 && len(f.Status) == 0 {
		return s.reportsIn(ctx, workspaces, w, wanted)
	}
	latest := w.clone()
	latest.add(fmt.Sprintf(`r.id >= (SELECT id FROM reports WHERE id < ? ORDER BY id DESC OFFSET %d LIMIT 1)`, latestReports), cmp.Or(f.Cursor, "~"))
	if rows, err := s.reportsIn(ctx, workspaces, latest, wanted); err != nil || len(rows) == wanted {
		return rows, err
	}
	if err := s.narrowByProblem(ctx, w, problems, f, workspaces); err != nil {
		return nil, err
	}
	return s.reportsIn(ctx, workspaces, w, wanted)
}

// reportsIn lists the reports that some workspaces hold: those filed there that have stayed, and those handed to them.
func (s *Service) reportsIn(ctx context.Context, workspaces []string, w *where, limit int) ([]Report, error) {
	if slices.Contains(workspaces, domain.AllWorkspaces) {
		return s.reports(ctx, triagedReports, w, limit)
	}
	stayed := w.clone()
	stayed.addScope("r.workspace", workspaces)
	stayed.add(`r.problem_id IS NULL OR r.problem_id NOT IN (
		SELECT problem_id FROM moved_problems WHERE workspace <> ALL (?))`, workspaces)
	filed, err := s.reports(ctx, triagedReports, stayed, limit)
	if err != nil {
		return nil, err
	}
	moved := w.clone()
	moved.args["holders"] = workspaces
	if len(filed) == limit {
		moved.add("r.id > ?", filed[limit-1].ID)
	}
	handed, err := s.reportsUnder(ctx, "SELECT problem_id FROM moved_problems WHERE workspace = ANY (@holders)", moved, limit)
	rows := newestOf(filed, handed)
	return rows[:min(len(rows), limit)], err
}

// reportsUnder lists the reports that were filed under the problems that a query names. It reads each problem's in
// the order of their index, so that a large one is never sorted.
func (s *Service) reportsUnder(ctx context.Context, problems string, w *where, limit int) ([]Report, error) {
	newest := &where{args: w.args}
	newest.add(fmt.Sprintf(`r.id = ANY (ARRAY(
		SELECT found.id FROM (%s) part (id), LATERAL (
			SELECT r.id FROM reports r %s WHERE r.problem_id = part.id AND %s ORDER BY r.id DESC LIMIT %d
		) found ORDER BY found.id DESC LIMIT %[4]d))`, problems, joinProblem, w, limit), nil)
	return s.reports(ctx, "reports", newest, limit)
}

// soughtProblem returns the problem whose reports are wanted, if the filter or its search names one.
func (f *Filter) soughtProblem() string {
	_, searched := f.soughtIDs()
	return cmp.Or(f.Problem, searched)
}

func (s *Service) reports(ctx context.Context, from string, w *where, limit int) ([]Report, error) {
	rows, err := collect(ctx, s.db, fmt.Sprintf(selectReports, from, w, limit), w, pgx.RowToStructByName[Report])
	if err != nil {
		return nil, fmt.Errorf("list reports: %w", err)
	}
	for i := range rows {
		rows[i].fillIn()
		rows[i].Version = rows[i].version().Showing(version.View{Extent: domain.ExtentTitle}).String()
	}
	return rows, nil
}

// reportConditions leaves the workspaces and the problem to the caller.
func reportConditions(f *Filter) *where {
	w := newWhere()
	w.args["full"] = f.Full
	w.addText(reportWorkspace+" <> ?", f.Except)
	w.addProblemFlags(f)
	if len(f.Status) > 0 {
		// Without coalesce Postgres expects one report in 200 to match, and may sort them all rather than walk back.
		w.add("coalesce("+reportStatus+" = ANY (?), false)", domain.Names(f.Status))
	}
	w.addFlag("r.criticality > 0", f.Critical)
	w.addText("r.category = ?", string(f.Category))
	w.addText("lower(r.agent) = lower(?)", f.Agent)
	w.addText("lower(r.operation) = lower(?)", f.Operation)
	w.addText("r.source = ?", string(f.Source))
	w.addText("r.id < ?", f.Cursor)
	w.addIDs("r.id", f.IDs)
	reportID, problemID := f.soughtIDs()
	w.addText("r.id = ?", reportID)
	w.addText("p.id = ?", problemID)
	// Ids sort by time, so the indexes that end in the id serve the window too.
	if !f.From.IsZero() {
		w.add("r.id >= ?", domain.FirstID(domain.ReportPrefix, f.From))
	}
	if !f.To.IsZero() {
		w.add("r.id < ?", domain.FirstID(domain.ReportPrefix, f.To.Add(time.Millisecond)))
	}
	return w
}

// narrowBySearch matches the starts of words in any report, and any part of a word in the latest reports' titles.
func (s *Service) narrowBySearch(ctx context.Context, w *where, f *Filter) error {
	const matches = `words @@ to_tsquery('simple', ?)`
	search := newWhere()
	search.args["patterns"] = f.patterns()
	search.add(matches, f.textQuery())
	narrowed, err := s.narrow(ctx, w, fmt.Sprintf(`SELECT report_id FROM report_words WHERE %s UNION ALL
		SELECT id FROM reports WHERE %s UNION ALL
		SELECT id FROM (SELECT id, title, operation FROM reports ORDER BY id DESC LIMIT %d) latest
		WHERE cardinality(@patterns::text[]) > 0 AND lower(title || ' ' || operation) LIKE ALL (@patterns)`,
		search, f.quotesSearch(search), latestReports), search)
	if !narrowed {
		w.add("(SELECT "+matches+" FROM report_words WHERE report_id = r.id)", f.textQuery())
	}
	return err
}

// narrowByProblem limits w to the reports that the problems of the filter may hold.
func (s *Service) narrowByProblem(ctx context.Context, w, problems *where, f *Filter, workspaces []string) error {
	problems.addScope("p.workspace", workspaces)
	var ownStatus string
	if len(f.Status) > 0 {
		problems.args["statuses"] = domain.Names(f.Status)
		problems.add("p.status = ANY (@statuses)", nil)
		ownStatus = `SELECT id FROM reports WHERE (status <> '' OR rejected_at IS NOT NULL)
			AND coalesce(nullif(status, ''), 'resolved') = ANY (@statuses) UNION ALL `
	}
	narrowed, err := s.narrow(ctx, w, ownStatus+`SELECT r.id FROM problems p,
		LATERAL (SELECT id FROM reports WHERE problem_id = ANY ((SELECT parts_of(p.id))::text[]) OFFSET 0) r WHERE `+problems.String(), problems)
	if narrowed || err != nil {
		return err
	}
	// No report is newer than its problem's last_seen, so the walk can begin at the latest of those.
	newest, err := collect(ctx, s.db, "SELECT max(p.last_seen) FROM problems p WHERE "+problems.String(), problems, pgx.RowTo[*time.Time])
	if err != nil {
		return fmt.Errorf("find the latest problem: %w", err)
	}
	if newest[0] != nil {
		w.add(`r.id <= GREATEST(?::text COLLATE "C", (SELECT max(id) FROM reports WHERE status <> '' OR rejected_at IS NOT NULL))`,
			domain.FirstID(domain.ReportPrefix, newest[0].Add(time.Millisecond)))
	}
	if len(f.Status) > 0 {
		// Implied by the status itself, but tested against a hash before the join, so that a flood of
		// reports with another status is passed without a lookup for each. The limit keeps the hash in memory.
		w.add(`r.status <> '' OR r.rejected_at IS NOT NULL OR r.problem_id NOT IN (
			SELECT x.id FROM problems x
			WHERE CASE WHEN x.merged_into = '' THEN x.status ELSE (SELECT status FROM problems WHERE id = x.merged_into) END <> ALL (?)
			ORDER BY x.last_seen DESC LIMIT 10000)`, domain.Names(f.Status))
	}
	return nil
}

// narrow limits w to the reports that a query finds, if they are few. Postgres cannot tell a rare
// word or status from a common one, and would walk every report to fill a page with a rare one.
func (s *Service) narrow(ctx context.Context, w *where, sql string, args *where) (bool, error) {
	ids, err := collect(ctx, s.db, fmt.Sprintf("%s LIMIT %d", sql, fewReports+1), args, pgx.RowTo[string])
	if err != nil {
		return false, fmt.Errorf("find candidate reports: %w", err)
	}
	if len(ids) > fewReports {
		return false, nil
	}
	w.add("r.id = ANY (?)", ids)
	return true, nil
}

// newestOf merges two lists. Of a report that is in both, it keeps the first list's row.
func newestOf(first, second []Report) []Report {
	rows := slices.Concat(first, second)
	slices.SortStableFunc(rows, func(a, b Report) int { return strings.Compare(b.ID, a.ID) })
	return slices.CompactFunc(rows, func(a, b Report) bool { return a.ID == b.ID })
}
