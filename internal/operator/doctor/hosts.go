package doctor

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"earshot/internal/domain"
	"earshot/internal/store"
)

// teamsChecked bounds the calls to GitHub for one repository. A missing right shows with any team.
const teamsChecked = 10

var (
	ownersComment = regexp.MustCompile(`(?m)(^|\s)#.*$`)
	ownersTeam    = regexp.MustCompile(`[ \t]@([\w-]+/[\w.-]+)`)
)

// GitHubClient can also tell whether a team hears of a mention.
type GitHubClient interface {
	Client
	CheckTeam(ctx context.Context, repo, team string) domain.Finding
}

// checkTeams looks at the teams that each repository's CODEOWNERS names.
func (s *Service) checkTeams(ctx context.Context, repos []string) (findings []domain.Finding) {
	if s.GitHub == nil {
		return nil
	}
	var checked []string
	for _, repo := range repos {
		// The check of the database tells of an error here.
		stored, _ := s.DB.RepositoryOwnership(ctx, strings.ToLower(repo))
		most := len(checked) + teamsChecked
		for _, match := range ownersTeam.FindAllStringSubmatch(ownersComment.ReplaceAllString(stored.Codeowners, ""), -1) {
			if team := strings.ToLower(match[1]); len(checked) < most && !slices.Contains(checked, team) {
				checked = append(checked, team)
				findings = append(findings, s.GitHub.CheckTeam(ctx, repo, team))
			}
		}
	}
	return findings
}

// checkConnections tells only of faults in an outside Postgres. One that does not answer fails another check.
func (s *Service) checkConnections(ctx context.Context, everywhere bool) (findings []domain.Finding) {
	const name = "Database connections"
	if !everywhere || s.Config.Get().Env.DatabaseURL == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, localTimeout)
	defer cancel()
	if limit, err := s.DB.ConnectionLimit(ctx); err == nil && limit < s.Connections {
		findings = append(findings, failed(name,
			fmt.Sprintf("Postgres allows %d, and under load this process alone opens up to %d.", limit, s.Connections),
			"Raise the limit, lower pool_max_conns in EARSHOT_DATABASE_URL, or use an outside Temporal."))
	}
	if err := s.DB.CheckSessions(ctx); errors.Is(err, store.ErrNoSessions) {
		findings = append(findings, failed(name, "Locks cannot be trusted and "+err.Error()+".",
			"Connect directly, or set the pooler to session mode."))
	}
	return findings
}

func (s *Service) checkSignIn(ctx context.Context, everywhere bool) []domain.Finding {
	const name = "Single sign-on"
	cfg := s.Config.Get()
	if !everywhere || s.SignIn == nil || cfg.Env.OIDC.Issuer == "" {
		return nil
	}
	if err := s.SignIn(ctx); err != nil {
		return []domain.Finding{failed(name, err.Error(),
			"Set EARSHOT_OIDC_ISSUER to exactly the issuer that the provider names. For Entra ID that holds the tenant's id.")}
	}
	if len(cfg.OIDC.Roles) == 0 {
		return []domain.Finding{failed(name, "Nobody has a role.", "Grant roles under oidc.roles in the config file.")}
	}
	return []domain.Finding{passed(name, "The provider answers. Only a sign-in can show that it knows the client.")}
}
