// Package openapi reads an API's OpenAPI or Swagger description from disk.
//
// It follows references itself. The library's loader follows them only where the standard allows one, which real
// descriptions do not keep to, and it gives up on the whole description at the first broken part.
package openapi

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

// Load reads a description in JSON or YAML, as far as it says what requests and replies are like and who owns them.
// References may name other local files, but never a URL. Swagger 2.0 comes back as OpenAPI 3.
// A broken reference or a malformed part is set aside: see RequestFault, ReplyFault and LostParts.
// Every file that it is made of is read through readFile.
func Load(path string, readFile func(string) ([]byte, error)) (*openapi3.T, error) {
	r := newReader(readFile)
	root := r.open(filepath.Clean(path))
	if root.err != nil {
		return nil, fmt.Errorf("load %s: %w", path, root.err)
	}
	top, _ := r.members(place{root, root.node}, "") // What is no mapping has no version either.
	version := top["openapi"].text()
	r.swagger = version == "" && strings.HasPrefix(top["swagger"].text(), "2")
	if !r.swagger && !strings.HasPrefix(version, "3") {
		const hint = `it has no line such as "openapi: 3.1.0"`
		return nil, fmt.Errorf("%s is not an OpenAPI 3 description, nor Swagger 2.0: %s", path, hint)
	}
	r.keepsSiblings = !r.swagger && version != "3" && !strings.HasPrefix(version, "3.0")
	doc, err := r.document(top)
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", path, err)
	}
	r.finishSchemas()
	if r.swagger {
		r.convertSwagger(doc)
	}
	if r.lastFault != nil {
		r.setAside(&doc.Extensions, r.lastFault)
	}
	return doc, nil
}
