package e2e

import (
	"context"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"

	"earshot/e2e/rig"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
)

func (w *world) stepsOf(receipt domain.Receipt) []domain.StepOutcome {
	w.t.Helper()
	return field[query.ReportDetail](w.t, w.call(http.StatusOK, http.MethodGet, "/ops/v1/reports/"+*receipt.FeedbackID, nil), "data").Steps
}

func TestTheExampleStepOverrulesTriage(t *testing.T) {
	config, err := os.ReadFile("../examples/custom-step/earshot.yaml")
	require.NoError(t, err)
	w := newWorld(t, setup{config: string(config)})
	program := filepath.Join(t.TempDir(), "custom-step")
	out, err := exec.Command("go", "build", "-ldflags", "-w", "-o", program, "../examples/custom-step").CombinedOutput()
	require.NoError(t, err, "%s", out)
	env, err := w.TemporalEnv()
	require.NoError(t, err)
	token := field[struct{ Token string }](t, w.command("/tokens", `{"name": "classify", "role": "viewer"}`), "data").Token
	example := &rig.Process{Path: program, Env: append(env, "EARSHOT_URL="+w.URL, "EARSHOT_TOKEN="+token), Ready: func() bool { return true }}
	require.NoError(t, example.Start())
	t.Cleanup(example.Kill)

	payment, noise := defect(1), defect(2)
	payment.Subject.Surface, noise.Reporter.Product = "GET /v1/payments", "load-test"
	filed := w.file(payment)
	assert.Equal(t, "C0PAY", w.alerts(1)[0].Channel)
	assert.Contains(t, w.issues(1)[0].Labels, "money")
	assert.Contains(t, namesOf(w.steps("report/"+*filed.FeedbackID)), "ClassifyReport")
	assert.Contains(t, string(w.call(http.StatusOK, http.MethodGet, "/reports/"+*filed.FeedbackID, nil, w.session(w.Token)...).Body),
		"Critical, priority urgent, team payments, labels money")
	assert.Equal(t, domain.ReceiptRejected, w.file(noise).Status)
	assert.Equal(t, []domain.StepOutcome{{Name: "classify"}}, w.stepsOf(w.file(defect(3))))
}

func TestAStepThatFailsIsRecordedAndTriageGoesOn(t *testing.T) {
	w := newWorld(t, setup{config: `
workspaces:
  - name: acme
    slack: {channel: C0ALERTS}
    steps:
      - {name: broken, task_queue: team, activity: Broken}
      - {name: absent, task_queue: nobody, activity: Absent, timeout: 2s}
      - {name: confused, task_queue: team, activity: Confused}
      - {name: garbled, task_queue: team, activity: Garbled}`})
	team := worker.New(w.temporalClient(), "team", worker.Options{})
	for name, step := range map[string]func(context.Context, domain.StepInput) (any, error){
		"Broken": func(context.Context, domain.StepInput) (any, error) { return nil, errors.New("the CRM is down") },
		"Confused": func(context.Context, domain.StepInput) (any, error) {
			return map[string]any{"critical": false, "priority": "soon"}, nil
		},
		"Garbled": func(context.Context, domain.StepInput) (any, error) { return "yes", nil },
	} {
		team.RegisterActivityWithOptions(step, activity.RegisterOptions{Name: name})
	}
	require.NoError(t, team.Start())
	t.Cleanup(team.Stop)

	steps := w.stepsOf(w.file(critical(1)))
	require.Len(t, steps, 4)
	for i, cause := range []string{"the CRM is down", "did not answer in time", "priority must be", "unable to decode"} {
		assert.Contains(t, steps[i].Failure, cause)
	}
	w.alerts(1)
}

func TestAStepThatHangsDelaysNoOtherWorkspace(t *testing.T) {
	w := newWorld(t, setup{config: `
workspaces:
  - {name: acme, domains: [api.acme.example], steps: [{name: hangs, task_queue: nobody, activity: Hang, timeout: 1h}]}
  - {name: other, domains: [api.other.example], slack: {channel: C0OTHER}}`})
	// More than a worker keeps in flight.
	const waiting = 60
	for i := range waiting {
		w.submit(critical(i), from(i)...)
	}
	w.await("every report to reach the step", func() bool {
		return w.count("SELECT count(*) FROM outbox WHERE ready_at > now() + interval '50 minutes'") == waiting
	})
	elsewhere := critical(1)
	elsewhere.Subject.Domain = "api.other.example"
	w.file(elsewhere)
	w.await("its alert", func() bool { return len(w.slack.Messages("C0OTHER")) == 1 })
	assert.Equal(t, 1, w.count("SELECT count(*) FROM reports WHERE triaged_at IS NOT NULL"))
}
