package protocol

import (
	"bytes"
	"slices"

	"earshot/internal/domain"
)

// ParseToolAnswer reads the arguments of a give_feedback call that answers a request for evidence. If they are a
// new report instead, the id is empty and there is no error. Its error is a *ValidationError.
func ParseToolAnswer(arguments []byte) (reportID string, evidence []domain.Evidence, err error) {
	var request struct {
		Tool, Evidence value
		FeedbackID     value `json:"feedback_id"`
	}
	if decode(arguments, &request) != nil {
		return "", nil, nil //nolint:nilerr // ParseToolFeedback says what is wrong with them.
	}
	var f faults
	reportID = idOf(domain.ReportPrefix, request.FeedbackID)
	if receiptID := idOf(domain.ReceiptPrefix, request.FeedbackID); receiptID != "" {
		reportID, _, _ = domain.ReceiptSubjects(receiptID)
	}
	evidence = f.readToolEvidence(request.Evidence)
	switch {
	case reportID != "":
		evidence = f.checkAttachment(evidence)
		return reportID, evidence, f.err()
	case absent(request.Tool) && (len(evidence) > 0 || !absent(request.FeedbackID)):
		return "", nil, Invalid("feedback_id", CodeRequired, "must be the id that the request for evidence names")
	}
	// Models fill in optional arguments with the likes of "n/a".
	return "", nil, nil
}

// readToolEvidence also takes what models send in place of a list: one piece, the list as a string, or plain text.
func (f *faults) readToolEvidence(v value) []domain.Evidence {
	if bytes.HasPrefix(v, []byte("{")) {
		return f.readEvidence(slices.Concat([]byte("["), v, []byte("]")))
	}
	if !bytes.HasPrefix(v, []byte(`"`)) {
		return f.readEvidence(v)
	}
	text := f.text("evidence", v)
	var inner faults
	listed := inner.checkEvidence(inner.readEvidence(bytes.TrimSpace([]byte(Storable(text)))))
	if inner.err() == nil {
		return listed
	}
	return []domain.Evidence{{Type: domain.EvidenceOther, Content: text}}
}

// ParseToolFeedback reads the arguments of give_feedback into a submission's Tool, Blame, Severity, Domain and Evidence.
// Its error is a *SyntaxError or a *ValidationError.
func ParseToolFeedback(arguments []byte) (domain.Submission, error) {
	if absent(arguments) {
		arguments = []byte("{}")
	}
	var request struct{ Tool, Expected, Actual, Category, Blame, Severity, Domain, Evidence value }
	if err := decode(arguments, &request); err != nil {
		return domain.Submission{}, err
	}
	var f faults
	// An agent may give a bare status, or an object, for what it expected and got.
	account := func(field string, v value) string {
		if len(v) > 0 && (v[0] == '{' || v[0] == '[') {
			return f.content(field, v)
		}
		return f.version(field, v)
	}
	sub := domain.Submission{
		Tool: f.checkTool(domain.ToolFeedback{
			Name: f.text("tool", request.Tool), Category: domain.ToolCategory(f.text("category", request.Category)),
			Expected: account("expected", request.Expected), Actual: account("actual", request.Actual),
		}),
		Blame:    enum(&f, "blame", domain.Blame(f.text("blame", request.Blame)), domain.Blames, nil),
		Severity: enum(&f, "severity", domain.Severity(f.text("severity", request.Severity)), domain.Severities, nil),
		Domain:   f.text("domain", request.Domain),
	}
	sub.Evidence = f.checkEvidence(f.readToolEvidence(request.Evidence))
	f.limit("domain", &sub.Domain, MaxDomain)
	f.require("tool", sub.Tool.Name)
	f.require("expected", sub.Tool.Expected)
	f.require("actual", sub.Tool.Actual)
	requireEnum(&f, "category", sub.Tool.Category, domain.ToolCategories)
	requireEnum(&f, "blame", sub.Blame, domain.Blames)
	return sub, f.err()
}
