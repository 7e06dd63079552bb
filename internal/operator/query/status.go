package query

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"earshot/internal/auth"
	"earshot/internal/dedupe/embedding"
	"earshot/internal/domain"
	"earshot/internal/store"
)

// Status is how far behind Earshot is, in the workspaces that a principal can view.
type Status struct {
	// Backlog counts the submissions not yet triaged, the oldest of which has waited OldestSeconds.
	Backlog       int64   `json:"backlog"`
	OldestSeconds float64 `json:"oldest_seconds"`
	// JobsParked counts the outbox entries that keep failing.
	JobsParked int64 `json:"jobs_parked"`
	// DeliveriesPending includes those that a pause holds back.
	DeliveriesPending int64   `json:"deliveries_pending"`
	DeliveriesParked  int64   `json:"deliveries_failed"`
	DeliveriesHeld    int64   `json:"deliveries_held"`
	Paused            bool    `json:"paused"`
	Pauses            []Pause `json:"pauses"`
	// Model is the local model's state: ready, loading or missing. Of several workers', it is the worst.
	Model string `json:"model"`
	// LanguageModel has an entry for each workspace that has asked a language model today.
	LanguageModel []ModelUsage `json:"language_model,omitempty"`
}

// ModelUsage counts a workspace's calls to the language model since midnight UTC.
type ModelUsage struct {
	Workspace    string `json:"workspace"`
	Calls        int64  `json:"calls"`
	Failures     int64  `json:"failures"`
	InputTokens  int64  `json:"input_tokens"`
	OutputTokens int64  `json:"output_tokens"`
}

// String sums up the calls and tokens.
func (u ModelUsage) String() string {
	return fmt.Sprintf("%d calls today in %s, %d without an answer; %d tokens in, %d out",
		u.Calls, u.Workspace, u.Failures, u.InputTokens, u.OutputTokens)
}

// Pause stops the outbound writes of a workspace, or of all.
type Pause struct {
	Workspace string    `json:"workspace"`
	Actor     string    `json:"actor"`
	PausedAt  time.Time `json:"paused_at"`
}

// Delivery is how a problem or digest stands with one destination.
type Delivery struct {
	SubjectID   string               `json:"subject_id"`
	Workspace   string               `json:"workspace"`
	Destination domain.Destination   `json:"destination"`
	State       domain.DeliveryState `json:"state"`
	Reason      string               `json:"reason"`
	// Target is the channel or repository, and Ref the message's ts or the number.
	Target string `json:"target"`
	Ref    string `json:"ref"`
	URL    string `json:"url"`
	// Activity is the write that is next, if any.
	Activity string     `json:"activity"`
	Failures int32      `json:"failures"`
	RetryAt  *time.Time `json:"retry_at"`
	// Content is the message or issue as last sent, or as it would be. It holds agents' text.
	Content json.RawMessage `json:"content"`
}

// Job is an outbox entry that keeps failing.
type Job struct {
	ID        int64      `json:"id"`
	Workspace string     `json:"workspace"`
	Job       domain.Job `json:"job"`
	SubjectID string     `json:"subject_id"`
	CreatedAt time.Time  `json:"created_at"`
	Failures  int32      `json:"failures"`
	Error     string     `json:"error"`
}

// Parked is what cannot go on until someone fixes its cause: the first MaxLimit of each kind.
type Parked struct {
	Deliveries []Delivery `json:"deliveries"`
	Jobs       []Job      `json:"jobs"`
}

// Status sums up a workspace, or with "" all that the principal can view.
func (s *Service) Status(ctx context.Context, p auth.Principal, workspace string) (Status, error) {
	workspaces, err := scope(p, workspace, domain.RoleViewer)
	if err != nil {
		return Status{}, err
	}
	n, err := s.db.StatusCounts(ctx, domain.ParkedAfter, workspaces)
	if err != nil {
		return Status{}, fmt.Errorf("count waiting work: %w", err)
	}
	pauses, err := s.db.ListPauses(ctx, workspaces)
	if err != nil {
		return Status{}, fmt.Errorf("list pauses: %w", err)
	}
	usage, err := s.db.ListLanguageModelUsage(ctx, workspaces)
	if err != nil {
		return Status{}, fmt.Errorf("count calls to the language model: %w", err)
	}
	model, err := s.db.WorstLocalModel(ctx)
	if err != nil && !store.IsNotFound(err) {
		return Status{}, fmt.Errorf("read the local model's state: %w", err)
	}
	return Status{
		Model:         cmp.Or(model.State, string(embedding.Missing)),
		LanguageModel: convert(usage, func(row store.ListLanguageModelUsageRow) ModelUsage { return ModelUsage(row) }),
		Backlog:       n.Backlog, OldestSeconds: n.OldestSeconds, JobsParked: n.JobsParked,
		DeliveriesPending: n.Pending, DeliveriesParked: n.Failed, DeliveriesHeld: n.Held,
		Paused: len(pauses) > 0, Pauses: convert(pauses, func(row store.Pause) Pause { return Pause(row) }),
	}, nil
}

// Parked lists the parked deliveries and outbox entries of a workspace, or with "" of all that the principal can view.
func (s *Service) Parked(ctx context.Context, p auth.Principal, workspace string) (Parked, error) {
	workspaces, err := scope(p, workspace, domain.RoleViewer)
	if err != nil {
		return Parked{}, err
	}
	deliveries, err := s.db.ListParkedDeliveries(ctx, workspaces, MaxLimit)
	if err != nil {
		return Parked{}, fmt.Errorf("list parked deliveries: %w", err)
	}
	jobs, err := s.db.ListParkedJobs(ctx, MaxLimit, domain.ParkedAfter, workspaces)
	if err != nil {
		return Parked{}, fmt.Errorf("list parked jobs: %w", err)
	}
	return Parked{
		Deliveries: convert(deliveries, deliveryOf),
		Jobs:       convert(jobs, func(row store.ListParkedJobsRow) Job { return Job(row) }),
	}, nil
}

func deliveryOf(d store.Delivery) Delivery {
	return Delivery{
		SubjectID: d.SubjectID, Workspace: d.Workspace, Destination: d.Destination, State: d.State, Reason: d.Reason,
		Target: cmp.Or(d.Target, d.RoutedTo), Ref: d.Ref, URL: d.URL,
		Activity: d.Activity, Failures: d.Failures, RetryAt: d.RetryAt, Content: d.Content,
	}
}
