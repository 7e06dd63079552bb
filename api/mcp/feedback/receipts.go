package feedback

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"earshot/api/mcp/tool"
	"earshot/internal/domain"
	"earshot/internal/intake"
)

// receiptWait spares an agent a second call when it checks a receipt straight after filing.
const receiptWait = 3 * time.Second

const receiptIDHelp = "The receipt_id that " + tool.Name + " returned."

// CheckReceiptTool and AddEvidenceTool stand beside give_feedback at the standalone endpoint.
var (
	CheckReceiptTool = &sdk.Tool{
		Name:  "check_receipt",
		Title: "Check a report",
		Description: "See what became of a report: whether it is a known problem, has a workaround or a fix, " +
			"or needs more evidence.",
		InputSchema: &jsonschema.Schema{
			Type: "object", Required: []string{"receipt_id"},
			Properties: map[string]*jsonschema.Schema{"receipt_id": tool.Text(receiptIDHelp)},
		},
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)},
	}
	AddEvidenceTool = &sdk.Tool{
		Name:        "add_evidence",
		Title:       "Add evidence to a report",
		Description: "Add evidence to a report that you filed, when its receipt asks for more. Leave out secrets and customers' data.",
		InputSchema: &jsonschema.Schema{
			Type: "object", Required: []string{"receipt_id", "evidence"},
			Properties: map[string]*jsonschema.Schema{
				"receipt_id": tool.Text(receiptIDHelp),
				"evidence":   tool.Evidence(),
			},
		},
		Annotations: &sdk.ToolAnnotations{DestructiveHint: new(false), IdempotentHint: true, OpenWorldHint: new(false)},
	}
)

// receiptOf reads which receipt is meant. An agent holds the report's id as well, and may give that.
func receiptOf(arguments json.RawMessage) (id string, refused *sdk.CallToolResult) {
	var named struct {
		ReceiptID  string `json:"receipt_id"`
		FeedbackID string `json:"feedback_id"`
	}
	err := json.Unmarshal(arguments, &named)
	if id = strings.ToLower(strings.TrimSpace(cmp.Or(named.ReceiptID, named.FeedbackID))); err != nil || id == "" {
		return "", tool.Failure("receipt_id is required. " + receiptIDHelp)
	}
	if domain.IsID(domain.ReportPrefix, id) {
		id = domain.ReceiptID(id)
	}
	return id, nil
}

// CheckReceipt answers a call of check_receipt.
func (s *Service) CheckReceipt(ctx context.Context, arguments json.RawMessage) *sdk.CallToolResult {
	id, refused := receiptOf(arguments)
	if refused != nil {
		return refused
	}
	receipt, err := s.intake.Await(ctx, id, receiptWait, intake.Triaged)
	if err != nil {
		return tool.Failure("The receipt could not be read: " + err.Error() + ".")
	}
	message := "The report's status is " + string(receipt.Status) + "."
	if receipt.EvidenceRequest != nil {
		message += " Answer its evidence_request with " + AddEvidenceTool.Name + "."
	}
	return adviceOf(receipt).addTo(tool.Structured(message, receipt))
}

// Advice is what operators tell the agents that report a problem.
type Advice struct {
	// Workaround is set when the report is sure to be that problem, and PossibleWorkaround when it only may be.
	Workaround         string `json:"workaround,omitempty"`
	PossibleWorkaround string `json:"possible_workaround,omitempty"`
	// Explanation says why the problem is ignored.
	Explanation string `json:"explanation,omitempty"`
}

func adviceOf(receipt domain.Receipt) Advice {
	known := cmp.Or(receipt.KnownIssue, &domain.KnownIssue{})
	advice := Advice{PossibleWorkaround: known.PossibleWorkaround, Explanation: known.Explanation}
	if known.Workaround != nil {
		advice.Workaround = *known.Workaround
	}
	return advice
}

func (a Advice) addTo(result *sdk.CallToolResult) *sdk.CallToolResult {
	result = tool.AddNote(result, tool.WorkaroundNote, a.Workaround)
	result = tool.AddPossibleWorkaround(result, a.PossibleWorkaround)
	return tool.AddNote(result, tool.ExplanationNote, a.Explanation)
}

// AddEvidence answers a call of add_evidence.
func (s *Service) AddEvidence(ctx context.Context, arguments json.RawMessage) *sdk.CallToolResult {
	id, refused := receiptOf(arguments)
	if refused != nil {
		return refused
	}
	reportID, _, ok := domain.ReceiptSubjects(id)
	if !ok {
		return refusal(intake.ErrNotFound)
	}
	return attachedResult(s.intake.AttachJSON(ctx, reportID, arguments))
}

func attachedResult(attached intake.Attached, err error) *sdk.CallToolResult {
	if err != nil {
		return refusal(err)
	}
	return tool.Structured("The evidence was added.", attached)
}
