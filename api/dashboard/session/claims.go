package session

import (
	"fmt"
	"strings"
)

// claims is what an ID token or UserInfo says. Providers differ in the names and the types.
type claims map[string]any

func (c claims) identity(issuer, groupsClaim string) Identity {
	id := Identity{Issuer: issuer}
	id.Subject, _ = c["sub"].(string)
	id.HostedDomain, _ = c["hd"].(string)
	// Entra ID never sends email_verified. Its xms_edov says that the address's domain is the tenant's own.
	if c.isTrue("email_verified") || c.isTrue("xms_edov") {
		id.Email, _ = c["email"].(string)
	}
	switch groups := c.find(groupsClaim).(type) {
	case string:
		id.Groups = []string{groups}
	case []any:
		for _, group := range groups {
			id.Groups = append(id.Groups, fmt.Sprint(group))
		}
	}
	id.groupsLeftOut = c.isTrue("hasgroups") || c.find("_claim_names."+groupsClaim) != nil
	return id
}

func (c claims) isTrue(name string) bool { return c[name] == true || c[name] == "true" }

// find takes a claim's name, or a path such as Keycloak's realm_access.roles.
func (c claims) find(name string) any {
	if value, ok := c[name]; ok {
		return value
	}
	outer, rest, _ := strings.Cut(name, ".")
	if inner, ok := c[outer].(map[string]any); ok {
		return claims(inner).find(rest)
	}
	return nil
}
