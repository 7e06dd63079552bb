package protocol

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"earshot/internal/domain"
)

const replacement = "\uFFFD"

// Other receivers' names for the same things.
var (
	categoryAliases = map[string]domain.Category{
		"feature_request": domain.CategoryFeatureGap, "performance": domain.CategoryQualityDegradation,
	}
	evidenceAliases = map[string]domain.EvidenceType{
		"http_log": domain.EvidenceHTTPSummary, "error_trace": domain.EvidenceStderr,
	}
)

// Normalize returns the clean form of a submission that was built in code, or a *ValidationError if it breaks
// a limit or an enum. Which fields must be present depends on the way in, so that is the parsers' concern.
func Normalize(sub domain.Submission) (domain.Submission, error) {
	var f faults
	sub = f.check(flat, sub)
	return sub, f.err()
}

// NormalizeAttachment is Normalize for evidence that is sent after its report.
func NormalizeAttachment(evidence []domain.Evidence) ([]domain.Evidence, error) {
	var f faults
	evidence = f.checkAttachment(evidence)
	return evidence, f.err()
}

// EvidenceType reads the name of a type of evidence in any spelling that a submission may use.
func EvidenceType(name domain.EvidenceType) (kind domain.EvidenceType, known bool) {
	kind = enum(new(faults), "type", name, domain.EvidenceTypes, evidenceAliases)
	return kind, kind != ""
}

// Storable replaces what Postgres cannot hold, NUL and invalid UTF-8, with U+FFFD.
func Storable(text string) string {
	if !utf8.ValidString(text) {
		text = string([]rune(text))
	}
	return strings.ReplaceAll(text, "\x00", replacement)
}

func (f *faults) check(in layout, sub domain.Submission) domain.Submission {
	f.limit(in.reporter+"agent_vendor", &sub.Agent.Vendor, MaxAgentName)
	f.limit(in.reporter+"agent_product", &sub.Agent.Product, MaxAgentName)
	f.limit(in.reporter+"agent_version", &sub.Agent.Version, MaxAgentVersion)
	f.limit(in.subject+"surface", &sub.Surface, MaxSurface)
	f.limit(in.subject+"domain", &sub.Domain, MaxDomain)
	f.limit(in.subject+"product", &sub.Product, MaxProduct)
	sub.Kind = enum(f, in.subject+"kind", sub.Kind, domain.SurfaceKinds, nil)
	sub.Category = enum(f, in.signal+"category", sub.Category, domain.Categories, categoryAliases)
	sub.Severity = enum(f, in.signal+"severity", sub.Severity, domain.Severities, nil)
	sub.Reproducibility = enum(f, in.signal+"reproducibility", sub.Reproducibility, domain.Reproducibilities, nil)
	sub.Blame = cmp.Or(enum(f, in.signal+"blame", sub.Blame, domain.Blames, nil), domain.BlameAPI)
	if inRange := sub.Confidence >= MinConfidence && sub.Confidence <= MaxConfidence; !inRange {
		f.add(in.signal+"confidence", CodeOutOfRange, "must be from %d to %d", MinConfidence, MaxConfidence)
	}
	f.limit(in.content+"title", &sub.Title, MaxTitle)
	f.limit(in.content+"summary", &sub.Summary, MaxSummary)
	f.limit(in.content+"hypothesis", &sub.Hypothesis, MaxHypothesis)
	if sub.Tool != nil {
		sub.Tool = f.checkTool(*sub.Tool)
	}
	sub.Evidence = f.checkEvidence(sub.Evidence)
	return sub
}

func (f *faults) checkTool(tool domain.ToolFeedback) *domain.ToolFeedback {
	f.limit("tool", &tool.Name, MaxSurface)
	f.limit("expected", &tool.Expected, MaxSummary)
	f.limit("actual", &tool.Actual, MaxSummary)
	tool.Category = enum(f, "category", tool.Category, domain.ToolCategories, nil)
	return &tool
}

func (f *faults) checkAttachment(evidence []domain.Evidence) []domain.Evidence {
	if len(evidence) == 0 {
		f.add("evidence", CodeRequired, "is required: an array of 1 to %d {type, content} objects", domain.MaxEvidence)
	}
	return f.checkEvidence(evidence)
}

// checkEvidence keeps the content's spacing and line ends, which may be the very fault.
func (f *faults) checkEvidence(evidence []domain.Evidence) []domain.Evidence {
	if len(evidence) > domain.MaxEvidence {
		f.add("evidence", CodeTooMany, "must have at most %d pieces", domain.MaxEvidence)
		evidence = evidence[:domain.MaxEvidence]
	}
	var checked []domain.Evidence
	for i, piece := range evidence {
		field := evidenceField(i)
		kind := enum(f, field+".type", piece.Type, domain.EvidenceTypes, evidenceAliases)
		requireEnum(f, field+".type", kind, domain.EvidenceTypes)
		content := Storable(piece.Content)
		f.require(field+".content", strings.TrimSpace(content))
		if len(content) > MaxEvidenceBytes {
			f.add(field+".content", CodeTooLong, "must be at most %d bytes, not %d", MaxEvidenceBytes, len(content))
		}
		checked = append(checked, domain.Evidence{Type: kind, Content: content})
	}
	return checked
}

func evidenceField(i int) string { return "evidence[" + strconv.Itoa(i) + "]" }

// limit cleans a text in place and checks its length.
func (f *faults) limit(field string, text *string, most int) {
	*text = strings.TrimSpace(Storable(*text))
	if strings.Contains(*text, "\r") {
		*text = lineEnds.Replace(*text)
	}
	if len(*text) <= most {
		return
	}
	if length := utf8.RuneCountInString(*text); length > most {
		f.add(field, CodeTooLong, "must be at most %d characters, not %d", most, length)
	}
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (f *faults) require(field, text string) {
	if text == "" {
		f.add(field, CodeRequired, "is required")
	}
}

func requireEnum[T ~string](f *faults, field string, given T, allowed []T) {
	if given == "" {
		f.add(field, CodeRequired, "is required: one of %s", list(allowed))
	}
}

var wordBreaks = strings.NewReplacer(" ", "_", "-", "_")

// enum returns the allowed value that given spells, or "" for a blank.
func enum[T ~string](f *faults, field string, given T, allowed []T, aliases map[string]T) T {
	name := wordBreaks.Replace(strings.ToLower(strings.TrimSpace(string(given))))
	if name == "" || slices.Contains(allowed, T(name)) {
		return T(name)
	}
	if meant, ok := aliases[name]; ok {
		return meant
	}
	f.add(field, CodeInvalidEnum, "must be one of %s", list(allowed))
	return ""
}

func list[T ~string](values []T) string { return strings.Join(domain.Names(values), ", ") }
