package openapi

import (
	"maps"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

// Operation is one method and path of a description, and who looks after it.
type Operation struct {
	Method, Path, ID string
	// Owners come from x-owner and Sources from x-source: the operation's own, else its path's, else its
	// first tag's that has one, else the whole description's.
	Owners, Sources []string
}

// Operations lists a description's operations, by path and then method.
func Operations(doc *openapi3.T) []Operation {
	var all []Operation
	paths := doc.Paths.Map()
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		item := paths[path]
		operations := item.Operations()
		for _, method := range slices.Sorted(maps.Keys(operations)) {
			scopes := scopesOf(doc, item, operations[method])
			all = append(all, Operation{
				Method: method, Path: path, ID: operations[method].OperationID,
				Owners: nearest(scopes, "x-owner"), Sources: nearest(scopes, "x-source"),
			})
		}
	}
	return all
}

// scopesOf returns the extensions that bear on an operation, nearest first.
func scopesOf(doc *openapi3.T, item *openapi3.PathItem, op *openapi3.Operation) []map[string]any {
	scopes := []map[string]any{op.Extensions, item.Extensions}
	for _, name := range op.Tags {
		for _, tag := range doc.Tags {
			if tag.Name == name {
				scopes = append(scopes, tag.Extensions)
			}
		}
	}
	return append(scopes, doc.Info.Extensions, doc.Extensions)
}

// nearest reads an extension that is a string or a list of strings. Other tools use the same names
// for other shapes, which are passed over.
func nearest(scopes []map[string]any, key string) []string {
	for _, scope := range scopes {
		items, isList := scope[key].([]any)
		if !isList {
			items = []any{scope[key]}
		}
		var values []string
		for _, item := range items {
			if text, ok := item.(string); ok && strings.TrimSpace(text) != "" {
				values = append(values, strings.TrimSpace(text))
			}
		}
		if len(values) > 0 {
			return values
		}
	}
	return nil
}
