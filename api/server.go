// Package api is Earshot's HTTP server. Each sub-package registers its own routes on it.
package api

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"earshot/api/httpx"
)

const (
	// readTimeout covers a request's headers and body. It ends with the body, so long polls and streams outlive it.
	readTimeout = 10 * time.Second
	// writeTimeout covers one write, not the whole response, for the same reason.
	writeTimeout  = 30 * time.Second
	idleTimeout   = 2 * time.Minute
	readyTimeout  = 2 * time.Second
	shutdownGrace = 5 * time.Second

	maxHeaderBytes = 64 << 10
	// maxBodiesInFlight is for each kind of traffic. One source gets at most half.
	maxBodiesInFlight = 32 << 20
)

type health struct {
	Status string `json:"status"`
}

// New returns a server with /healthz, and a /readyz that answers 200 while ready returns nil.
func New(ready func(context.Context) error) *echo.Echo {
	e := echo.New()
	e.HTTPErrorHandler = httpx.HandleError
	e.IPExtractor = echo.ExtractIPDirect()
	e.Server.ReadTimeout = readTimeout
	e.Server.IdleTimeout = idleTimeout
	e.Server.MaxHeaderBytes = maxHeaderBytes
	e.Server.ErrorLog = slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn)
	e.Use(middleware.RecoverWithConfig(middleware.RecoverConfig{
		DisableStackAll: true,
		LogErrorFunc: func(_ echo.Context, err error, stack []byte) error {
			return fmt.Errorf("panic: %s\n%s", err.Error(), stack)
		},
	}), httpx.LimitBodies(maxBodiesInFlight))

	probes := []string{http.MethodGet, http.MethodHead}
	e.Match(probes, "/healthz", func(c echo.Context) error { return c.JSON(http.StatusOK, health{"ok"}) })
	e.Match(probes, "/readyz", func(c echo.Context) error {
		ctx, cancel := context.WithTimeout(c.Request().Context(), readyTimeout)
		defer cancel()
		if err := ready(ctx); err != nil {
			// Anyone may ask, and the cause can name inner hosts.
			slog.Info("not ready", "cause", err)
			return httpx.Unavailable("Earshot is not ready. Its log has the cause.")
		}
		return c.JSON(http.StatusOK, health{"ready"})
	})
	return e
}

// Serve answers on the listener until the context ends, then gives requests under way a few seconds to finish.
func Serve(ctx context.Context, e *echo.Echo, listener net.Listener) error {
	failed := make(chan error, 1)
	go func() { failed <- e.Server.Serve(writeTimeoutListener{listener}) }()
	select {
	case err := <-failed:
		return fmt.Errorf("serve HTTP: %w", err)
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	err := e.Server.Shutdown(grace)
	if errors.Is(err, context.DeadlineExceeded) {
		// What is left is streams, which never end by themselves.
		err = e.Server.Close()
	}
	if err != nil {
		return fmt.Errorf("stop serving HTTP: %w", err)
	}
	return nil
}

// writeTimeoutListener drops clients that stop reading.
type writeTimeoutListener struct{ net.Listener }

func (l writeTimeoutListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		return writeTimeoutConn{tcp}, nil
	}
	return conn, err
}

type writeTimeoutConn struct{ *net.TCPConn }

func (c writeTimeoutConn) Write(p []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return 0, err
	}
	return c.TCPConn.Write(p)
}
