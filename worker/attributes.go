package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/temporal"

	"earshot/internal/wait"
	"earshot/workflows"
)

var searchAttributes = []temporal.SearchAttributeKey{workflows.WorkspaceKey, workflows.ProblemKey, workflows.ReceiptKey, workflows.CriticalKey}

// registerAttributes adds the search attributes where Earshot may. Temporal Cloud does not let it, and there
// workflows go without them until someone has added them by hand.
func (w *Worker) registerAttributes(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if w.findAttributes(ctx) {
		return
	}
	types := map[string]enums.IndexedValueType{}
	for _, key := range searchAttributes {
		types[key.GetName()] = key.GetValueType()
	}
	if _, err := w.temporal.OperatorService().AddSearchAttributes(ctx, &operatorservice.AddSearchAttributesRequest{
		Namespace: w.namespace(), SearchAttributes: types,
	}); err != nil {
		slog.Info("workflows will have no search attributes until they are added to the namespace", "cause", err)
		return
	}
	// The server takes a moment to notice them.
	for ctx.Err() == nil && !w.findAttributes(ctx) {
		_ = wait.For(ctx, 100*time.Millisecond)
	}
}

// findAttributes asks by way of a query, which needs no permission beyond a worker's.
func (w *Worker) findAttributes(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	_, err := w.temporal.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{Query: fmt.Sprintf(
		"%s = '-' AND %s = '-' AND %s = '-' AND %s = true",
		workflows.WorkspaceKey.GetName(), workflows.ProblemKey.GetName(), workflows.ReceiptKey.GetName(), workflows.CriticalKey.GetName(),
	)})
	if _, undefined := errors.AsType[*serviceerror.InvalidArgument](err); undefined || err == nil {
		w.indexed.Store(err == nil)
	}
	return err == nil
}
