package doctor

import (
	"context"

	"earshot/internal/dedupe/embedding"
	"earshot/internal/domain"
)

// checkLocalModel goes by what the workers last said, since this process may run none.
func (s *Service) checkLocalModel(ctx context.Context, everywhere bool) []domain.Finding {
	const check = "Local model"
	model, err := s.DB.WorstLocalModel(ctx)
	if err != nil {
		return []domain.Finding{domain.Skipped(check, "Not checked: no worker has been heard from in the last minute.")}
	}
	// The detail can name a folder or a host.
	why := ""
	if everywhere && model.Detail != "" {
		why = " (" + model.Detail + ")"
	}
	var findings []domain.Finding
	switch embedding.State(model.State) {
	case embedding.Ready:
		findings = append(findings, domain.Passed(check, "It is ready, so duplicates are found by meaning and words."))
	case embedding.Loading:
		findings = append(findings, domain.Passed(check, "It is loading"+why+". Until then duplicates are found by words alone."))
	case embedding.Missing:
		findings = append(findings, domain.Failed(check, "It is missing"+why+", so duplicates are found by words alone.",
			"Let the worker reach huggingface.co. Or run `earshot model fetch DIR` on any machine, "+
				"and set EARSHOT_MODEL_DIR to a copy of that folder."))
	}
	if !model.Fast {
		findings = append(findings, domain.Failed(check+"'s speed",
			"The worker was built without GOEXPERIMENT=simd, so the model is about twenty times slower.",
			"Build it with `make build`, or use a released binary."))
	}
	return findings
}
