package dashboard

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"
)

//go:embed assets
var assets embed.FS

// assetVersion changes with any asset, so that browsers may keep each for good.
var assetVersion = sync.OnceValue(func() string {
	sum := sha256.New()
	// Reading embedded files cannot fail, but for the folders, which have no content.
	_ = fs.WalkDir(assets, ".", func(path string, _ fs.DirEntry, _ error) error {
		content, _ := assets.ReadFile(path)
		_, err := sum.Write(content)
		return err
	})
	return hex.EncodeToString(sum.Sum(nil)[:6])
})

// asset puts the version in the path, where the scripts' relative imports inherit it.
func asset(name string) string { return "/assets/" + assetVersion() + "/" + name }

func serveAsset(c echo.Context) error {
	version, name, _ := strings.Cut(c.Param("*"), "/")
	if info, err := fs.Stat(assets, "assets/"+name); err != nil || info.IsDir() {
		return echo.ErrNotFound
	}
	header := c.Response().Header()
	header.Set(echo.HeaderXContentTypeOptions, "nosniff")
	// During an upgrade, a page from one process may ask another for its assets.
	if version == assetVersion() {
		header.Set(echo.HeaderCacheControl, "public, max-age=31536000, immutable")
	}
	http.ServeFileFS(c.Response(), c.Request(), assets, "assets/"+name)
	return nil
}
