package domain_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"earshot/internal/domain"
)

func TestProductionIsKnownByItsUsualNames(t *testing.T) {
	for _, name := range []string{"", "Prod", "prod-eu", "Production – web", "api_production", "us-east-1/prd", "prod2"} {
		assert.Equal(t, domain.Production, domain.Environment(name), name)
	}
	for _, name := range []string{"staging", "pre-prod", "preprod", "non_production", "Preview – product", "prod-canary"} {
		assert.Equal(t, strings.ToLower(name), domain.Environment(name))
	}
}
