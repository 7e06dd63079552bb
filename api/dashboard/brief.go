package dashboard

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"earshot/integrations/github"
	"earshot/internal/auth"
)

// showBrief serves the Markdown as plain text, which a browser shows and never interprets.
func (d *dashboard) showBrief(c echo.Context, who auth.Principal) error {
	brief, err := d.Queries.Brief(c.Request().Context(), who, strings.ToLower(c.Param("id")))
	if err != nil {
		return err
	}
	return c.String(http.StatusOK, github.RenderBrief(brief))
}
