package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"earshot/internal/domain"
	"earshot/workflows"
)

// checkWorkflows requires that every running workflow has a reason to wait.
func (c *checker) checkWorkflows(ctx context.Context) (found findings, err error) {
	temporal, err := c.site.dialTemporal(ctx)
	if err != nil {
		return nil, err
	}
	defer temporal.Close()
	waits := c.expectedWaits()
	for request := (&workflowservice.ListWorkflowExecutionsRequest{Query: "ExecutionStatus = 'Running'"}); ; {
		page, err := temporal.ListWorkflow(ctx, request)
		if err != nil {
			return nil, fmt.Errorf("list workflows: %w", err)
		}
		for _, listed := range page.Executions {
			id := listed.Execution.WorkflowId
			w, err := temporal.DescribeWorkflowExecution(ctx, id, listed.Execution.RunId)
			if err != nil {
				return nil, fmt.Errorf("describe %s: %w", id, err)
			}
			switch {
			case w.WorkflowExecutionInfo.Status != enums.WORKFLOW_EXECUTION_STATUS_RUNNING:
			case w.PendingWorkflowTask != nil:
				found.add(nothingStuck, "%s has a task that no worker completes, at attempt %d", id, w.PendingWorkflowTask.Attempt)
			case len(w.PendingActivities) == 0 && !waits[id]:
				if plan, err := askPlan(ctx, temporal, id); err != nil || !hasTimer(plan) {
					found.add(nothingStuck, "%s runs with nothing to wait for: %+v, %v", id, plan, err)
				} else {
					log.Printf("%s waits until %s: %s", id, plan.Timer.At.Format(time.TimeOnly), plan.Timer.For)
				}
			case count(w.PendingActivities, isUntaken) > 0:
				found.add(nothingStuck, "%s has an activity that no worker takes", id)
			}
		}
		if request.NextPageToken = page.NextPageToken; len(page.NextPageToken) == 0 {
			return found, nil
		}
	}
}

func askPlan(ctx context.Context, temporal client.Client, id string) (plan domain.Plan, err error) {
	answer, err := temporal.QueryWorkflow(ctx, id, "", workflows.QueryStatus)
	if err != nil {
		return plan, fmt.Errorf("ask for the status: %w", err)
	}
	return plan, answer.Get(&plan)
}

// hasTimer lets pass a resolved problem that still watches for a post whose answer was lost, which outlasts a run.
func hasTimer(plan domain.Plan) bool { return !plan.Open && plan.Timer.At.After(time.Now()) }

// isUntaken lets pass an activity whose worker was killed: Temporal ends it at its time limit, and its work went to another turn.
func isUntaken(a *workflow.PendingActivityInfo) bool {
	return a.State != enums.PENDING_ACTIVITY_STATE_STARTED
}

// expectedWaits names the workflows of the reports that created a problem or were asked for evidence.
func (c *checker) expectedWaits() map[string]bool {
	waits := map[string]bool{}
	for _, r := range c.reports {
		receipt := c.receipts[r.ID]
		waits[domain.WorkflowID(r.FeedbackID)] = receipt.EvidenceRequest != nil || receipt.Status == domain.ReceiptAccepted
	}
	// A request that a decision withdrew keeps its timer.
	for _, cmd := range c.commands {
		if cmd.verb == ask {
			waits[domain.WorkflowID(cmd.report.FeedbackID)] = true
		}
	}
	// A problem that is posted keeps its workflow until it is resolved, and a held one waits on a timer.
	for _, receipt := range c.receipts {
		if receipt.ProblemID != nil && (receipt.KnownIssue == nil || receipt.KnownIssue.Status != domain.StatusResolved) {
			waits[domain.WorkflowID(*receipt.ProblemID)] = true
		}
	}
	return waits
}

func (s *site) dialTemporal(ctx context.Context) (client.Client, error) {
	temporal, err := s.workers[0].DialTemporal(ctx)
	if err != nil {
		return nil, fmt.Errorf("connect to Temporal: %w", err)
	}
	return temporal, nil
}
