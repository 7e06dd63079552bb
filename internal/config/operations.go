package config

import (
	"github.com/getkin/kin-openapi/openapi3"

	"earshot/internal/apispec/openapi"
	"earshot/internal/apispec/surface"
)

// catalog is what a workspace's OpenAPI files say of its surfaces.
type catalog struct {
	templates  *surface.Templates
	operations map[surface.Operation]openapi.Operation
}

// newCatalog lets the first description win where two have the same operation. Any of them may be nil.
func newCatalog(docs []*openapi3.T) catalog {
	c := catalog{operations: map[surface.Operation]openapi.Operation{}}
	var templates []surface.Template
	for _, doc := range docs {
		if doc == nil {
			continue
		}
		for _, op := range openapi.Operations(doc) {
			key := surface.Operation{Method: op.Method, Path: op.Path}
			if _, seen := c.operations[key]; seen {
				continue
			}
			c.operations[key] = op
			// A surface with no method still has its path's owner.
			if _, seen := c.operations[surface.Operation{Path: op.Path}]; !seen {
				c.operations[surface.Operation{Path: op.Path}] = op
			}
			templates = append(templates, surface.Template{Method: op.Method, Path: op.Path, Name: op.ID})
		}
	}
	if len(templates) > 0 {
		c.templates = surface.NewTemplates(templates)
	}
	return c
}

// Templates returns the operations of the workspace's OpenAPI file and of its deployments' files.
// It is nil, which is safe to use, for a nil workspace or one with no such file.
func (w *Workspace) Templates() *surface.Templates {
	if w == nil {
		return nil
	}
	return w.catalog.templates
}

// Described returns what those files say of an operation that Templates resolved, or the zero value.
func (w *Workspace) Described(op surface.Operation) openapi.Operation {
	return w.catalog.operations[surface.Operation{Method: op.Method, Path: op.Path}]
}
