package wrap

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"earshot/api/mcp/rewrite"
	"earshot/api/mcp/session"
	"earshot/api/mcp/tool"
	"earshot/api/mcp/upstream"
	"earshot/internal/domain"
)

const (
	// Path is where Earshot takes a Batch.
	Path = "/mcp/wrap/v1"
	// MaxCalls is the most calls in one Batch. It is also all that is kept while Earshot is away.
	MaxCalls = 500

	maxToolName   = 256
	flushInterval = time.Second
	// failureWait is how long a failed call's answer is held for Earshot to record it and offer a workaround.
	failureWait = 1500 * time.Millisecond
	// awayFor is how long after a failure to reach Earshot no answer is held for it.
	awayFor      = 15 * time.Second
	feedbackWait = 20 * time.Second
)

// Batch is what a wrapper sends: the calls since its last, or the arguments of give_feedback.
type Batch struct {
	Name     string          `json:"name"`
	Domain   string          `json:"domain,omitempty"`
	Agent    domain.Agent    `json:"agent"`
	Calls    []Call          `json:"calls,omitempty"`
	Feedback json.RawMessage `json:"feedback,omitempty"`
	// Told is a request for evidence that the agent has been given.
	Told *tool.Request `json:"told,omitempty"`
}

// Call is one finished tool call. It states its age, since the two machines' clocks may differ.
type Call struct {
	Tool      string         `json:"tool"`
	Outcome   domain.Outcome `json:"outcome"`
	LatencyMS int64          `json:"latency_ms"`
	AgeMS     int64          `json:"age_ms"`

	at time.Time
}

// Answer is Earshot's reply to a Batch.
type Answer struct {
	// Workaround belongs to the last failed call.
	Workaround string              `json:"workaround,omitempty"`
	Result     *sdk.CallToolResult `json:"result,omitempty"`
	// Request is for the agent's next result.
	Request *tool.Request `json:"evidence_request,omitempty"`
}

// reporter is the rewrite.Host of a wrapper, whose Earshot is far away and may be down.
type reporter struct {
	options Options
	client  *http.Client
	session string
	outputs *rewrite.Outputs
	// sending admits one flush at a time, so that feedback never overtakes the call that it is about.
	sending     sync.Mutex
	warnRenamed sync.Once

	mu        sync.Mutex
	agent     domain.Agent
	unsent    []Call
	awayUntil time.Time
	requests  requests
}

func newReporter(options Options) *reporter {
	return &reporter{
		options: options, client: upstream.NewClient(), session: session.NewID(session.Agent(nil), ""),
		outputs: rewrite.NewOutputs(),
	}
}

// Admit lets every call through: quotas are for the deployments that Earshot hosts.
func (*reporter) Admit() string { return "" }

func (r *reporter) Outputs() *rewrite.Outputs { return r.outputs }

func (r *reporter) Renamed() { r.warnRenamed.Do(func() { tool.WarnOfRename() }) }

func (r *reporter) Record(ctx context.Context, agent domain.Agent, call domain.GatewayRecord) string {
	finished := Call{Tool: domain.Shorten(call.Tool, maxToolName), Outcome: call.Outcome, LatencyMS: call.LatencyMS, at: time.Now()}
	r.mu.Lock()
	r.agent = agent
	later := call.Outcome == domain.OutcomeOK || time.Now().Before(r.awayUntil)
	if later {
		r.keep(append(r.unsent, finished))
	}
	r.mu.Unlock()
	if later {
		return ""
	}
	return r.flush(ctx, finished)
}

func (r *reporter) keep(calls []Call) { r.unsent = calls[max(0, len(calls)-MaxCalls):] }

func (r *reporter) away() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return time.Now().Before(r.awayUntil)
}

func (r *reporter) Feedback(ctx context.Context, agent domain.Agent, arguments json.RawMessage) *sdk.CallToolResult {
	r.flush(ctx)
	ctx, cancel := context.WithTimeout(ctx, feedbackWait)
	defer cancel()
	if arguments == nil {
		arguments = json.RawMessage("{}")
	}
	answer, err := r.send(ctx, Batch{Agent: agent, Feedback: arguments})
	if err == nil && answer.Result == nil {
		err = errNotEarshot
	}
	if err != nil {
		return tool.Failure("The problem was not logged: " + err.Error() + ". The other tools still work.")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.agent, r.requests.filedAt = agent, time.Now()
	return answer.Result
}

// run sends successes in batches, and looks for requests for evidence, until the context ends.
func (r *reporter) run(ctx context.Context) {
	for ticks := time.Tick(flushInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			if !r.away() {
				r.flush(ctx)
			}
		}
	}
}

// flush sends the calls that are waiting and then those given, and returns the workaround for the last that failed.
// It outlives its context, so that a call cut short by a shutdown is still reported.
func (r *reporter) flush(ctx context.Context, calls ...Call) (workaround string) {
	r.sending.Lock()
	defer r.sending.Unlock()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), failureWait)
	defer cancel()
	r.mu.Lock()
	r.keep(append(r.unsent, calls...))
	batch := Batch{Agent: r.agent, Calls: r.unsent}
	r.unsent = nil
	due := r.requests.due()
	r.mu.Unlock()
	if len(batch.Calls) == 0 && !due {
		return ""
	}
	for i := range batch.Calls {
		batch.Calls[i].AgeMS = time.Since(batch.Calls[i].at).Milliseconds()
	}
	answer, err := r.send(ctx, batch)
	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil {
		r.awayUntil = time.Time{}
		return answer.Workaround
	}
	if r.awayUntil.IsZero() {
		slog.Warn("calls are not being reported; the server keeps working", "error", err)
	}
	r.awayUntil = time.Now().Add(awayFor)
	r.keep(append(batch.Calls, r.unsent...))
	return ""
}

var (
	errUnreachable = errors.New("the feedback service cannot be reached")
	errNotEarshot  = errors.New("the feedback service's address does not answer as Earshot does")
)

// send returns errors that the agent may read.
func (r *reporter) send(ctx context.Context, batch Batch) (Answer, error) {
	batch.Name, batch.Domain = r.options.Name, r.options.Domain
	r.mu.Lock()
	batch.Told = r.requests.unconfirmed
	r.mu.Unlock()
	body, err := json.Marshal(batch)
	if err != nil {
		return Answer{}, fmt.Errorf("encode the batch: %w", err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.options.URL+Path, bytes.NewReader(body))
	if err != nil {
		return Answer{}, errUnreachable
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(session.Header, r.session)
	if r.options.Token != "" {
		request.Header.Set("Authorization", "Bearer "+r.options.Token)
	}
	response, err := r.client.Do(request)
	if err != nil {
		return Answer{}, errUnreachable
	}
	defer response.Body.Close()
	var answer struct {
		Answer
		Message string `json:"message"`
	}
	err = json.NewDecoder(io.LimitReader(response.Body, upstream.MaxReplyBytes)).Decode(&answer)
	if response.StatusCode != http.StatusOK {
		return Answer{}, fmt.Errorf("the feedback service answered %d (%s)", response.StatusCode, answer.Message)
	}
	if err != nil {
		return Answer{}, errNotEarshot
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.requests.heard(batch, answer.Request)
	return answer.Answer, nil
}
