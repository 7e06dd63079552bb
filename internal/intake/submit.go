package intake

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/intake/callid"
	"earshot/internal/intake/protocol"
	"earshot/internal/metrics"
	"earshot/internal/score"
)

// Request is a report or an observation, as yet unredacted, and how it came.
type Request struct {
	Submission  domain.Submission
	Observation bool
	Source      domain.Source
	Via         domain.Via
	// ShowedToken lets in a customer's report that came with a service token, where a workspace requires one.
	ShowedToken bool
	// Origin is the workspace that a deployment or a token fixes. When it is empty, the domain decides.
	Origin  string
	Gateway *domain.GatewayRecord
	// IdempotencyKey belongs to Caller, or to Source when Caller is empty.
	IdempotencyKey string
	Caller         string
	// ReplyTo names the MCP caller whose next result is to bring any request for evidence.
	ReplyTo string
	// At is when it was received. Zero means now.
	At time.Time
}

func (r Request) job() domain.Job {
	if r.Observation {
		return domain.JobObserve
	}
	return domain.JobTriage
}

// Accepted names a submission that is committed.
type Accepted struct {
	// ID is the report's or the observation's.
	ID          string
	ReceiptID   string
	EvidenceIDs []string
	// Replayed is set when an earlier request with the same idempotency key stored it.
	Replayed bool
}

// Draft is what would be stored for a request.
type Draft struct {
	Submission domain.Submission
	Gateway    *domain.GatewayRecord
	Workspace  string
	Origin     string
	// NeedsToken, which only Preview sets, means that Submit would refuse it with ErrTokenRequired.
	NeedsToken bool
}

// Preview checks and redacts a request, and stores nothing.
func (s *Service) Preview(req Request) (Draft, error) {
	cfg := s.cfg.Get()
	sub, origin, err := check(cfg, req)
	if err != nil {
		return Draft{}, err
	}
	d := draft(cfg, req, sub, origin)
	d.NeedsToken = lacksToken(origin, req)
	return d, nil
}

// Submit checks, redacts and stores a request. It returns once Postgres has committed it with its outbox entry.
// Redaction is by far the costliest step, so whatever can refuse a large request comes before it.
func (s *Service) Submit(ctx context.Context, req Request) (Accepted, error) {
	cfg := s.cfg.Get()
	sub, origin, err := check(cfg, req)
	if err != nil {
		return Accepted{}, err
	}
	if lacksToken(origin, req) {
		return Accepted{}, ErrTokenRequired
	}
	bodyHash, err := s.bodyHash(req)
	if err != nil {
		return Accepted{}, err
	}
	sender, leave, err := s.senders.enter(req.Source)
	if err != nil {
		return Accepted{}, err
	}
	defer leave()
	if textBytes(sub) >= costlyBytes {
		done, err := sender.lockCostly(ctx)
		if err != nil {
			return Accepted{}, err
		}
		defer done()
		first, err := s.precheck(ctx, req, cost{})
		if err != nil {
			return Accepted{}, err
		}
		if first != nil {
			return first.replay(bodyHash)
		}
	}
	e, err := newEntry(req, draft(cfg, req, sub, origin), cfg.BudgetOf(req.Source))
	if err != nil {
		return Accepted{}, err
	}
	e.keyHash, e.bodyHash = s.keyHash(req), bodyHash
	return s.commit(ctx, e)
}

func (s *Service) commit(ctx context.Context, e *entry) (Accepted, error) {
	queue := &s.writes
	if !e.spendsBudget() {
		queue = &s.gatewayWrites
	}
	accepted, err := awaitBatch(ctx, s, queue, e, len(e.body))
	if err == nil && !accepted.Replayed {
		kind := "report"
		if e.job == domain.JobObserve {
			kind = "observation"
		}
		metrics.Submissions.WithLabelValues(kind, string(e.via)).Inc()
	}
	return accepted, err
}

func lacksToken(origin *config.Workspace, req Request) bool {
	return origin.RequireToken && !req.Source.Verified() && !req.ShowedToken && req.Via != domain.ViaGateway
}

// check returns the clean form of a request's submission, and the workspace that it is meant for.
func check(cfg *config.Config, req Request) (domain.Submission, *config.Workspace, error) {
	sub, err := protocol.Normalize(req.Submission)
	if err != nil {
		return sub, nil, err
	}
	origin := cfg.Origin(sub.Domain)
	if req.Origin != "" && req.Origin != domain.AllWorkspaces {
		// A token can outlive its workspace.
		if origin = cfg.Workspace(req.Origin); origin == nil {
			return sub, nil, ErrTokenRequired
		}
	}
	return sub, origin, nil
}

func draft(cfg *config.Config, req Request, sub domain.Submission, origin *config.Workspace) Draft {
	redactor := cfg.Redact.Redactor()
	workspace := domain.WorkspaceByBlame(origin.Name, req.Gateway.Blame(sub.Blame))
	d := Draft{Submission: redactor.Submission(sub), Origin: origin.Name, Workspace: workspace}
	if req.Gateway != nil {
		// A record that a wrapper sent is as untrusted as the report.
		record := callid.Clean(*req.Gateway, redactor)
		for _, text := range []*string{&record.Deployment, &record.Tool, &record.Method, &record.Path} {
			*text = redactor.Text(protocol.Storable(*text))
		}
		d.Gateway = &record
	}
	return d
}

// entry is a submission that is ready to store. Its caller does the costly work, so that batches stay short.
type entry struct {
	accepted          Accepted
	workspace, origin string
	source            domain.Source
	via               domain.Via
	at                time.Time
	body, gateway     []byte
	callIDs           []string
	replyTo           string
	job               domain.Job
	priority          domain.OutboxPriority
	budget            config.Budget
	cost              cost
	keyHash, bodyHash []byte
}

func newEntry(req Request, d Draft, budget config.Budget) (*entry, error) {
	e := &entry{
		workspace: d.Workspace, origin: d.Origin, source: req.Source, via: req.Via, at: cmp.Or(req.At, time.Now()),
		job: req.job(), priority: domain.OutboxNormal, budget: budget, replyTo: req.ReplyTo,
	}
	prefix := domain.ObservationPrefix
	if !req.Observation {
		prefix, e.callIDs = domain.ReportPrefix, append(callid.Quoted(d.Submission), callid.Keys(d.Gateway)...)
		if level, _ := score.Criticality(d.Submission, d.Gateway); level != domain.NotCritical {
			e.priority = domain.OutboxCritical
		}
	}
	id := domain.NewID(prefix, e.at)
	nameEvidence(d.Submission.Evidence, e.at)
	e.accepted = Accepted{ID: id, ReceiptID: domain.ReceiptID(id), EvidenceIDs: evidenceIDs(d.Submission.Evidence)}

	var err error
	if e.body, err = json.Marshal(d.Submission); err != nil {
		return nil, fmt.Errorf("encode the submission: %w", err)
	}
	e.cost = submissionCost(e.job, d.Submission, len(e.body))
	if d.Gateway != nil {
		if e.gateway, err = json.Marshal(d.Gateway); err != nil {
			return nil, fmt.Errorf("encode the gateway's record: %w", err)
		}
	}
	return e, nil
}

// keyHash identifies a request's idempotency key. It is nil if there is none.
func (s *Service) keyHash(req Request) []byte {
	if req.IdempotencyKey == "" {
		return nil
	}
	owner := cmp.Or(req.Caller, string(req.Source))
	return s.db.Sign("idempotency-key", fmt.Appendf(nil, "%q%q%q", owner, req.Origin, req.IdempotencyKey))
}

// bodyHash identifies what a request with a key said. The gateway's record is left out: a retry may find a newer one.
func (s *Service) bodyHash(req Request) ([]byte, error) {
	if req.IdempotencyKey == "" {
		return nil, nil
	}
	said, err := json.Marshal(req.Submission)
	if err != nil {
		return nil, fmt.Errorf("encode the submission: %w", err)
	}
	return s.db.Sign("idempotency-body", fmt.Append(said, req.Observation)), nil
}

func nameEvidence(evidence []domain.Evidence, at time.Time) {
	for i := range evidence {
		evidence[i].ID = domain.NewID(domain.EvidencePrefix, at)
	}
}

func evidenceIDs(evidence []domain.Evidence) []string {
	ids := make([]string, len(evidence))
	for i, piece := range evidence {
		ids[i] = piece.ID
	}
	return ids
}
