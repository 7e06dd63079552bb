// Package openapi reads an API's OpenAPI description from disk.
package openapi

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

// Load reads an OpenAPI 3 description in JSON or YAML and resolves its references. They may name other
// local files, but never a URL. The description is not validated: most real ones break some rule.
func Load(path string) (*openapi3.T, error) { return LoadWith(path, os.ReadFile) }

// LoadWith is Load for a caller that needs to know which files the description is made of.
func LoadWith(path string, readFile func(string) ([]byte, error)) (*openapi3.T, error) {
	loader := openapi3.NewLoader()
	loader.ReadFromURIFunc = func(_ *openapi3.Loader, location *url.URL) ([]byte, error) {
		if location.Host != "" || location.Scheme != "" && location.Scheme != "file" {
			return nil, errors.New("a $ref names a URL, which is never fetched: save that file beside this one")
		}
		data, err := readFile(filepath.Clean(filepath.FromSlash(location.Path)))
		return bytes.TrimPrefix(data, []byte("\ufeff")), err
	}
	doc, err := loader.LoadFromFile(path)
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", path, err)
	}
	if _, swagger := doc.Extensions["swagger"]; swagger {
		return nil, fmt.Errorf("%s is Swagger 2.0: convert it to OpenAPI 3", path)
	}
	if !strings.HasPrefix(doc.OpenAPI, "3") {
		return nil, fmt.Errorf("%s is not an OpenAPI 3 description: it has no line such as \"openapi: 3.1.0\"", path)
	}
	if doc.Paths == nil {
		doc.Paths = openapi3.NewPaths()
	}
	return doc, nil
}
