package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"earshot/internal/domain"
)

// SignalLookAgain carries a Turn to a problem's or a channel's workflow.
const SignalLookAgain = "look-again"

// ProblemID is the id of a problem's workflow.
func ProblemID(problemID string) string { return "problem/" + problemID }

// DigestID is the id of the workflow that writes a channel's bulletins.
func DigestID(channel string) string { return "digest/" + channel }

// Turn says that a destination's lane is free for a problem or bulletin.
type Turn struct {
	SubjectID string             `json:"subject_id"`
	To        domain.Destination `json:"to"`
}

// PublishInput holds the turns to begin with. More come as signals.
type PublishInput struct {
	Turns []Turn `json:"turns,omitempty"`
}

// Problem is the only writer of a problem's Slack thread and GitHub issue. It ends when idle.
func Problem(ctx workflow.Context, in PublishInput) error { return publish(ctx, in, Problem) }

// Digest is the only writer of a channel's storm digests, summaries and warnings. It ends when idle.
func Digest(ctx workflow.Context, in PublishInput) error { return publish(ctx, in, Digest) }

// publish takes turns side by side, so that a slow destination does not hold up the other.
func publish(ctx workflow.Context, in PublishInput, self any) error {
	signals := workflow.GetSignalChannel(ctx, SignalLookAgain)
	turns, running := in.Turns, 0
	for {
		for turn := (Turn{}); signals.ReceiveAsync(&turn); {
			turns = append(turns, turn)
		}
		long := workflow.GetInfo(ctx).GetContinueAsNewSuggested()
		switch {
		case running == 0 && len(turns) == 0:
			return nil
		case running == 0 && long:
			return workflow.NewContinueAsNewError(ctx, self, PublishInput{Turns: turns})
		case !long:
			for _, turn := range turns {
				running++
				workflow.Go(ctx, func(ctx workflow.Context) {
					take(ctx, turn)
					running--
				})
			}
			turns = nil
		}
		if err := workflow.Await(ctx, func() bool { return running == 0 || signals.Len() > 0 }); err != nil {
			return err
		}
	}
}

// take delivers once. Temporal retries what Earshot's side failed at. When Slack or GitHub fails, the
// time of the next try goes to Postgres, where every worker sees it, and a new turn comes.
func take(ctx workflow.Context, turn Turn) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout:    2 * time.Minute,
		ScheduleToCloseTimeout: 10 * time.Minute,
		RetryPolicy:            &temporal.RetryPolicy{InitialInterval: time.Second, MaximumAttempts: 5},
	})
	if err := workflow.ExecuteActivity(ctx, act.Deliver, turn.SubjectID, turn.To).Get(ctx, nil); err != nil {
		workflow.GetLogger(ctx).Warn("a delivery waits for its next turn", "subject", turn.SubjectID, "error", err)
	}
}
