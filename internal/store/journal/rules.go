package journal

// The tables of which callers read rows.
const (
	Problems = "problems"
	Reports  = "reports"
)

// rule says how a table's rows are restored. A column that it does not name is restored if the command changed it,
// and is a conflict if it has changed again since.
type rule struct {
	// kept columns are never restored.
	kept []string
	// derived columns change without any operator. If one has, it is left for the caller to work out afresh.
	derived []string
	// watched columns are a conflict if they have changed since, even if the command left them alone.
	watched []string
	// overwrite restores the whole row, whatever has happened to it since.
	overwrite bool
	// alsoSet continues the SET clause that restores a row.
	alsoSet string
	// uninsert starts the statement that takes back an inserted row. With none, that is up to the caller.
	uninsert string
}

// rule returns the row's table's rule. A table with the trigger record_change and no entry is put back whole.
func (r *Row) rule() rule {
	if rule, has := rules[r.Table]; has {
		return rule
	}
	return rule{overwrite: true, uninsert: "DELETE FROM " + r.table()}
}

var rules = map[string]rule{
	Problems: {
		// Someone may have read the other text, which an undo does not change. Postgres computes priority_level.
		kept: []string{"version", "text_replaced", "priority_level"},
		derived: []string{
			"report_count", "observation_count", "source_count", "agents", "first_seen", "last_seen", "spread_at", "rank",
			"first_report_id", "best_id", "shown_id", "text_fixed", "title", "category", "score", "defect_score",
			"criticality", "critical_reason", "critical_at", "outage", "unconfirmed", "latent",
			"route", "suspect", "suspect_since", "last_action",
		},
	},
	Reports: {watched: []string{"problem_id", "triaged_at"}},
	// Workers notice a change by its writer, and never expect a deleted exemplar's id again.
	"exemplars": {
		overwrite: true, kept: []string{"id", "written_by"}, alsoSet: ", written_by = DEFAULT",
		uninsert: "DELETE FROM exemplars",
	},
	// The timeline keeps what happened, but what destinations have not been told yet is no longer news.
	"events": {uninsert: "UPDATE events SET announce = false"},
}
