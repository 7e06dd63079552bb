package httpx

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
)

func TestLargeBodiesShareAnAllowanceThatSmallOnesDoNotNeed(t *testing.T) {
	const large = 4 * smallBody
	e := echo.New()
	e.HTTPErrorHandler = HandleError
	e.Use(LimitBodies(large))
	post := func(path string, size int) int {
		response := httptest.NewRecorder()
		// The MultiReader hides the length, as a chunked request does.
		e.ServeHTTP(response, httptest.NewRequest(http.MethodPost, path, io.MultiReader(strings.NewReader(strings.Repeat("x", size)))))
		return response.Code
	}
	read := func(c echo.Context) error {
		_, err := ReadBody(c, large)
		return err
	}
	e.POST("/read", read)
	e.POST("/hold", func(c echo.Context) error {
		err := read(c)
		assert.Equal(t, http.StatusServiceUnavailable, post("/read", large))
		assert.Equal(t, http.StatusOK, post("/read", smallBody))
		return err
	})

	assert.Equal(t, http.StatusOK, post("/hold", large))
	assert.Equal(t, http.StatusRequestEntityTooLarge, post("/read", large+1))
	assert.Equal(t, http.StatusOK, post("/read", large), "the allowance is given back")
}
