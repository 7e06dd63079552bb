package agent

import (
	"encoding/json"
	"hash/fnv"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/intake/protocol"
)

func (h *handlers) receipt(c echo.Context) error {
	r := c.Request()
	wait, err := waitParam(c)
	if err != nil {
		return err
	}
	source, _, err := h.caller(r)
	if err != nil {
		return err
	}
	wait, done := h.intake.ReserveWait(source, wait)
	defer done()
	seen, wanted := r.Header.Get("If-None-Match"), intake.Triaged
	if seen != "" {
		wanted = func(receipt domain.Receipt) bool { return !strings.Contains(seen, version(receipt)) }
	}
	receipt, err := h.intake.Await(r.Context(), c.Param("id"), wait, wanted)
	if err != nil {
		return err
	}
	current := version(receipt)
	c.Response().Header().Set("ETag", `W/"`+current+`"`)
	c.Response().Header().Set(echo.HeaderCacheControl, "private, no-cache")
	if strings.Contains(seen, current) {
		return c.NoContent(http.StatusNotModified)
	}
	return c.JSON(http.StatusOK, dataEnvelope[domain.Receipt]{receipt})
}

// version names a receipt's state. It leaves out the budget, which other submissions change, so its tag is a weak one.
func version(receipt domain.Receipt) string {
	receipt.BudgetRemaining = 0
	return hashOf(receipt)
}

func hashOf(body any) string {
	hash := fnv.New64a()
	_ = json.NewEncoder(hash).Encode(body) // What cannot be encoded fails when it is sent.
	return strconv.FormatUint(hash.Sum64(), 36)
}

// waitParam reads ?wait=SECONDS. Asking for too long is no reason to refuse a report, so that is shortened.
func waitParam(c echo.Context) (time.Duration, error) {
	text := strings.TrimSuffix(strings.TrimSpace(c.QueryParam("wait")), "s")
	if text == "" {
		return 0, nil
	}
	const rule = "must be a number of seconds from 0 to %.0f"
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(seconds) {
		return 0, protocol.Invalid("wait", protocol.CodeInvalidType, rule, protocol.MaxWait.Seconds())
	}
	if seconds < 0 {
		return 0, protocol.Invalid("wait", protocol.CodeOutOfRange, rule, protocol.MaxWait.Seconds())
	}
	return time.Duration(min(seconds, protocol.MaxWait.Seconds()) * float64(time.Second)), nil
}
