package protocol

import (
	"encoding/json"
	"strings"

	"earshot/internal/domain"
)

type reporterFields struct {
	Vendor  value `json:"agent_vendor"`
	Product value `json:"agent_product"`
	Version value `json:"agent_version"`
}

type subjectFields struct{ Surface, Domain, Kind, Product value }

type signalFields struct{ Category, Severity, Confidence, Reproducibility, Blame value }

type contentFields struct{ Title, Summary, Hypothesis value }

// layout holds the prefixes of field names: a report has sections, and an observation is flat.
type layout struct{ reporter, subject, signal, content string }

var (
	sectioned = layout{"reporter.", "subject.", "signal.", "content."}
	flat      = layout{}
)

// ParseFeedback reads the body of a report. Its error is a *SyntaxError or a *ValidationError.
func ParseFeedback(body []byte) (domain.Submission, error) {
	var request struct {
		Reporter, Subject, Signal, Content, Evidence value
		ProblemID                                    value `json:"problem_id"`
	}
	if err := decode(body, &request); err != nil {
		return domain.Submission{}, err
	}
	var (
		f        faults
		reporter reporterFields
		subject  subjectFields
		signal   signalFields
		content  contentFields
	)
	f.object("reporter", request.Reporter, &reporter)
	f.object("subject", request.Subject, &subject)
	f.object("signal", request.Signal, &signal)
	f.object("content", request.Content, &content)
	sub := f.read(sectioned, reporter, subject, signal, content)
	sub.Evidence = f.readEvidence(request.Evidence)
	sub.ProblemID = idOf(domain.ProblemPrefix, request.ProblemID)
	sub = f.check(sectioned, sub)

	f.requireIdentity(sectioned, sub)
	requireEnum(&f, "signal.category", sub.Category, domain.Categories)
	requireEnum(&f, "signal.severity", sub.Severity, domain.Severities)
	if _, given := f.number("signal.confidence", signal.Confidence); !given {
		f.add("signal.confidence", CodeRequired, "is required: a number from %d to %d", MinConfidence, MaxConfidence)
	}
	f.require("content.title", sub.Title)
	return sub, f.err()
}

// ParseObservation reads the body of an observation. Its error is a *SyntaxError or a *ValidationError.
func ParseObservation(body []byte) (domain.Submission, error) {
	var request struct {
		reporterFields
		Surface, Domain, Kind, Category, Severity, Confidence, Summary value
	}
	if err := decode(body, &request); err != nil {
		return domain.Submission{}, err
	}
	var f faults
	sub := f.check(flat, f.read(flat, request.reporterFields,
		subjectFields{Surface: request.Surface, Domain: request.Domain, Kind: request.Kind},
		signalFields{Category: request.Category, Severity: request.Severity, Confidence: request.Confidence},
		contentFields{Summary: request.Summary}))
	f.requireIdentity(flat, sub)
	return sub, f.err()
}

// ParseAttachment reads the body of an attachment request. Its error is a *SyntaxError or a *ValidationError.
func ParseAttachment(body []byte) ([]domain.Evidence, error) {
	var request struct{ Evidence value }
	if err := decode(body, &request); err != nil {
		return nil, err
	}
	var f faults
	evidence := f.checkAttachment(f.readEvidence(request.Evidence))
	return evidence, f.err()
}

// idOf returns "" for what is no id of that kind. A report is not refused for a hint that cannot be used.
func idOf(prefix string, v value) string {
	id := strings.ToLower(strings.TrimSpace(new(faults).text("", v)))
	if !domain.IsID(prefix, id) {
		return ""
	}
	return id
}

func (f *faults) read(in layout, reporter reporterFields, subject subjectFields, signal signalFields, content contentFields) domain.Submission {
	confidence, _ := f.number(in.signal+"confidence", signal.Confidence)
	return domain.Submission{
		Agent: domain.Agent{
			Vendor:  f.text(in.reporter+"agent_vendor", reporter.Vendor),
			Product: f.text(in.reporter+"agent_product", reporter.Product),
			Version: f.version(in.reporter+"agent_version", reporter.Version),
		},
		Surface:         f.text(in.subject+"surface", subject.Surface),
		Domain:          f.text(in.subject+"domain", subject.Domain),
		Kind:            domain.SurfaceKind(f.text(in.subject+"kind", subject.Kind)),
		Product:         f.text(in.subject+"product", subject.Product),
		Category:        domain.Category(f.text(in.signal+"category", signal.Category)),
		Severity:        domain.Severity(f.text(in.signal+"severity", signal.Severity)),
		Confidence:      confidence,
		Reproducibility: domain.Reproducibility(f.text(in.signal+"reproducibility", signal.Reproducibility)),
		Blame:           domain.Blame(f.text(in.signal+"blame", signal.Blame)),
		Title:           f.text(in.content+"title", content.Title),
		Summary:         f.text(in.content+"summary", content.Summary),
		Hypothesis:      f.text(in.content+"hypothesis", content.Hypothesis),
	}
}

func (f *faults) readEvidence(list value) []domain.Evidence {
	// Decoding drops what does not fit, so a list of a million costs no more than one that is just too long.
	var items [domain.MaxEvidence + 1]value
	if !absent(list) && json.Unmarshal(list, &items) != nil {
		f.add("evidence", CodeInvalidType, "must be an array of {type, content} objects")
	}
	var evidence []domain.Evidence
	for i, item := range items {
		if item == nil {
			break
		}
		var piece struct{ Type, Content value }
		field := evidenceField(i)
		f.object(field, item, &piece)
		evidence = append(evidence, domain.Evidence{
			Type:    domain.EvidenceType(f.text(field+".type", piece.Type)),
			Content: f.content(field+".content", piece.Content),
		})
	}
	return evidence
}

func (f *faults) requireIdentity(in layout, sub domain.Submission) {
	f.require(in.reporter+"agent_vendor", sub.Agent.Vendor)
	f.require(in.reporter+"agent_product", sub.Agent.Product)
	f.require(in.subject+"surface", sub.Surface)
	f.require(in.subject+"domain", sub.Domain)
}
