package workflows

import "go.temporal.io/sdk/workflow"

// ObservationsID is the id of the workflow for the batch that begins with this observation.
func ObservationsID(firstID string) string { return "observations/" + firstID }

// ObservationsInput names a batch.
type ObservationsInput struct {
	IDs []string `json:"ids"`
}

// Observations triages a batch of observations.
func Observations(ctx workflow.Context, in ObservationsInput) error {
	return workflow.ExecuteLocalActivity(local(ctx), steps.TriageObservations, in.IDs).Get(ctx, nil)
}
