package session

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"earshot/internal/config"
)

func TestGoogleVouchesOnlyForAddressesThatItManages(t *testing.T) {
	const google, okta = "https://accounts.google.com", "https://acme.okta.example"
	company, ann := config.RoleGrant{Domain: "acme.example"}, config.RoleGrant{Email: "ann@acme.example"}
	for name, c := range map[string]struct {
		issuer, email, hostedDomain string
		grant                       config.RoleGrant
		granted                     bool
	}{
		"company account":           {google, "ann@acme.example", "Acme.example", company, true},
		"company account, by email": {google, "ann@acme.example", "acme.example", ann, true},
		"personal account":          {google, "ann@acme.example", "", company, false},
		"personal, by email":        {google, "ann@acme.example", "", ann, false},
		"issuer with a slash":       {google + "/", "ann@acme.example", "", company, false},
		"another organisation":      {google, "ann@acme.example", "other.example", company, false},
		"Gmail, by email":           {google, "Ann@Gmail.com", "", config.RoleGrant{Email: "ann@gmail.com"}, true},
		"all of Gmail":              {google, "ann@gmail.com", "", config.RoleGrant{Domain: "gmail.com"}, false},
		"personal, by subject":      {google, "ann@acme.example", "", config.RoleGrant{Subject: "s-1"}, true},
		"another provider":          {okta, "ann@acme.example", "", company, true},
	} {
		id := Identity{Issuer: c.issuer, Subject: "s-1", Email: c.email, HostedDomain: c.hostedDomain}
		assert.Equal(t, c.granted, id.matches(c.grant), name)
	}
}
