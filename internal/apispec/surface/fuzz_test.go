package surface_test

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

	"earshot/internal/apispec/surface"
)

func FuzzSurface(f *testing.F) {
	for _, seed := range []string{
		"POST /v1/orders/481?x=1", "get:https://api.acme.example/v1/users/{user id}/", "mcp tool list_orders", "`acme deploy --force`",
		"DELETE orders/ord_8f3a9c2e41d8", "HTTP/1.1 503 Service Unavailable", `{"status": 404}`, "GET /v1/%7Bid%7D/é",
	} {
		f.Add(seed)
	}
	templates := surface.NewTemplates([]surface.Template{{Method: "GET", Path: "/v1/orders/{id}", Name: "list_orders"}})
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return // Intake replaces invalid bytes.
		}
		for _, known := range []*surface.Templates{nil, templates} {
			op := surface.Parse(text, known)
			assert.True(t, utf8.ValidString(op.String()), "Postgres would refuse %q", op)
			assert.NotContains(t, op.String(), "\n")
			assert.Equal(t, op, surface.Parse(" "+text+"\n", known), "spacing")
		}
		for _, status := range surface.Statuses(text) {
			assert.True(t, status >= 100 && status <= 599, "status %d", status)
		}
	})
}
