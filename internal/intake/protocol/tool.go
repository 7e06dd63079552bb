package protocol

import (
	"earshot/internal/domain"
)

// ParseToolFeedback reads the arguments of give_feedback into a submission's Tool, Blame, Severity and Domain.
// Its error is a *SyntaxError or a *ValidationError.
func ParseToolFeedback(arguments []byte) (domain.Submission, error) {
	if absent(arguments) {
		arguments = []byte("{}")
	}
	var request struct{ Tool, Expected, Actual, Category, Blame, Severity, Domain value }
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
	f.limit("domain", &sub.Domain, MaxDomain)
	f.require("tool", sub.Tool.Name)
	f.require("expected", sub.Tool.Expected)
	f.require("actual", sub.Tool.Actual)
	requireEnum(&f, "category", sub.Tool.Category, domain.ToolCategories)
	requireEnum(&f, "blame", sub.Blame, domain.Blames)
	return sub, f.err()
}
