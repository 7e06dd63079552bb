package doctor

import (
	"context"
	"fmt"
	"strings"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/route"
)

// faultsShown is how many lines of one CODEOWNERS are named.
const faultsShown = 5

// checkCodeOwners looks at the copies that routing uses, and says nothing of a repository that has none.
func (s *Service) checkCodeOwners(ctx context.Context, repos []string) []domain.Finding {
	var findings []domain.Finding
	for _, repo := range repos {
		// The check of the database tells of an error here.
		stored, _ := s.DB.RepositoryOwnership(ctx, strings.ToLower(repo))
		faults := route.NewRepository(stored.Codeowners, nil).Faults()
		if len(faults) == 0 {
			continue
		}
		detail := "Its " + strings.Join(faults[:min(len(faults), faultsShown)], ". Its ") + "."
		if len(faults) > faultsShown {
			detail += fmt.Sprintf(" Further lines at fault: %d.", len(faults)-faultsShown)
		}
		findings = append(findings, domain.Failed("CODEOWNERS of "+repo, detail,
			"Correct the file on the default branch. `earshot routes test --codeowners FILE` lists every such line."))
	}
	return findings
}

func (s *Service) checkDeployments(ctx context.Context, workspaces []*config.Workspace) []domain.Finding {
	if s.Deployments == nil {
		return nil
	}
	return s.Deployments(ctx, workspaces)
}
