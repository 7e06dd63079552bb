// Package githubhook receives GitHub's webhooks. It only checks and stores them, so it answers
// at once, and an event takes effect even if GitHub or Temporal is down when it arrives.
package githubhook

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"earshot/api/httpx"
	"earshot/integrations/github"
	"earshot/internal/store"
	"earshot/internal/store/githubinbox"
)

// maxBody holds an issue and a comment of the greatest size, with room to spare.
const maxBody = 2 << 20

// Register adds POST /hooks/github. With no secret, every webhook is refused.
func Register(e *echo.Echo, db *store.DB, secret string) {
	e.POST("/hooks/github", func(c echo.Context) error {
		if secret == "" {
			return httpx.Forbidden("GitHub webhooks are refused until EARSHOT_GITHUB_WEBHOOK_SECRET is set.")
		}
		body, err := httpx.ReadBody(c, maxBody)
		if err != nil {
			return err
		}
		event, err := github.ReadWebhook(c.Request().Header, body, secret)
		if errors.Is(err, github.ErrSignature) {
			return httpx.Unauthorized("The webhook is not signed with EARSHOT_GITHUB_WEBHOOK_SECRET.")
		}
		if err != nil {
			return httpx.InvalidJSON("The webhook's payload is not the JSON that GitHub sends.")
		}
		if event != nil {
			if err := githubinbox.Add(c.Request().Context(), db.Queries, *event); err != nil {
				return err
			}
		}
		return c.NoContent(http.StatusOK)
	})
}
