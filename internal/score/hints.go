package score

import (
	"cmp"
	"slices"
	"strings"

	"earshot/internal/domain"
)

// wanted is the evidence that an engineer needs for one kind of report.
type wanted struct {
	what  string
	types []domain.EvidenceType
}

func evidenceFor(sub domain.Submission) wanted {
	exchange := []domain.EvidenceType{domain.EvidenceHTTPSummary, domain.EvidenceReproSteps}
	output := []domain.EvidenceType{domain.EvidenceStderr, domain.EvidenceReproSteps}
	switch {
	case !sub.Category.IsDefect():
		return wanted{"the task that you were doing, the calls that you tried and where they fell short", exchange[1:]}
	case sub.Category == domain.CategoryQualityDegradation:
		return wanted{
			"the request, with timings or results from now and from when it was better",
			[]domain.EvidenceType{domain.EvidenceHTTPSummary, domain.EvidenceLog},
		}
	case sub.Category == domain.CategoryDocsMismatch || sub.Kind == domain.KindDocsPage:
		return wanted{
			"the address and passage of the documentation, and the call and response that contradict it",
			[]domain.EvidenceType{domain.EvidenceHTTPSummary, domain.EvidenceOther},
		}
	case sub.Kind == domain.KindCLICommand:
		return wanted{"the full command, its version, its exit code and its error output", output}
	case sub.Kind == domain.KindSDKMethod:
		return wanted{"the call with its arguments, the SDK's version and the stack trace", output}
	case sub.Kind == domain.KindMCPTool:
		return wanted{
			"the tool's arguments and the result or error that it returned",
			[]domain.EvidenceType{domain.EvidenceLog, domain.EvidenceReproSteps},
		}
	}
	return wanted{"the request's method, path and fields, and the response's status and error body", exchange}
}

func hint(sub domain.Submission, part string) string {
	switch part {
	case partSurface:
		return "Name the exact surface: a method and path, a tool, a command or a page."
	case partObserved:
		if !sub.Category.IsDefect() {
			return "Say what is missing or awkward, and what happens today."
		}
		return "Say what happened: the status code, the error message or the wrong value."
	case partExpected:
		return "Say what you expected instead, and where that is documented."
	case partCondition:
		return "Say when it happens and when it does not: the input, size or state that makes the difference."
	case partDetails:
		return "Name the fields, values, error codes or request ids involved."
	case partReproduction:
		return "Give the steps or the request that reproduce it, and say how often in signal.reproducibility."
	}
	return "Attach " + evidenceFor(sub).what + "."
}

// weakParts names the parts that earned less than three quarters, the largest shortfall first.
func weakParts(parts []domain.ScorePart) []string {
	parts = slices.Clone(parts)
	slices.SortStableFunc(parts, func(a, b domain.ScorePart) int { return cmp.Compare(b.Max-b.Earned, a.Max-a.Earned) })
	var names []string
	for _, p := range parts {
		if p.Earned < 0.75*p.Max {
			names = append(names, p.Name)
		}
	}
	return names
}

func hints(sub domain.Submission, parts []domain.ScorePart) []string {
	all := []string{}
	for _, name := range weakParts(parts) {
		// give_feedback has no argument for either.
		if sub.Tool == nil || name != partEvidence && name != partReproduction {
			all = append(all, hint(sub, name))
		}
	}
	return all
}

// MissingEvidence words the automatic request for a report that cannot be acted on yet. It asks only
// for what an attachment can supply.
func MissingEvidence(sub domain.Submission, a domain.Assessment) (message string, types []domain.EvidenceType) {
	want := evidenceFor(sub)
	sentences := []string{"This report is not yet enough to act on.", hint(sub, partEvidence)}
	for _, name := range weakParts(a.Parts) {
		if name != partEvidence && name != partReproduction {
			sentences = append(sentences, hint(sub, name))
		}
	}
	return strings.Join(append(sentences, "Leave out secrets and personal data."), " "), want.types
}
