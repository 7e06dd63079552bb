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
				"evidence": {Type: "array", MinItems: new(1), MaxItems: new(domain.MaxEvidence), Items: &jsonschema.Schema{
					Type: "object", Required: []string{"type", "content"},
					Properties: map[string]*jsonschema.Schema{
						"type":    tool.Enum("The form of the evidence.", domain.EvidenceTypes),
						"content": tool.Text("The evidence, as text."),
					},
				}},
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
	sure, possible := workaroundsOf(receipt)
	return tool.AddPossibleWorkaround(tool.AddWorkaround(tool.Structured(message, receipt), sure), possible)
}

func workaroundsOf(receipt domain.Receipt) (sure, possible string) {
	known := receipt.KnownIssue
	switch {
	case known == nil:
		return "", ""
	case known.Workaround != nil:
		return *known.Workaround, ""
	}
	return "", known.PossibleWorkaround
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
	attached, err := s.intake.AttachJSON(ctx, reportID, arguments)
	if err != nil {
		return refusal(err)
	}
	return tool.Structured("The evidence was added.", attached)
}
