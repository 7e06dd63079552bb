package config

import (
	"strings"

	"earshot/internal/domain"
)

// OIDCEnv reaches an OpenID provider. With no issuer, only tokens sign in to the dashboard.
type OIDCEnv struct {
	Issuer       string
	ClientID     string
	ClientSecret Secret
}

// OIDC says what the people who sign in through the provider may do.
type OIDC struct {
	// Scopes are asked for beside "openid" and "email".
	Scopes      []string    `yaml:"scopes"`
	GroupsClaim string      `yaml:"groups_claim"`
	Roles       []RoleGrant `yaml:"roles"`
}

// RoleGrant gives a role to one of: an address, every address at a domain, a group, or a subject.
type RoleGrant struct {
	Email   string `yaml:"email"`
	Domain  string `yaml:"domain"`
	Group   string `yaml:"group"`
	Subject string `yaml:"subject"`
	// Workspace may be domain.AllWorkspaces.
	Workspace string      `yaml:"workspace"`
	Role      domain.Role `yaml:"role"`
}

func (l *loader) readOIDC(o *OIDCEnv) {
	o.Issuer = l.baseURL("EARSHOT_OIDC_ISSUER")
	o.ClientID = l.get("EARSHOT_OIDC_CLIENT_ID")
	o.ClientSecret = Secret(l.get("EARSHOT_OIDC_CLIENT_SECRET"))
	l.needs("EARSHOT_OIDC_ISSUER", "EARSHOT_OIDC_CLIENT_ID")
	l.needs("EARSHOT_OIDC_CLIENT_ID", "EARSHOT_OIDC_ISSUER")
}

func (l *loader) checkOIDC() {
	o := &l.cfg.OIDC
	for i := range o.Roles {
		l.checkGrant(item("oidc.roles", i), &o.Roles[i])
	}
	if l.cfg.Env.OIDC.Issuer != "" && len(o.Roles) == 0 {
		l.warn("EARSHOT_OIDC_ISSUER", "is set but oidc.roles is empty, so nobody can sign in through it")
	}
}

func (l *loader) checkGrant(key string, g *RoleGrant) {
	g.Email, g.Workspace = strings.ToLower(g.Email), strings.ToLower(g.Workspace)
	g.Domain = strings.ToLower(strings.TrimPrefix(g.Domain, "@"))
	holders := 0
	for _, holder := range []string{g.Email, g.Domain, g.Group, g.Subject} {
		holders += min(len(holder), 1)
	}
	if holders != 1 {
		l.fault(key, "must have exactly one of email, domain, group and subject")
	}
	if g.Workspace != domain.AllWorkspaces && l.cfg.Workspace(g.Workspace) == nil {
		l.fault(key+".workspace", `must name a workspace, or be "*" for all`)
	}
	checkEnum(l, key+".role", &g.Role, domain.Roles)
}
