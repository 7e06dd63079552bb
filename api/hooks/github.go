package hooks

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"earshot/api/httpx"
	"earshot/integrations/github"
	"earshot/internal/store"
	"earshot/internal/store/githubinbox"
)

// maxGitHubBody holds an issue and a comment of the greatest size, with room to spare.
const maxGitHubBody = 2 << 20

// RegisterGitHub adds POST /hooks/github. It only checks and stores a webhook, so it answers at once, and the event
// takes effect even if GitHub or Temporal is down when it arrives. With no secret, every webhook is refused.
func RegisterGitHub(e *echo.Echo, db *store.DB, secret string) {
	e.POST("/hooks/github", func(c echo.Context) error {
		if secret == "" {
			return httpx.Forbidden("GitHub webhooks are refused until EARSHOT_GITHUB_WEBHOOK_SECRET is set.")
		}
		body, err := httpx.ReadBody(c, maxGitHubBody)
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
