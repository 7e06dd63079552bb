// Package temporalui serves Temporal's own web UI as a handler. The UI's own server would open a port with no
// sign-in, so this takes only its pages and its API. Whoever mounts the handler must check who is asking.
package temporalui

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"
	uiconfig "github.com/temporalio/ui-server/v2/server/config"
	"github.com/temporalio/ui-server/v2/server/route"
	"github.com/temporalio/ui-server/v2/ui"

	"earshot/api/httpx"
	"earshot/internal/config"
)

// maxRequestBytes is gRPC's limit on a message.
const maxRequestBytes = 4 << 20

// contentPolicy keeps the pages from reaching any other host. It takes the hash of their one inline script.
const contentPolicy = "default-src 'self'; script-src 'self' 'sha256-%s'; style-src 'self' 'unsafe-inline'; " +
	"img-src 'self' data:; font-src 'self' data:; manifest-src data:; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

var (
	ownPolicy    = regexp.MustCompile(`<meta http-equiv="content-security-policy"[^>]*>`)
	inlineScript = regexp.MustCompile(`(?s)<script>(.*?)</script>`)
)

// UI connects when it is first used, and again if Temporal has moved.
type UI struct {
	// Path is where the server mounts it, with no trailing slash.
	Path string
	// Settings says how to reach Temporal now. An embedded one may run in another process.
	Settings func() (config.TemporalEnv, error)

	mu      sync.Mutex
	reaches config.TemporalEnv
	handler http.Handler
}

// Serve answers a request under Path.
func (u *UI) Serve(w http.ResponseWriter, r *http.Request) error {
	env, err := u.Settings()
	if err != nil {
		return err
	}
	handler, err := u.handlerFor(env, httpx.BasePath(r)+u.Path)
	if err != nil {
		return fmt.Errorf("set up Temporal's UI: %w", err)
	}
	// The UI passes headers on to Temporal, which must not get the session's cookie.
	r = r.Clone(r.Context())
	r.Header = http.Header{
		echo.HeaderContentType:             r.Header.Values(echo.HeaderContentType),
		"Grpc-Metadata-Temporal-Namespace": {env.Namespace},
	}
	for name, value := range env.Headers {
		r.Header.Set("Grpc-Metadata-"+name, string(value))
	}
	if env.APIKey != "" {
		r.Header.Set(echo.HeaderAuthorization, "Bearer "+string(env.APIKey))
	}
	http.StripPrefix(u.Path, http.MaxBytesHandler(handler, maxRequestBytes)).ServeHTTP(w, r)
	return nil
}

func (u *UI) handlerFor(env config.TemporalEnv, publicPath string) (http.Handler, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.handler != nil && reflect.DeepEqual(u.reaches, env) {
		return u.handler, nil
	}
	settings, err := uiconfig.NewConfigProviderWithRefresh(&uiconfig.Config{
		TemporalGRPCAddress: env.Address, TLS: tlsOf(env), DefaultNamespace: env.Namespace,
		DisableNewsFetch: true, BatchActionsDisabled: true,
	})
	if err != nil {
		return nil, err
	}
	e := echo.New()
	// It logs only answers that it could not write, because the browser had gone.
	e.Logger.SetOutput(io.Discard)
	if err := route.SetAPIRoutes(e, settings, nil); err != nil {
		return nil, err
	}
	route.SetRenderRoute(e, "/")
	if err := addPages(e, publicPath); err != nil {
		return nil, err
	}
	u.handler, u.reaches = e, env
	return e, nil
}

func tlsOf(env config.TemporalEnv) uiconfig.TLS {
	if !env.UsesTLS() {
		return uiconfig.TLS{}
	}
	host, _, _ := net.SplitHostPort(env.Address) // Loading the settings has checked it.
	encode := func(pem string) string { return base64.StdEncoding.EncodeToString([]byte(pem)) }
	return uiconfig.TLS{
		ServerName: cmp.Or(env.TLSServerName, host), EnableHostVerification: !env.TLSSkipVerify,
		CaData: encode(env.TLSCA), CertData: encode(env.TLSCert), KeyData: encode(string(env.TLSKey)),
	}
}

// addPages stands in for the library's own, which drops the content security policy under a path.
func addPages(e *echo.Echo, publicPath string) error {
	assets, err := ui.Assets()
	if err != nil {
		return err
	}
	if assets, err = fs.Sub(assets, "local"); err != nil {
		return err
	}
	original, err := fs.ReadFile(assets, "index.html")
	if err != nil {
		return err
	}
	index := strings.NewReplacer(`base: ""`, `base: "`+publicPath+`"`, `"/_app/`, `"`+publicPath+`/_app/`).
		Replace(ownPolicy.ReplaceAllString(string(original), ""))
	hash := sha256.Sum256([]byte(inlineScript.FindStringSubmatch(index)[1]))
	policy := fmt.Sprintf(contentPolicy, base64.StdEncoding.EncodeToString(hash[:]))

	e.GET("/*", func(c echo.Context) error {
		name := strings.TrimPrefix(c.Request().URL.Path, "/")
		header := c.Response().Header()
		header.Set(echo.HeaderContentSecurityPolicy, policy)
		if file, err := fs.Stat(assets, name); err != nil || file.IsDir() || name == "index.html" {
			// The page itself finds what any other path means.
			return c.HTML(http.StatusOK, index)
		}
		if strings.HasPrefix(name, "_app/immutable/") {
			header.Set(echo.HeaderCacheControl, "private, max-age=31536000, immutable")
		}
		http.ServeFileFS(c.Response(), c.Request(), assets, name)
		return nil
	})
	return nil
}
