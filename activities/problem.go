package activities

import (
	"context"
	"log/slog"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"

	"earshot/internal/domain"
)

// PlanWrites says what each destination needs for a problem or a digest, and when to look again.
func (a *Activities) PlanWrites(ctx context.Context, subjectID string) (domain.Plan, error) {
	return a.Publisher.Plan(ctx, subjectID)
}

// ParkWrite sets aside a write that keeps failing on Earshot's side.
func (a *Activities) ParkWrite(ctx context.Context, write domain.Write, cause string) error {
	slog.Error("a write is parked", "subject", write.SubjectID, "activity", write.Activity, "error", cause)
	return a.Publisher.Park(ctx, write, cause)
}

// Register gives a worker every activity. The writes, such as PostSlackAlert and OpenGitHubIssue, are one
// function under the names that their destinations give.
func Register(registry worker.ActivityRegistry, a *Activities) {
	registry.RegisterActivity(a)
	for _, name := range a.Publisher.Activities() {
		registry.RegisterActivityWithOptions(a.Publisher.Deliver, activity.RegisterOptions{Name: name})
	}
}
