// Package feedback is where the gateway meets the rest of Earshot: it files what give_feedback is told, records
// calls, and finds the workarounds that operators have published.
package feedback

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"earshot/api/mcp/calls"
	"earshot/api/mcp/tool"
	"earshot/internal/apispec/surface"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/intake/protocol"
	"earshot/internal/store"
	"earshot/internal/store/notify"
)

// maxName is the most of a client's or a tool's name that is stored. MCP allows a tool's name no more.
const maxName = 128

// Service serves every deployment of a process.
type Service struct {
	db     *store.DB
	cfg    *config.Live
	intake *intake.Service
	// Calls is the gateway's record.
	Calls *calls.Recorder

	allowances *lru.Cache[allowanceKey, *rate.Limiter]
	toTell     callersToTell
	// lookups bounds the connections that failed calls hold, so that reports always find one free.
	lookups   *semaphore.Weighted
	observing errgroup.Group
	warnings  rate.Sometimes
}

// Scope is where a tool lives.
type Scope struct {
	// Workspace is empty when the domain that the agent names is to decide.
	Workspace string
	// Deployment is empty at the standalone endpoint, which has no record of calls.
	Deployment string
	Domain     string
	// FeedbackPerHour limits the deployment's anonymous callers together, and its verified ones likewise. 0 is no limit.
	FeedbackPerHour int
	// Unverified marks a wrapper that showed no token.
	Unverified bool
	// Operations are the tools that stand for HTTP operations, by their names in lower case.
	Operations map[string]domain.GatewayRecord
}

// Caller is who makes a call.
type Caller struct {
	// ID is the caller's token, else its session, else its credential, else its source.
	ID     string
	Source domain.Source
	Agent  domain.Agent
}

// New returns a service whose Calls must be run.
func New(ctx context.Context, db *store.DB, cfg *config.Live, hub *notify.Hub, submissions *intake.Service) (*Service, error) {
	s := &Service{
		db: db, cfg: cfg, intake: submissions,
		lookups: semaphore.NewWeighted(maxLookups), warnings: rate.Sometimes{Interval: 10 * time.Second},
	}
	s.observing.SetLimit(maxObserving)
	s.allowances, _ = lru.New[allowanceKey, *rate.Limiter](maxAllowances) // It refuses only a size under 1.
	s.toTell.stale = make(chan struct{}, 1)
	var err error
	if s.Calls, err = calls.NewRecorder(ctx, db, hub, s.CleanName); err != nil {
		return nil, fmt.Errorf("start the gateway's record: %w", err)
	}
	return s, nil
}

// Close finishes what requests have left to be written.
func (s *Service) Close() {
	_ = s.observing.Wait() // Each has logged its own failure.
	s.Calls.Close()
}

// CleanName makes a name that a client chose fit to store.
func (s *Service) CleanName(name string) string { return s.excerpt(name, maxName) }

// excerpt redacts before it cuts, since half of a secret is no longer recognised as one.
func (s *Service) excerpt(text string, runes int) string {
	redactor := s.cfg.Get().Redact.Redactor()
	return domain.Shorten(redactor.Text(protocol.Storable(domain.Shorten(text, 2*protocol.MaxSummary))), runes)
}

// operationOf spells a call's operation as triage spells a problem's.
func (s *Service) operationOf(workspace string, call domain.GatewayRecord) string {
	text, _ := intake.SurfaceOf(call)
	return surface.Parse(protocol.Storable(text), s.cfg.Get().Workspace(workspace).Templates()).String()
}

func (s *Service) warn(step string, err error) {
	if !errors.Is(err, context.Canceled) {
		s.warnings.Do(func() { slog.Warn("the gateway cannot use the database", "step", step, "error", err) })
	}
}

// refusal tells the agent why nothing was stored. All of intake's and protocol's errors are fit for it to read.
func refusal(err error) *sdk.CallToolResult {
	if _, ok := errors.AsType[*protocol.SyntaxError](err); ok {
		return tool.Failure("Nothing was logged: the arguments must be a JSON object.")
	}
	return tool.Failure("Nothing was logged: " + err.Error() + ".")
}
