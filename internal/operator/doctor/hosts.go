package doctor

import (
	"context"
	"errors"
	"fmt"

	"earshot/internal/domain"
	"earshot/internal/store"
)

// checkConnections tells only of faults in an outside Postgres. One that does not answer fails another check.
func (s *Service) checkConnections(ctx context.Context, everywhere bool) (findings []domain.Finding) {
	const name = "Database connections"
	if !everywhere || s.Config.Get().Env.DatabaseURL == "" {
		return nil
	}
	if limit, err := s.DB.ConnectionLimit(ctx); err == nil && limit < s.Connections {
		findings = append(findings, domain.Failed(name,
			fmt.Sprintf("Postgres allows %d, and under load this process alone opens up to %d.", limit, s.Connections),
			"Raise the limit, lower pool_max_conns in EARSHOT_DATABASE_URL, or use an outside Temporal."))
	}
	if err := s.DB.CheckSessions(ctx); errors.Is(err, store.ErrNoSessions) {
		findings = append(findings, domain.Failed(name, "Locks cannot be trusted and "+err.Error()+".",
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
		return []domain.Finding{domain.Failed(name, err.Error(),
			"Set EARSHOT_OIDC_ISSUER to exactly the issuer that the provider names. For Entra ID that holds the tenant's id.")}
	}
	if len(cfg.OIDC.Roles) == 0 {
		return []domain.Finding{domain.Failed(name, "Nobody has a role.", "Grant roles under oidc.roles in the config file.")}
	}
	return []domain.Finding{domain.Passed(name, "The provider answers. Only a sign-in can show that it knows the client.")}
}
