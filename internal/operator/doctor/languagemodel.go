package doctor

import (
	"context"
	"fmt"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
)

// checkLanguageModel makes one call, with an invented report, and looks at today's bounds.
func (s *Service) checkLanguageModel(ctx context.Context, p auth.Principal) []domain.Finding {
	if s.LanguageModel == nil {
		return nil
	}
	callCtx, cancel := context.WithTimeout(ctx, domain.OpinionTimeout(domain.NotCritical))
	defer cancel()
	findings := []domain.Finding{s.LanguageModel(callCtx)}
	statusCtx, cancel := context.WithTimeout(ctx, localTimeout)
	defer cancel()
	// The check of the database tells of an error here.
	status, _ := query.New(s.DB, s.Config).Status(statusCtx, p, "")
	for _, usage := range status.LanguageModel {
		if usage.Calls >= int64(s.Config.Get().LanguageModel.CallsPerDay) {
			findings = append(findings, domain.Failed("Language model's bound",
				fmt.Sprintf("Workspace %s has had its %d calls for today.", usage.Workspace, usage.Calls),
				"Raise language_model.calls_per_day, or wait for midnight UTC. Reports are triaged without it meanwhile."))
		}
	}
	return findings
}
