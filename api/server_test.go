package api

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/api/httpx"
)

func TestProbesAndErrors(t *testing.T) {
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	notReady := errors.New("db.inner.example is down")
	e := New(func(context.Context) error { return notReady })
	e.GET("/things/:id", func(echo.Context) error { panic("broken") })
	check := func(method, path string, status int, body string) {
		t.Helper()
		response := httptest.NewRecorder()
		e.ServeHTTP(response, httptest.NewRequest(method, path, nil))
		assert.Equal(t, status, response.Code)
		assert.Contains(t, response.Body.String(), body)
		assert.NotContains(t, response.Body.String(), "inner.example")
	}

	check("GET", "/healthz", 200, "ok")
	check("GET", "/readyz", 503, `"error":"unavailable"`)
	notReady = nil
	check("GET", "/readyz", 200, "ready")
	check("GET", "/nowhere", 404, `"error":"not_found"`)
	check("PUT", "/healthz", 405, `"error":"method_not_allowed"`)
	check("GET", "/things/capability?q=private", 500, `"error":"internal"`)
	assert.Contains(t, log.String(), "route=/things/:id")
	assert.NotRegexp(t, "capability|q=private", log.String())
}

func TestSlowBodiesAreRefusedWhileLongPollsLive(t *testing.T) {
	e := New(nil)
	e.Server.ReadTimeout = time.Second
	polling, release := make(chan struct{}), make(chan struct{})
	e.POST("/", func(c echo.Context) error {
		if _, err := httpx.ReadBody(c, 100); err != nil {
			return err
		}
		close(polling)
		<-release
		return c.Request().Context().Err()
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- Serve(ctx, e, listener) }()
	post := func(body string) (status func() int) {
		conn, err := net.Dial("tcp", listener.Addr().String())
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		_, err = io.WriteString(conn, "POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 2\r\n\r\n"+body)
		require.NoError(t, err)
		return func() int {
			response, err := http.ReadResponse(bufio.NewReader(conn), nil)
			require.NoError(t, err)
			defer response.Body.Close()
			return response.StatusCode
		}
	}

	poll := post("{}")
	<-polling
	assert.Equal(t, http.StatusRequestTimeout, post("{")())
	stop()
	close(release)
	assert.Equal(t, http.StatusOK, poll(), "the older request outlives both the read timeout and the start of shutdown")
	assert.NoError(t, <-served)
}
