package agent

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"earshot/internal/domain"
)

// knownIssues ignores tokens, so that its answer depends on the address alone and any cache may keep it.
func (h *handlers) knownIssues(c echo.Context) error {
	listed, err := h.intake.KnownIssues(c.Request().Context(), c.QueryParam("domain"), c.QueryParam("surface"))
	if err != nil {
		return err
	}
	current := hashOf(listed)
	c.Response().Header().Set("ETag", `"`+current+`"`)
	c.Response().Header().Set(echo.HeaderCacheControl, "public, max-age=60")
	if strings.Contains(c.Request().Header.Get("If-None-Match"), current) {
		return c.NoContent(http.StatusNotModified)
	}
	return c.JSON(http.StatusOK, dataEnvelope[[]domain.PublicProblem]{listed})
}
