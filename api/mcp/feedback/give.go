package feedback

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"earshot/api/mcp/calls"
	"earshot/api/mcp/tool"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/intake/protocol"
	"earshot/internal/score"
	"earshot/internal/store"
)

const (
	giveTimeout = 15 * time.Second
	// triageWait is how long the answer is held to learn the report's problem, when that may bring a workaround
	// or a request for evidence.
	triageWait = 2 * time.Second

	logged = "The problem was logged, not fixed. Tell your user so, and do not report it again."
)

var errDeploymentLimit = errors.New("this server has taken all the feedback that it accepts in an hour; try again later")

// Filed is give_feedback's structured result.
type Filed struct {
	ReceiptID  string `json:"receipt_id"`
	FeedbackID string `json:"feedback_id"`
	ReceiptURL string `json:"receipt_url"`
	Advice
}

// Give answers a call of give_feedback. It stores a report, or evidence for one, and sends nothing to any upstream.
func (s *Service) Give(ctx context.Context, scope Scope, caller Caller, arguments json.RawMessage) *sdk.CallToolResult {
	ctx, cancel := context.WithTimeout(ctx, giveTimeout)
	defer cancel()
	reportID, evidence, err := protocol.ParseToolAnswer(arguments)
	if err != nil {
		return refusal(err)
	}
	if reportID != "" {
		return attachedResult(s.intake.Attach(ctx, reportID, evidence))
	}
	return s.report(ctx, scope, caller, arguments)
}

func (s *Service) report(ctx context.Context, scope Scope, caller Caller, arguments json.RawMessage) *sdk.CallToolResult {
	sub, err := protocol.ParseToolFeedback(arguments)
	if err != nil {
		return refusal(err)
	}
	request := intake.Request{
		Source: caller.Source, Caller: caller.ID, ReplyTo: s.replyTo(scope, caller), Via: domain.ViaTool,
	}
	if scope.Deployment == "" {
		request.Via = domain.ViaMCP
		scope.Domain = cmp.Or(sub.Domain, scope.Domain)
		scope.Workspace = cmp.Or(scope.Workspace, s.cfg.Get().Origin(scope.Domain).Name)
	}
	found, err := s.identify(ctx, scope, caller, sub)
	if err != nil {
		s.warn("find the call", err)
		return refusal(intake.ErrUnavailable)
	}
	call := found.GatewayRecord
	if found.Spent {
		// The report goes without the record, but to the same team as the one that has it.
		sub.Blame = call.Blame(sub.Blame)
	} else if call.Outcome != "" {
		request.Gateway = &call
	}
	sub.Agent, sub.Domain, sub.Tool.Name = caller.Agent, scope.Domain, call.Tool
	request.Submission, request.Origin = s.complete(sub, call), scope.Workspace
	receiptID, err := s.file(ctx, scope, request)
	if err != nil {
		return refusal(err)
	}
	filed := Filed{
		ReceiptID: receiptID, ReceiptURL: s.cfg.Get().Env.PublicURL + protocol.ReceiptsPath + "/" + receiptID,
	}
	filed.Advice = s.adviceAfter(ctx, scope.Workspace, receiptID, call)
	filed.FeedbackID, _, _ = domain.ReceiptSubjects(receiptID)
	return filed.addTo(tool.Structured(logged, filed))
}

// identify returns the gateway's record of the call that the agent means, or else what is known of the tool,
// with no outcome.
func (s *Service) identify(ctx context.Context, scope Scope, caller Caller, sub domain.Submission) (calls.Found, error) {
	known, names := domain.GatewayRecord{Tool: sub.Tool.Name}, spellings(sub.Tool.Name)
	for _, spelling := range names {
		if operation, ok := scope.Operations[strings.ToLower(spelling)]; ok {
			known, names = operation, []string{operation.Tool}
			break
		}
	}
	if scope.Deployment == "" {
		return calls.Found{GatewayRecord: known}, nil
	}
	record, err := s.Calls.Latest(ctx, calls.Query{
		Workspace: scope.Workspace, Deployment: scope.Deployment, Caller: caller.ID, Tools: names,
		ReportKey: s.db.Sign("call-claim", fmt.Appendf(nil, "%q", saidOf(sub))),
	})
	if record == nil {
		return calls.Found{GatewayRecord: known}, err
	}
	return *record, nil
}

// saidOf lists what the agent said, apart from the tool's name, which it may spell in several ways.
func saidOf(sub domain.Submission) []string {
	return []string{sub.Tool.Expected, sub.Tool.Actual, string(sub.Tool.Category), string(sub.Severity)}
}

// spellings allows for the clients that show a model "mcp__shop__pay" or "shop.pay" for the tool "pay".
func spellings(name string) []string {
	bare := strings.TrimSuffix(strings.Trim(name, "`'\""), "()")
	names := []string{name, bare}
	if rest, ok := strings.CutPrefix(bare, "mcp__"); ok {
		_, rest, _ = strings.Cut(rest, "__")
		names = append(names, rest)
	}
	if i := strings.LastIndex(bare, "__"); i >= 0 {
		names = append(names, bare[i+2:])
	}
	if i := strings.LastIndexAny(bare, ".:/"); i >= 0 && !strings.Contains(bare, " ") {
		names = append(names, bare[i+1:])
	}
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// complete makes an ordinary report of the tool's arguments. Whether it is critical is for triage to say.
func (s *Service) complete(sub domain.Submission, call domain.GatewayRecord) domain.Submission {
	sub.Surface, sub.Kind = intake.SurfaceOf(call)
	expected, actual := s.excerpt(sub.Tool.Expected, protocol.MaxSummary), s.excerpt(sub.Tool.Actual, protocol.MaxSummary)
	sub.Title = score.Title(s.CleanName(sub.Tool.Name), expected, actual)
	switch sub.Tool.Category {
	case domain.ToolWrongShape:
		sub.Category = domain.CategoryDocsMismatch
	case domain.ToolOther:
		sub.Category = domain.CategoryOther
	default:
		sub.Category = domain.CategoryBug
	}
	return sub
}

// file stores a report, or returns the receipt of the same one from the same caller. Only a report that is stored
// counts against the deployment, so one source that is over its own limit cannot use up everyone's.
func (s *Service) file(ctx context.Context, scope Scope, request intake.Request) (receiptID string, err error) {
	sub := request.Submission
	said := saidOf(sub)
	for _, piece := range sub.Evidence {
		said = append(said, string(piece.Type), piece.Content)
	}
	key := s.db.Sign("tool-filing", fmt.Appendf(nil, "%q%q", said, []string{
		scope.Workspace, scope.Deployment, request.Caller, sub.Domain, string(sub.Blame), sub.Tool.Name,
	}))
	receiptID, err = s.reserve(ctx, scope, key, request.Source.Verified())
	if err != nil && !errors.Is(err, errDeploymentLimit) {
		s.warn("reserve a filing", err)
		return "", intake.ErrUnavailable
	}
	if err != nil || receiptID != "" {
		return receiptID, err
	}
	request.IdempotencyKey = hex.EncodeToString(key)
	accepted, refused := s.intake.Submit(ctx, request)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitWait)
	defer cancel()
	if refused != nil {
		err = s.db.ReleaseToolFiling(ctx, key)
	} else {
		err = s.db.CompleteToolFiling(ctx, key, accepted.ReceiptID)
	}
	if err != nil {
		// Intake's own key still gives a repeat the same receipt.
		s.warn("note a filing", err)
	}
	return accepted.ReceiptID, refused
}

func (s *Service) reserve(ctx context.Context, scope Scope, key []byte, verified bool) (earlier string, err error) {
	err = s.db.InTx(ctx, func(q *store.Queries) error {
		limited := scope.FeedbackPerHour > 0
		if limited {
			if err := q.LockName(ctx, "filings "+scope.Deployment); err != nil {
				return err
			}
		}
		if earlier, err = q.ToolFilingByKey(ctx, key); !store.IsNotFound(err) {
			return err
		}
		if limited {
			filed, err := q.ToolFilingsThisHour(ctx, scope.Workspace, scope.Deployment, verified)
			if err != nil {
				return err
			}
			if filed >= int64(scope.FeedbackPerHour) {
				return errDeploymentLimit
			}
		}
		return q.ReserveToolFiling(ctx, store.ReserveToolFilingParams{
			Key: key, Workspace: scope.Workspace, Deployment: scope.Deployment, Verified: verified,
		})
	})
	return earlier, err
}

// adviceAfter returns what operators say of the report's own problem. If triage is slow, it guesses by the call.
func (s *Service) adviceAfter(ctx context.Context, workspace, receiptID string, call domain.GatewayRecord) Advice {
	wait := time.Duration(0)
	if could, err := s.db.OperationHasAdviceOrRequest(ctx, workspace, s.operationOf(workspace, call)); err != nil {
		s.warn("look for a workaround", err)
	} else if could {
		wait = triageWait
	}
	receipt, err := s.intake.Await(ctx, receiptID, wait, intake.Triaged)
	if receipt.EvidenceRequest != nil {
		// This very answer is to bring it, and the notification may still be on its way.
		s.loadCallersToTell(ctx)
	}
	switch {
	case err == nil && intake.Triaged(receipt):
		return adviceOf(receipt)
	case wait == 0 || call.Outcome == "" || call.Outcome == domain.OutcomeOK:
		return Advice{}
	}
	return Advice{PossibleWorkaround: s.workaroundFor(ctx, workspace, call)}
}
