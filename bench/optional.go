package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"

	"earshot/bench/workload"
	"earshot/e2e/rig"
	"earshot/integrations/llm/llmtest"
	"earshot/integrations/pagerduty"
	"earshot/integrations/pagerduty/pagerdutytest"
	"earshot/integrations/webhook/webhooktest"
	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
	"earshot/internal/wait"
)

// optionalParts times what a team can add to an idle Earshot. The other side of each answers at once.
func (b *bench) optionalParts(ctx context.Context) error {
	model := llmtest.Start()
	defer model.Close()
	model.Behave(llmtest.Behaviour{Content: `{"same_as": [], "critical": false, "callers_mistake": false}`})
	plain, err := b.timeReceipts(ctx, setup{})
	if err != nil {
		return err
	}
	withStep, stepErr := b.timeReceipts(ctx, setup{workspace: "steps: [{name: own, task_queue: own, activity: Own}]"})
	withModel, modelErr := b.timeReceipts(ctx, setup{env: []string{
		"EARSHOT_LLM_URL=" + model.URL, "EARSHOT_LLM_MODEL=" + llmtest.Model, "EARSHOT_LLM_API_KEY=" + llmtest.APIKey,
	}})
	if err := errors.Join(stepErr, modelErr); err != nil {
		return err
	}
	if asked := len(model.Questions()); asked != tries {
		return fmt.Errorf("the language model was asked about %d of %d reports", asked, tries)
	}
	b.printTime("New report to its triaged receipt, with a team's step, median", withStep, ms(plain)+", without", noTarget)
	b.printTime("The same with a language model", withModel, ms(plain)+", without", noTarget)
	return b.timePages(ctx)
}

// timeReceipts returns the median time that an agent waits to hear what became of a new fault.
func (b *bench) timeReceipts(ctx context.Context, s setup) (median time.Duration, err error) {
	shared := len(b.cleanUps)
	defer func() { err = errors.Join(err, b.unwind(shared)) }()
	w, err := b.newWorld(ctx, s)
	if err != nil {
		return 0, err
	}
	temporal, err := w.DialTemporal(ctx)
	if err != nil {
		return 0, err
	}
	defer temporal.Close()
	own := worker.New(temporal, "own", worker.Options{})
	own.RegisterActivityWithOptions(func(context.Context, domain.StepInput) error { return nil }, activity.RegisterOptions{Name: "Own"})
	if err := own.Start(); err != nil {
		return 0, fmt.Errorf("start the step's worker: %w", err)
	}
	defer own.Stop()
	stream := workload.NewStream(workload.API{NoOutages: true}, 0, 1)
	took := make([]time.Duration, tries)
	for i := range took {
		if err := wait.For(ctx, probePause); err != nil {
			return 0, err
		}
		began := time.Now()
		if err := w.report(protocol.FeedbackPath+"?wait=30", stream.Report(stream.Fault(i))); err != nil {
			return 0, err
		}
		took[i] = time.Since(began)
	}
	return percentile(took, 50), nil
}

// timePages follows critical reports to PagerDuty and a webhook. They come with a token, or none would page.
func (b *bench) timePages(ctx context.Context) error {
	pager, hook := pagerdutytest.New(), webhooktest.New()
	b.later(func() error { pager.Close(); hook.Close(); return nil })
	w, err := b.newWorld(ctx, setup{
		workspace: fmt.Sprintf("pagerduty: {routing_key: %s}\n    webhooks: [{url: %q, secret: %q, events: [problem.critical]}]",
			pagerdutytest.RoutingKey, hook.URL, webhooktest.Secret),
		env: []string{"EARSHOT_PAGERDUTY_API_URL=" + pager.URL},
	})
	if err != nil {
		return err
	}
	token, err := w.newToken(ctx, auth.RoleAgent)
	if err != nil {
		return err
	}
	stream := workload.NewStream(workload.API{}, 0, 1)
	took := make([]time.Duration, tries)
	for i := range took {
		if err := wait.For(ctx, pagerduty.Interval); err != nil {
			return err
		}
		began := time.Now()
		report := stream.Report(workload.Outage(i, teamPath(i%teams)+"/"+rig.Word(i)))
		if err := w.report(protocol.FeedbackPath, report, "Authorization", "Bearer "+token); err != nil {
			return err
		}
		for len(pager.Events()) <= i || len(hook.Requests()) <= i {
			if err := wait.For(ctx, time.Millisecond); err != nil || time.Since(began) > rig.Patience {
				return errors.Join(fmt.Errorf("report %d did not reach PagerDuty and the webhook", i+1), err)
			}
		}
		took[i] = time.Since(began)
	}
	b.printTime("Critical report to both PagerDuty's server and a webhook, idle, median", percentile(took, 50), "", noTarget)
	return nil
}

func (w *world) report(path string, report rig.Report, headers ...string) error {
	reply, err := w.Do(http.MethodPost, path, report, headers...)
	if err == nil && reply.Status != http.StatusCreated {
		return fmt.Errorf("a report was answered with %d: %s", reply.Status, reply.Body)
	}
	return err
}
