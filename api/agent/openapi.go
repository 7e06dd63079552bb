package agent

import (
	_ "embed"
	"fmt"
	"net/http"
	"sync"

	"github.com/goccy/go-yaml"
	"github.com/labstack/echo/v4"
)

// The description is written by hand. Tests hold its enums and limits, and real responses, against the code.
//
//go:embed openapi.yaml
var openAPISource []byte

var openAPIDocument = sync.OnceValues(func() ([]byte, error) { return yaml.YAMLToJSON(openAPISource) })

func serveOpenAPI(c echo.Context) error {
	document, err := openAPIDocument()
	if err != nil {
		return fmt.Errorf("convert the OpenAPI description: %w", err)
	}
	return c.JSONBlob(http.StatusOK, document)
}
