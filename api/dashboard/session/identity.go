package session

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"earshot/internal/auth"
	"earshot/internal/config"
	"earshot/internal/domain"
)

// Identity is what an OpenID provider said of a person.
type Identity struct {
	Issuer  string `json:"issuer"`
	Subject string `json:"subject"`
	// Email is empty unless the provider has verified it.
	Email  string   `json:"email,omitempty"`
	Groups []string `json:"groups,omitempty"`
	// HostedDomain is Google's hd claim: the organisation that manages the account.
	HostedDomain string `json:"hd,omitempty"`
	// groupsLeftOut is set when the provider says that there are too many groups to list.
	groupsLeftOut bool
}

// Name is the actor in the audit log. The prefix keeps a subject from posing as a token or an address.
func (id *Identity) Name() string { return cmp.Or(id.Email, "oidc:"+id.Subject) }

// WhyNoRole tells someone who matches no grant what an admin can do about it.
func (id *Identity) WhyNoRole() string {
	why := id.Name() + " has no role here. An admin can grant one under oidc.roles in the settings."
	if id.groupsLeftOut && id.Groups == nil {
		why += " The provider left out your groups, as Entra ID does above 200." +
			" Have it send only the groups assigned to the application, or use app roles."
	}
	if id.Email == "" {
		why += " The provider sent no verified address, so grants by email or domain do not apply."
	}
	return why
}

// principal gives the identity, in each workspace, the highest role of the grants that it matches.
func (id *Identity) principal(cfg *config.Config) (auth.Principal, error) {
	if id.Issuer != cfg.Env.OIDC.Issuer {
		return auth.Principal{}, auth.ErrUnauthorized
	}
	p := auth.Principal{Name: id.Name(), Roles: map[string]domain.Role{}}
	for _, grant := range cfg.OIDC.Roles {
		if id.matches(grant) && !p.Can(grant.Workspace, grant.Role) {
			p.Roles[grant.Workspace] = grant.Role
		}
	}
	if len(p.Roles) == 0 {
		return auth.Principal{}, ErrNoRole
	}
	return p, nil
}

// matches relies on the settings' check that a grant names exactly one of its four holders.
func (id *Identity) matches(grant config.RoleGrant) bool {
	switch {
	case grant.Email != "":
		return strings.ToLower(id.Email) == grant.Email && id.ownsEmail()
	case grant.Domain != "":
		managed := strings.EqualFold(id.HostedDomain, grant.Domain) || id.HostedDomain == "" && !id.fromGoogle()
		return managed && strings.HasSuffix(strings.ToLower(id.Email), "@"+grant.Domain)
	case grant.Group != "":
		// Keycloak writes a top-level group as a path.
		fromKeycloak := strings.Contains(id.Issuer, "/realms/")
		return slices.Contains(id.Groups, grant.Group) || fromKeycloak && slices.Contains(id.Groups, "/"+grant.Group)
	default:
		return id.Subject == grant.Subject
	}
}

// ownsEmail is false for a personal Google account with an address elsewhere. Google verifies that once, and
// goes on calling it verified after its holder has left the company.
func (id *Identity) ownsEmail() bool {
	_, host, _ := strings.Cut(strings.ToLower(id.Email), "@")
	return !id.fromGoogle() || id.HostedDomain != "" || host == "gmail.com" || host == "googlemail.com"
}

func (id *Identity) fromGoogle() bool {
	issuer, err := url.Parse(id.Issuer)
	return err == nil && strings.EqualFold(issuer.Hostname(), "accounts.google.com")
}
