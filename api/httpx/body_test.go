package httpx

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"

	"earshot/internal/domain"
)

func TestASourcesLargeBodiesShareAnAllowanceThatSmallOnesDoNotNeed(t *testing.T) {
	const large = 4 * smallBody
	e := echo.New()
	e.HTTPErrorHandler = HandleError
	e.Use(LimitBodies(2 * large))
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

func TestAnonymousSourcesCannotFillTheRoomOfReportsOrOfTokens(t *testing.T) {
	const size, body = 1 << 20, 1 << 10
	shared := &bodyPools{size: size, used: map[poolKey]int64{}, bySource: map[shareKey]int64{}}
	for _, source := range []domain.Source{"ip:192.0.2.1", "ip:192.0.2.2", "ip:192.0.2.3"} {
		taken := 0
		for shared.take(shareKey{poolKey{GatewayCalls, false}, source}, body) {
			taken += body
		}
		assert.GreaterOrEqual(t, taken, size/8, source)
		assert.LessOrEqual(t, taken, size/2, source)
	}
	assert.True(t, shared.take(shareKey{poolKey{Reports, false}, "ip:192.0.2.1"}, size/2))
	assert.True(t, shared.take(shareKey{poolKey{GatewayCalls, true}, "token:1"}, size/2))
}
