// Package openapi reads an API's OpenAPI description from disk.
package openapi

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

// Load reads an OpenAPI 3 description in JSON or YAML and resolves its references. They may name other
// local files, but never a URL. The description is not validated: most real ones break some rule.
// A broken reference or a malformed part is set aside: see RequestFault, ReplyFault and LostParts.
// Every file that it is made of is read through readFile.
func Load(path string, readFile func(string) ([]byte, error)) (*openapi3.T, error) {
	read := func(name string) ([]byte, error) {
		data, err := readFile(name)
		return bytes.TrimPrefix(data, []byte("\ufeff")), err
	}
	doc, err := parse(path, read)
	if err != nil {
		mended, again := parse(path, newSalvage(read).read)
		if again != nil {
			// Only the first error's line numbers are those of the file.
			return nil, fmt.Errorf("load %s: %w", path, err)
		}
		doc = mended
		if doc.Extensions == nil {
			doc.Extensions = map[string]any{}
		}
		doc.Extensions[faultKey] = err.Error()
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
	return doc, doc.WalkSchemas(allowNullForAnyValue)
}

// allowNullForAnyValue mends the validator's reading of a schema that names no type: it would refuse null alone.
func allowNullForAnyValue(_ string, ref *openapi3.SchemaRef) error {
	s := ref.Value
	shaped := len(s.Type.Slice()) + len(s.Properties) + len(s.Enum) + len(s.AllOf) + len(s.AnyOf) + len(s.OneOf)
	if shaped == 0 && s.Items == nil && s.Not == nil && s.Const == nil && s.Always == nil {
		s.Nullable = true
	}
	return nil
}

func parse(path string, readFile func(string) ([]byte, error)) (*openapi3.T, error) {
	loader := openapi3.NewLoader()
	loader.ReadFromURIFunc = func(_ *openapi3.Loader, location *url.URL) ([]byte, error) {
		name, err := fileAt(location)
		if err != nil {
			return nil, err
		}
		return readFile(name)
	}
	return loader.LoadFromFile(path)
}

func fileAt(location *url.URL) (string, error) {
	if location.Host != "" || location.Scheme != "" && location.Scheme != "file" {
		return "", errors.New("it names a URL, which is never fetched: save that file beside this one")
	}
	return filepath.Clean(filepath.FromSlash(location.Path)), nil
}
