package worker

import (
	"context"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"earshot/internal/domain"
)

// replaceAfter is the number of failures from which a workflow is taken to be stuck. It is then ended, and a
// new run starts from what Postgres holds.
const replaceAfter = 2

// target is a workflow that may or may not be running.
type target struct {
	id         string
	definition any
	input      []any
	attributes []temporal.SearchAttributeUpdate
	// failures counts the times that it has failed, or not finished, the work that it is now given again.
	failures int32
}

func (w *Worker) options(t target) client.StartWorkflowOptions {
	options := client.StartWorkflowOptions{ID: t.id, TaskQueue: domain.TaskQueue}
	if w.indexed.Load() {
		options.TypedSearchAttributes = temporal.NewSearchAttributes(t.attributes...)
	}
	if t.failures >= replaceAfter {
		options.WorkflowIDConflictPolicy = enums.WORKFLOW_ID_CONFLICT_POLICY_TERMINATE_EXISTING
	}
	return options
}

// start begins a workflow on this very worker, which saves a round through the task queue. It reports
// whether the workflow was running already.
func (w *Worker) start(ctx context.Context, t target) (running bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	options := w.options(t)
	options.EnableEagerStart, options.WorkflowExecutionErrorWhenAlreadyStarted = true, true
	_, err = w.temporal.ExecuteWorkflow(ctx, options, t.definition, t.input...)
	if temporal.IsWorkflowExecutionAlreadyStartedError(err) {
		return true, nil
	}
	return false, err
}

// signal reaches a workflow, starting it again if it has ended.
func (w *Worker) signal(ctx context.Context, t target, name string, payload any) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	_, err := w.temporal.SignalWithStartWorkflow(ctx, t.id, name, payload, w.options(t), t.definition, t.input...)
	return err
}

// wake has a workflow read Postgres: a new run does that anyway, and one that is running gets the signal.
func (w *Worker) wake(ctx context.Context, t target, signal string) error {
	running, err := w.start(ctx, t)
	if !running {
		return err
	}
	return w.signal(ctx, t, signal, nil)
}
