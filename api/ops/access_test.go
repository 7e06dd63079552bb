package ops_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/operator/command/commandtest"
	"earshot/internal/store/notify"
)

// access is what a route needs, written here apart from the code that enforces it. In a target or a
// body, REPORT, PROBLEM, OTHER, TOKEN and UNDO stand for ids in acme, and CALLER for the caller's name.
type access struct {
	target, body string
	role         domain.Role
	// unscoped routes name nothing of acme's, so another workspace's admin may call them too.
	unscoped bool
}

func accessTable() []access {
	const viewer, operator, admin = domain.RoleViewer, domain.RoleOperator, domain.RoleAdmin
	table := []access{
		{"GET /openapi.json", "", viewer, true},
		{"GET /me", "", viewer, true},
		{"GET /doctor", "", admin, true},
		{"POST /doctor/send-test", "", admin, true},
		{"GET /reports/REPORT", "", viewer, false},
		{"GET /problems/PROBLEM", "", viewer, false},
		{"GET /problems/PROBLEM/rule", "", viewer, false},
		{"GET /problems/PROBLEM/brief", "", viewer, false},
		{"POST /tokens", `{"workspace": "acme", "name": "made by CALLER", "role": "viewer"}`, admin, false},
		{"POST /tokens/TOKEN/revoke", "", admin, false},
		{"POST /releases", `{"workspace": "acme", "version": "1"}`, operator, false},
		{"POST /pause", `{"workspace": "acme"}`, admin, false},
		{"POST /resume", `{"workspace": "acme"}`, admin, false},
		{"POST /retry", `{"workspace": "acme"}`, operator, false},
		{"POST /sources/unblock", `{"workspace": "acme", "source": "192.0.2.1"}`, operator, false},
		{"POST /sources/erase", `{"workspace": "acme", "source": "192.0.2.1"}`, admin, false},
		{"POST /reports/REPORT/erase", "", admin, false},
		{"POST /bulk/reports/erase", `{"ids": ["REPORT"]}`, admin, false},
		{"POST /sources/block", `{"workspace": "acme", "source": "192.0.2.1"}`, operator, false},
	}
	for _, c := range [][2]string{
		{"reports/accept"}, {"reports/reject"}, {"reports/restore"}, {"reports/request-evidence"}, {"reports/split"},
		{"reports/mark-duplicate", `"problem_id": "OTHER"`}, {"reports/status", `"status": "reviewed"`},
		{"problems/accept"}, {"problems/reject"}, {"problems/request-evidence"}, {"problems/resolve"}, {"problems/reopen"},
		{"problems/ignore"}, {"problems/snooze"}, {"problems/unsnooze"}, {"problems/retry"}, {"problems/status", `"status": "reviewed"`},
		{"problems/merge", `"into": "OTHER"`}, {"problems/dismiss-suggestion", `"problem_id": "OTHER"`},
		{"problems/workaround", `"text": "Wait"`}, {"problems/reassign", `"workspace": "acme"`},
		{"problems/assign", `"assignee": "me"`}, {"problems/note", `"text": "Seen"`}, {"problems/edit", `"priority": "low"`},
		{"reports/undo", `"undo_id": "UNDO"`}, {"problems/undo", `"undo_id": "UNDO"`},
	} {
		list, verb, _ := strings.Cut(c[0], "/")
		id := strings.ToUpper(strings.TrimSuffix(list, "s"))
		table = append(table,
			access{fmt.Sprintf("POST /%s/%s/%s", list, id, verb), "{" + c[1] + "}", operator, false},
			access{"POST /bulk/" + c[0], "{" + strings.TrimPrefix(c[1]+`, "ids": ["`+id+`"]}`, ", "), operator, false})
	}
	// The lists come last, when acme has something in each that could leak.
	for path, role := range map[string]domain.Role{
		"/status": viewer, "/parked": viewer, "/reports": viewer, "/problems": viewer, "/releases": viewer,
		"/sources/blocked": viewer, "/audit": admin, "/tokens": admin,
	} {
		table = append(table, access{"GET " + path + "?workspace=acme", "", role, false}, access{"GET " + path, "", role, true})
	}
	return table
}

// randomIDs can spell a short word by chance.
var randomIDs = regexp.MustCompile(`_[0-9a-z]{17,}`)

func TestEveryRouteWithEveryCaller(t *testing.T) {
	f := open(t)
	f.applyRequestsForEvidence(t)
	token := func(workspace, role, name string) *command.Result {
		return new(f.Run(command.Command{Action: command.CreateToken, Workspace: workspace, Role: role, Name: name}))
	}
	revoked := token("acme", "admin", "revoked")
	f.Run(command.Command{Action: command.RevokeToken, ID: revoked.ID})
	strangers := map[string]string{"nobody": "", "forger": "earshot_op_guess", "agent": token("acme", "agent", "bot").Token.Secret, "revoked": revoked.Token.Secret}
	outsider := token("beta", "admin", "outsider").Token.Secret
	members := map[domain.Role]string{}
	for _, role := range domain.Roles {
		members[role] = token("acme", string(role), "the "+string(role)).Token.Secret
	}

	for i, a := range accessTable() {
		resource := "thing" + strings.Repeat("x", i%10) + strings.Repeat("y", i/10)
		f.File(commandtest.Bug(resource))
		report, problem := f.File(commandtest.Bug(resource))
		_, other := f.File(commandtest.Bug("other" + resource))
		f.Exec("UPDATE deliveries SET state = 'parked' WHERE subject_id = $1", other)
		ids := []string{"REPORT", report, "PROBLEM", problem, "OTHER", other, "TOKEN", token("acme", "viewer", resource).ID}
		if strings.HasSuffix(a.target, "/undo") {
			earlier := command.Command{Action: command.Ignore, ID: problem}
			if strings.Contains(a.target, "/reports/") {
				earlier = command.Command{Action: command.RejectReport, ID: report}
			}
			ids = append(ids, "UNDO", f.Run(earlier).UndoID)
		}
		try := func(caller, secret string, want int) string {
			fill := strings.NewReplacer(append(ids, "CALLER", caller)...)
			const state = "SELECT (SELECT count(*) FROM events) + (SELECT sum(version) FROM problems) + (SELECT count(*) FROM outbox)"
			before := f.Count(state)
			answer := f.call(t, secret, fill.Replace(a.target), fill.Replace(a.body))
			status := answer.Code
			if status == http.StatusAccepted {
				status = http.StatusOK
			}
			if strings.Contains(a.target, "/bulk/") && status == http.StatusOK {
				if refused := decode[struct{ Data []command.Outcome }](t, answer).Data[0].Refusal; refused != nil {
					status = refused.Status()
				}
			}
			require.Equal(t, want, status, "%s as %s: %s", a.target, caller, answer.Body)
			if want != http.StatusOK {
				require.Equal(t, before, f.Count(state), "%s as %s changed something", a.target, caller)
			}
			return answer.Body.String()
		}

		for caller, secret := range strangers {
			try(caller, secret, http.StatusUnauthorized)
		}
		if a.unscoped {
			require.NotContains(t, randomIDs.ReplaceAllString(try("outsider", outsider, http.StatusOK), ""), "acme", a.target)
		} else {
			try("outsider", outsider, http.StatusNotFound)
		}
		for rank, role := range domain.Roles {
			want := http.StatusOK
			if rank < slices.Index(domain.Roles, a.role) {
				want = http.StatusForbidden
			}
			try(string(role), members[role], want)
		}
		if strings.HasSuffix(a.target, "/erase") {
			ids[1], _ = f.File(commandtest.Bug(resource))
		}
		try("root", rootToken, http.StatusOK)
		require.Eventually(t, func() bool { return f.Count("SELECT count(*) FROM outbox WHERE job = 'request-evidence'") == 0 }, time.Minute, time.Millisecond)
	}
}

func TestTheTableHasEveryRouteAndNothingElseIsOpen(t *testing.T) {
	f := open(t)
	var registered, walked []string
	for _, route := range f.echo.Routes() {
		if path, ok := strings.CutPrefix(route.Path, "/ops"); ok && route.Method != echo.RouteNotFound && path != "/mcp" {
			registered = append(registered, route.Method+" /ops"+path)
		}
	}
	for _, a := range accessTable() {
		target, _, _ := strings.Cut(a.target, "?")
		walked = append(walked, strings.NewReplacer("REPORT", ":id", "PROBLEM", ":id", "TOKEN", ":id", " ", " "+domain.OperatorAPIPath).Replace(target))
	}
	slices.Sort(walked)
	require.ElementsMatch(t, registered, slices.Compact(walked))

	for _, target := range []string{"GET /nothing", "DELETE /status", "OPTIONS /status", "HEAD /status", "GET /status/"} {
		require.Equal(t, http.StatusUnauthorized, f.call(t, "", target, "").Code, target)
	}
}

// applyRequestsForEvidence does the one step of a report's workflow that commands wait for.
func (f *front) applyRequestsForEvidence(t *testing.T) {
	woken, cancel := f.Hub.Subscribe(notify.Outbox)
	t.Cleanup(cancel)
	go func() {
		for ctx := t.Context(); ; {
			select {
			case <-ctx.Done():
				return
			case <-woken:
			}
			var entry int64
			var reportID string
			err := f.DB.Pool.QueryRow(ctx, "SELECT id, subject_id FROM outbox WHERE job = 'request-evidence'").Scan(&entry, &reportID)
			if err == nil {
				_, err = f.Pipeline.RequestEvidence(ctx, reportID, entry)
				assert.True(t, err == nil || ctx.Err() != nil, err)
			}
		}
	}()
}
