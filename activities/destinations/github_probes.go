package destinations

import (
	"context"
	"slices"
	"strings"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/operator/doctor"
	"earshot/internal/route"
)

// teamsChecked bounds the calls to GitHub for one repository. A missing right shows with any team.
const teamsChecked = 10

func (g githubIssues) probes(_ *config.Config, workspaces []*config.Workspace) []doctor.Probe {
	if g.client == nil {
		return []doctor.Probe{settingsProbe(domain.Skipped("GitHub",
			"Not set up, so issues are previews. Set EARSHOT_GITHUB_TOKEN and EARSHOT_GITHUB_REPO to open them."))}
	}
	repos := doctor.Targets(workspaces, (*config.Workspace).Repos)
	teams := func(ctx context.Context) []domain.Finding { return g.checkTeams(ctx, repos) }
	probes := []doctor.Probe{clientProbe(g.client, repos), {Check: teams}}
	if len(repos) == 0 {
		return append(probes, settingsProbe(domain.Failed("GitHub repository", "None is set, so issues are previews.",
			"Set EARSHOT_GITHUB_REPO, or the workspace's github.repo.")))
	}
	return probes
}

// checkTeams looks at the teams that each repository's CODEOWNERS names.
func (g githubIssues) checkTeams(ctx context.Context, repos []string) (findings []domain.Finding) {
	var checked []string
	for _, repo := range repos {
		// Doctor's check of the database tells of an error here.
		stored, _ := g.db.RepositoryOwnership(ctx, strings.ToLower(repo))
		most := len(checked) + teamsChecked
		for _, team := range route.NewRepository(stored.Codeowners, nil).Teams() {
			if len(checked) < most && !slices.Contains(checked, team) {
				checked = append(checked, team)
				findings = append(findings, g.client.CheckTeam(ctx, repo, team))
			}
		}
	}
	return findings
}
