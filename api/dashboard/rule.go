package dashboard

import (
	"strings"

	"github.com/labstack/echo/v4"

	"earshot/internal/auth"
)

func (d *dashboard) showRule(c echo.Context, who auth.Principal) error {
	id := strings.ToLower(c.Param("id"))
	rule, err := d.Queries.Rule(c.Request().Context(), who, id)
	if err != nil {
		return err
	}
	return d.renderPage(c, who, "/routes", "Make a rule", ruleContent(id, &rule))
}
