package main

import "strings"

// filters are tried on both lists. They range from matching most rows to matching none.
var filters = []string{
	"", "limit=500", "workspace=default", "workspace=platform", "status=open", "status=reviewed", "status=resolved",
	"critical=true", "critical=false", "critical=true&status=open&category=bug", "category=friction", "category=other",
	"agent={agent}", "agent=nobody/nothing", "operation={operation}", "source={source}", "problem={problem}", "problem={largest}",
	"resolution=ignored", "resolution=rejected", "held=true", "held=false", "snoozed=true", "from=7d", "from={day}&to={day}", "to={day}",
	"q={word}", "q=customer", "q=pagination+repeats", "q=timeout+spreadsheet", "q=nowhere", "q={report}", "q={word}&status=open", "q=customer&critical=true",
}

// ownerFilters are for problems alone.
var ownerFilters = []string{
	"assignee=me", "assignee=none", "assignee=dev1", "assignee=dev1&status=unresolved", "team=team1", "team=nobody",
	"priority=urgent", "priority=normal", "priority=low,high&status=open", "team=team1&assignee=none&priority=high",
}

func reads() []string {
	calls := []string{
		"/status", "/parked", "/releases", "/audit", "/tokens", "/sources/blocked", "/problems?sort=newest", "/problems?latent=true",
		"/reports?full=true", "/reports?cursor={report}", "/reports/{report}", "/reports/{member}", "/problems/{problem}", "/problems/{largest}",
	}
	calls = append(calls, "/problems/{problem}/brief", "/problems/{largest}/brief", "/problems/{problem}/rule", "/problems/{largest}/rule")
	for _, filter := range ownerFilters {
		calls = append(calls, "/problems?"+filter)
	}
	for _, filter := range filters {
		calls = append(calls, "/reports?"+filter, "/problems?"+filter)
	}
	return calls
}

var pages = []string{
	"/", "/?status=resolved", "/?q={word}", "/?q=customer", "/?from={day}&to={day}", "/held", "/platform", "/reports", "/reports?q={word}",
	"/problems/{problem}", "/problems/{largest}", "/reports/{report}", "/reports/{member}",
	"/?assignee=me&status=unresolved", "/?team=team1", "/problems/{largest}/brief",
	"/trends", "/trends?days=90", "/health", "/routes", "/tokens", "/simulator",
	"/parts/candidates?problem={problem}&q={word}", "/parts/suggestions",
	"/problems/{problem}/rule", "/temporal/", "/temporal/api/v1/namespaces/default/workflows",
	"/commands command=problem.note&id={problem}&text=Seen+{word}",
	"/simulator/try reporter.agent_vendor=bench&reporter.agent_product=form&subject.surface={operation}&subject.domain=api.acme.example&" +
		"signal.category=bug&signal.severity=low&signal.confidence=0.5&content.title={word}+is+dropped",
}

var operatorTools = []string{
	`list_problems {}`, `list_problems {"limit":500}`, `list_problems {"assignee":"me","status":"open"}`,
	`search_problems {"q":"{word}"}`, `search_problems {"q":"customer"}`, `get_brief {"id":"{problem}"}`, `get_brief {"id":"{largest}"}`,
	`assign_problem {"id":"{problem}","assignee":"dev1"}`, `note_problem {"id":"{largest}","text":"Seen {word}."}`,
	`edit_problem {"id":"{problem}","priority":"low"}`, `resolve_problem {"id":"{other}"}`, `reopen_problem {"id":"{other}"}`,
}

const (
	reportStart = `/api/v1/feedback {"reporter":{"agent_vendor":"bench","agent_product":"agent"},` +
		`"subject":{"surface":"GET /v1/{word}","domain":"api.acme.example"},"signal":{"category":"bug","severity":"low","confidence":0.5},` +
		`"content":{"title":"{word} is dropped"}`
	longEvidence = `{"type":"http_summary","content":{log}}`
)

// agentRequests and agentTools range from the smallest that an agent may send to nearly the largest.
var agentRequests = []string{
	"/.well-known/agent-feedback.json", "/api/v1/policy", "/llms.txt", "/api/v1/receipts/{receipt}",
	"/api/v1/known-issues", "/api/v1/known-issues?surface={operation}",
	reportStart + `}`, reportStart + `,"evidence":[` + strings.Repeat(longEvidence+",", 9) + longEvidence + `]}`,
	`/api/v1/feedback/{report}/attachments {"evidence":[` + longEvidence + `]}`,
}

var agentTools = []string{
	`give_feedback {"tool":"get_{word}","expected":"A total","actual":"No {word} in the reply","category":"wrong_result_shape","blame":"api"}`,
	`check_receipt {"receipt_id":"{receipt}"}`,
	`add_evidence {"receipt_id":"{receipt}","evidence":[{"type":"stderr_excerpt","content":{log}}]}`,
}

// bulkCommands also fill the list of known issues.
var bulkCommands = []string{
	`/bulk/problems/workaround {"ids":{many},"text":"Try again later.","public":true}`,
	`/bulk/problems/snooze {"ids":{many}}`, `/bulk/problems/undo {"ids":{many}}`,
}

var commandLines = []string{
	"version", "status", "parked", "audit", "releases list", "tokens list", "sources list",
	"problems list", "problems list --critical", "problems show {problem}", "problems show {largest}",
	"problems list --assignee me", "problems brief {largest}", "problems rule {problem}",
	"reports list", "reports list --problem {largest}", "reports show {report}", "export --problem {problem}",
	"problems snooze {other}", "problems unsnooze {other}",
}

// commands are in an order in which each changes something.
var commands = []string{
	`/problems/{problem}/assign {"assignee":"me"}`, `/problems/{problem}/note {"text":"Look at {word}."}`,
	`/problems/{problem}/edit {"title":"About {word}","priority":"high"}`,
	`/problems/{problem}/workaround {"text":"Leave out {word}."}`, `/problems/{problem}/snooze {}`, `/problems/{problem}/unsnooze {}`,
	`/reports/{report}/request-evidence {"message":"Send the response."}`, `/problems/{other}/request-evidence {"message":"Send the response."}`,
	`/reports/{report}/accept {}`, `/problems/{other}/accept {}`, `/reports/{duplicate}/status {"status":"resolved"}`,
	`/reports/{duplicate}/reject {"reason":"Not ours."}`, `/reports/{duplicate}/restore {}`, `/reports/{duplicate}/split {}`,
	`/reports/{stray}/mark-duplicate {"problem_id":"{other}"}`,
	`/problems/{problem}/resolve {"next_release":true}`, `/releases {"workspace":"default","version":"{word}"}`, `/problems/{problem}/reopen {}`,
	`/problems/{problem}/ignore {}`, `/problems/{problem}/undo {}`,
	`/problems/{problem}/status {"status":"reviewed"}`, `/problems/{problem}/status {"status":"open"}`, `/problems/{problem}/retry {}`,
	`/problems/{problem}/reassign {"workspace":"platform"}`, `/problems/{problem}/reassign {"workspace":"default"}`,
	`/problems/{problem}/merge {"into":"{other}"}`, `/problems/{other}/reject {"reason":"Not ours."}`,
	`/pause {}`, `/resume {}`, `/retry {}`, `/tokens {"name":"{report}","role":"viewer"}`,
	`/sources/block {"source":"customer:{word}"}`, `/sources/unblock {"source":"customer:{word}"}`,
	`/reports/{stray}/erase {}`,
}

var largestCommands = []string{
	`/problems/{largest}/note {"text":"Look at {word}."}`, `/problems/{largest}/edit {"report_id":"{member}"}`,
	`/problems/{largest}/workaround {"text":"Leave out {word}."}`, `/problems/{largest}/resolve {}`, `/problems/{largest}/reopen {}`,
	`/problems/{largest}/accept {}`, `/reports/{member}/reject {"reason":"Not ours."}`, `/reports/{member}/restore {}`,
	`/reports/{member}/split {}`, `/reports/{member}/mark-duplicate {"problem_id":"{largest}"}`, `/reports/{member}/erase {}`,
}

// sourceCommands rewrite a source's reports in all their problems, so they are timed once.
var sourceCommands = []string{
	`/sources/block {"source":"{source}"}`, `/sources/erase {"source":"{source}"}`, `/sources/unblock {"source":"{source}"}`,
}

// largestMoves read the largest problem's reports or sources once, to move their sums.
var largestMoves = []string{
	`/problems/{largest}/reassign {"workspace":"platform"}`, `/problems/{largest}/reassign {"workspace":"default"}`,
	`/problems/{largest}/merge {"into":"{other}"}`, `/problems/{largest}/undo {}`,
}
