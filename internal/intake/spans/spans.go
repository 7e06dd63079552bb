// Package spans makes call records of the HTTP server spans that an API exports. Failures are stored, where they
// verify reports and count towards problems. Successes are only counted.
package spans

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/intake/callid"
	"earshot/internal/intake/customer"
	"earshot/internal/redact"
	"earshot/internal/store"
)

// ErrNoWorkspace means that a token has outlived its workspace.
var ErrNoWorkspace = errors.New("the token's workspace is no longer in the config file")

// Service takes one process's spans.
type Service struct {
	db     *store.DB
	cfg    *config.Live
	intake *intake.Service
	limits *limits
}

// New returns a service that is ready for use.
func New(db *store.DB, cfg *config.Live, submissions *intake.Service) *Service {
	return &Service{db: db, cfg: cfg, intake: submissions, limits: newLimits()}
}

// Batch gathers what is kept of one request's spans.
type Batch struct {
	service  *Service
	cfg      *config.Config
	redactor *redact.Redactor
	// workspace is nil when each span's host is to decide.
	workspace *config.Workspace
	now       time.Time

	paths    map[target]string
	totals   map[totalKey]*total
	failures []failure
	// Counted is how many spans were an HTTP server's, and Unstored how many of the failed ones were past the limit.
	Counted, Unstored int
}

// failure is a row of the calls table.
type failure struct {
	Workspace string        `json:"workspace"`
	Caller    domain.Source `json:"caller"`
	SpanID    string        `json:"span_id"`
	At        time.Time     `json:"at"`
	domain.GatewayRecord
}

type totalKey struct {
	Hour       time.Time `json:"hour"`
	Workspace  string    `json:"workspace"`
	Deployment string    `json:"deployment"`
	Operation  string    `json:"tool"`
}

// total is a row of the call_hours table.
type total struct {
	totalKey
	Calls     int64 `json:"calls"`
	Failures  int64 `json:"failures"`
	LatencyMS int64 `json:"latency_ms"`
}

// NewBatch starts a batch for a token's workspace, which may be domain.AllWorkspaces.
func (s *Service) NewBatch(workspace string) (*Batch, error) {
	cfg := s.cfg.Get()
	b := &Batch{
		service: s, cfg: cfg, redactor: cfg.Redact.Redactor(), workspace: cfg.Workspace(workspace), now: time.Now(),
		paths: map[target]string{}, totals: map[totalKey]*total{},
	}
	if b.workspace == nil && workspace != domain.AllWorkspaces {
		return nil, ErrNoWorkspace
	}
	return b, nil
}

// Add takes a span and does no I/O. It passes over any that is not an HTTP server's, and says why one is rejected.
func (b *Batch) Add(raw *tracepb.Span) error {
	span, err := asServerSpan(raw)
	if span == nil {
		return err
	}
	workspace := b.workspace
	if workspace == nil {
		workspace = b.cfg.Origin(span.attribute(hostNames...))
	}
	target := span.target(workspace)
	path := b.path(target)
	record := domain.GatewayRecord{
		Deployment: domain.SpansDeployment, Tool: span.method + " " + path, Method: span.method, Path: path,
		Outcome: span.outcome(), LatencyMS: span.latencyMS(),
	}
	at := span.endedAt(b.now)
	b.count(target, record, at)
	if record.Outcome == domain.OutcomeOK {
		return nil
	}
	if span.status > 0 {
		record.StatusCode = &span.status
	}
	if !b.service.limits.allow(b.now, allowanceKey{allowance: storing, kind: kindOf(workspace.Name, &record)}) {
		b.Unstored++
		return nil
	}
	b.failures = append(b.failures, b.failureOf(span, workspace, record, at))
	return nil
}

func (b *Batch) count(t target, record domain.GatewayRecord, at time.Time) {
	key := totalKey{
		Hour: at.UTC().Truncate(time.Hour), Workspace: t.workspace.Name, Deployment: record.Deployment,
		Operation: b.service.limits.operation(operationsKey{t.workspace.Name, t.routed}, record.Tool, b.now),
	}
	sum := b.totals[key]
	if sum == nil {
		sum = &total{totalKey: key}
		b.totals[key] = sum
	}
	b.Counted++
	sum.Calls++
	sum.LatencyMS += record.LatencyMS
	if record.Outcome != domain.OutcomeOK {
		sum.Failures++
	}
}

func (b *Batch) failureOf(span *serverSpan, workspace *config.Workspace, record domain.GatewayRecord, at time.Time) failure {
	f := failure{Workspace: workspace.Name, At: at}
	record.TraceID, f.SpanID = span.ids()
	record.RequestID = cmp.Or(span.attribute(workspace.Traces.RequestIDAttribute), span.attribute(requestNames...))
	record.ErrorCode = span.errorCode()
	id := cmp.Or(span.attribute(workspace.Traces.CustomerAttribute), span.attribute(customerNames...))
	// A span does not say whether a credential was sent, but one that names a customer had one.
	record.NoCredential = id == ""
	if id != "" {
		f.Caller = customer.Stored(domain.CustomerSource(id), b.cfg.Redact.Patterns, b.service.db)
	} else {
		// A spike needs several sources. One byte of a hash tells callers apart, and says nothing of who they are.
		hash := b.service.db.Sign("span-caller", []byte(span.attribute(clientNames...)))
		f.Caller = domain.Source(fmt.Sprintf("callers:%02x", hash[0]))
	}
	f.GatewayRecord = callid.Clean(record, b.redactor)
	return f
}

func kindOf(workspace string, record *domain.GatewayRecord) kind {
	return kind{workspace, record.Status()/100 == 4}
}
