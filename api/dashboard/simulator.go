package dashboard

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"earshot/api/httpx"
	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/intake/protocol"
	"earshot/internal/operator/refusal"
)

// sample fills the simulator's form, whose fields are named as the protocol's.
type sample struct {
	Name                    string
	Surface, Title, Summary string
	Category                domain.Category
	Severity                domain.Severity
	Evidence                domain.Evidence
}

var samples = []sample{
	{
		Name: "Outage", Surface: "POST /v1/orders", Category: domain.CategoryBug, Severity: domain.SeverityCritical,
		Title:   "Creating an order returns 500 when the currency is EUR",
		Summary: "Expected 201 with the new order. Got 500 internal_error on every attempt with currency EUR; USD works.",
		Evidence: domain.Evidence{
			Type: domain.EvidenceHTTPSummary, Content: "POST /v1/orders\n{\"sku\": \"A-100\", \"currency\": \"EUR\"}\n\nHTTP/1.1 500\n{\"error\": \"internal_error\"}",
		},
	},
	{
		Name: "Wrong docs", Surface: "GET /v1/invoices/{id}", Category: domain.CategoryDocsMismatch, Severity: domain.SeverityMedium,
		Title:    "due_date is a Unix timestamp, not the documented ISO date",
		Summary:  "Expected due_date as an ISO 8601 string, as the reference says. Got an integer, which broke date parsing.",
		Evidence: domain.Evidence{Type: domain.EvidenceReproSteps, Content: "1. Create an invoice with a due date\n2. GET /v1/invoices/{id}\n3. Read due_date"},
	},
	{
		Name: "Leaked secret", Surface: "GET /v1/account", Category: domain.CategoryBug, Severity: domain.SeverityHigh,
		Title:   "A fresh key is refused with 401",
		Summary: "Expected 200 with the account. Got 401 invalid_key for a key that was created a minute earlier.",
		Evidence: domain.Evidence{
			Type: domain.EvidenceHTTPSummary, Content: "GET /v1/account\nAuthorization: Bearer sample0not0a0real0key0123456789\n\nHTTP/1.1 401\n{\"error\": \"invalid_key\"}",
		},
	},
	{
		Name: "Wish", Surface: "GET /v1/customers", Category: domain.CategoryFeatureGap, Severity: domain.SeverityLow,
		Title: "Customers cannot be filtered by creation date", Summary: "Finding last week's customers means paging through all of them.",
	},
	{Name: "Thin", Surface: "/v1/search", Category: domain.CategoryBug, Severity: domain.SeverityMedium, Title: "Search is broken"},
	{Name: "Blank", Category: domain.CategoryBug, Severity: domain.SeverityMedium},
}

func (d *dashboard) showSimulator(c echo.Context, who auth.Principal) error {
	if !hasRole(who, domain.RoleOperator) {
		return refusal.Forbidden("the simulator needs the operator role")
	}
	chosen := samples[0]
	for _, s := range samples {
		if strings.EqualFold(s.Name, c.QueryParam("sample")) {
			chosen = s
		}
	}
	return d.renderPage(c, who, "/simulator", "Simulator", simulatorContent(chosen, d.sampleDomain(who, domain.RoleOperator)))
}

// sampleDomain returns a domain whose reports go to a workspace in which the principal has the role.
func (d *dashboard) sampleDomain(who auth.Principal, role domain.Role) string {
	for _, workspace := range d.Config.Get().Workspaces {
		if who.Can(workspace.Name, role) && len(workspace.Domains) > 0 {
			return strings.Replace(workspace.Domains[0], "*", "api", 1)
		}
	}
	return protocol.SampleDomain
}

// submissionOf turns the form into an agent's request, so that it meets the protocol's own checks.
func submissionOf(form url.Values) (domain.Submission, error) {
	section := func(name string) map[string]string {
		fields := map[string]string{}
		for key := range form {
			if field, ok := strings.CutPrefix(key, name+"."); ok {
				fields[field] = strings.ReplaceAll(form.Get(key), "\r\n", "\n")
			}
		}
		return fields
	}
	request := map[string]any{}
	for _, name := range []string{"reporter", "subject", "signal", "content"} {
		request[name] = section(name)
	}
	if evidence := section("evidence"); strings.TrimSpace(evidence["content"]) != "" {
		request["evidence"] = []map[string]string{evidence}
	}
	body, err := json.Marshal(request)
	if err != nil {
		return domain.Submission{}, fmt.Errorf("encode the report: %w", err)
	}
	return protocol.ParseFeedback(body)
}

// formOf is the reverse of submissionOf.
func formOf(sub domain.Submission) url.Values {
	form := url.Values{
		"reporter.agent_vendor": {sub.Agent.Vendor}, "reporter.agent_product": {sub.Agent.Product},
		"subject.surface": {sub.Surface}, "subject.domain": {sub.Domain},
		"signal.category": {string(sub.Category)}, "signal.severity": {string(sub.Severity)},
		"signal.blame": {string(sub.Blame)}, "signal.confidence": {decimal(sub.Confidence)},
		"content.title": {sub.Title}, "content.summary": {sub.Summary},
	}
	for _, evidence := range sub.Evidence {
		form.Set("evidence.type", string(evidence.Type))
		form.Set("evidence.content", evidence.Content)
	}
	return form
}

func (d *dashboard) tryReport(c echo.Context, who auth.Principal) error {
	sub, err := submissionOf(c.Request().PostForm)
	if err != nil {
		return err
	}
	out, err := d.Simulator.Try(c.Request().Context(), who, sub)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, dryRun(&out, formOf(out.Report.Body)))
}

// describeForecast words a forecast as a tag and a sentence.
func describeForecast(f domain.Forecast) (verdict, why string) {
	switch {
	case f.Writes && f.Interrupts:
		return "Would alert " + f.Target, f.Reason
	case f.Writes && !f.Posted:
		return "Would post to " + f.Target, f.Reason
	case f.Writes:
		return "Would update its post", f.Reason
	case f.State == domain.DeliverySent:
		return "Nothing new", "The problem is there already, and a duplicate only changes its counts."
	case f.State == domain.DeliveryPreview:
		return "Only a preview", f.Reason
	}
	return stateName(f.State), f.Reason
}

func (d *dashboard) sendReport(c echo.Context, who auth.Principal) error {
	sub, err := submissionOf(c.Request().PostForm)
	if err != nil {
		return err
	}
	id, err := d.Simulator.Send(c.Request().Context(), who, sub)
	if _, limited := errors.AsType[*intake.RateLimitError](err); limited || errors.Is(err, intake.ErrTokenRequired) {
		return refusal.Conflict("it was not sent: %v", err)
	}
	if errors.Is(err, intake.ErrUnavailable) {
		return httpx.Unavailable(err.Error())
	}
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, sent(id))
}
