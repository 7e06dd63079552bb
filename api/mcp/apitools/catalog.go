// Package apitools serves each operation of an OpenAPI description as an MCP tool.
package apitools

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"earshot/internal/apispec/openapi"
	"earshot/internal/domain"
)

// maxDescription is under the 2,048 characters of a tool's description that Claude Code shows to its model.
const maxDescription = 2000

// Tool is one operation.
type Tool struct {
	Definition *sdk.Tool
	// FullName differs from the definition's name if that had to be shortened. It can be called too, and calls are
	// recorded under it, so that it stays the same whatever the deployment is named.
	FullName string
	// Method, Path and Tags are as the description has them.
	Method, Path string
	Tags         []string

	template    string
	parameters  []parameter
	body        *requestBody
	responses   *openapi3.Responses
	accept      string
	credentials []credential
}

// Catalog is what a description comes to.
type Catalog struct {
	Tools []*Tool
	// Notes tell an operator of each operation that cannot be served, had to be renamed, or has its replies unchecked.
	Notes []string
}

// Options narrow and shape a catalog.
type Options struct {
	// Selects says whether to serve an operation. Nil serves all.
	Selects func(fullName, listedName string, op openapi.Operation, tags []string) bool
	// Server is the name that clients know the deployment by, and put before each tool's.
	Server string
	// SchemaDepth is how many levels of nested objects a tool's schema spells out, or 0 for all.
	SchemaDepth int
	// OwnHeaders are set by the deployment, so no argument stands for them.
	OwnHeaders http.Header
	// ForwardHeaders are passed from the caller, beside those that the description's security schemes name.
	ForwardHeaders []string
}

// Build turns a description into tools. Names are given before any filter, so a filter changes none.
func Build(doc *openapi3.T, options Options) Catalog {
	catalog := Catalog{Notes: openapi.LostParts(doc)}
	operations := openapi.Operations(doc)
	names := nameTools(operations, options.Server)
	credentials := credentialsOf(doc, options.ForwardHeaders)
	for i, op := range operations {
		item := doc.Paths.Value(op.Path)
		spec := item.GetOperation(op.Method)
		name := names[i]
		if options.Selects != nil && !options.Selects(name.full, name.listed, op, spec.Tags) {
			continue
		}
		note := func(format string, args ...any) {
			catalog.Notes = append(catalog.Notes, op.Method+" "+op.Path+" "+fmt.Sprintf(format, args...))
		}
		t := &Tool{
			FullName: name.full, Method: op.Method, Path: op.Path, Tags: spec.Tags,
			responses: spec.Responses, credentials: credentials,
		}
		err := cmp.Or(openapi.RequestFault(doc, item, spec), checkServers(doc, item, spec))
		if err == nil {
			err = t.define(name.listed, item, spec, options)
		}
		if err != nil {
			note("(%s) is not served: %v", name.listed, err)
			continue
		}
		catalog.Tools = append(catalog.Tools, t)
		if err := openapi.ReplyFault(doc, spec); err != nil {
			t.responses = nil
			note("(%s) is served, but its replies are not checked: %v", name.listed, err)
		}
		if name.why != "" {
			note("is served as %s: %s", name.listed, name.why)
		}
	}
	return catalog
}

// checkServers refuses an operation that lives elsewhere than the rest, since calls go to one upstream only.
func checkServers(doc *openapi3.T, item *openapi3.PathItem, spec *openapi3.Operation) error {
	own := item.Servers
	if spec.Servers != nil && len(*spec.Servers) > 0 {
		own = *spec.Servers
	}
	shared := slices.ContainsFunc(own, func(a *openapi3.Server) bool {
		return slices.ContainsFunc(doc.Servers, func(b *openapi3.Server) bool {
			return a != nil && b != nil && withoutScheme(a.URL) == withoutScheme(b.URL)
		})
	})
	if len(own) > 0 && len(doc.Servers) > 0 && !shared {
		return errors.New("it names a server of its own")
	}
	return nil
}

// withoutScheme allows for descriptions converted from Swagger, which name one server as //host and https://host.
func withoutScheme(server string) string {
	return strings.TrimRight(strings.TrimPrefix(strings.TrimPrefix(server, "https:"), "http:"), "/")
}

func (t *Tool) define(name string, item *openapi3.PathItem, spec *openapi3.Operation, options Options) (err error) {
	// Some descriptions tell operations on one path apart by a fragment.
	t.template, _, _ = strings.Cut(t.Path, "#")
	switch {
	case t.Method == http.MethodTrace || t.Method == http.MethodConnect:
		return fmt.Errorf("the gateway does not send %s", t.Method)
	case !strings.HasPrefix(t.template, "/") || strings.Contains(t.template, "?") || hasDotSegment(t.template):
		return errors.New("its path must start with / and hold no query and no dot segment")
	}
	if t.body, err = bodyOf(spec); err != nil {
		return err
	}
	if t.parameters, err = parametersOf(t.template, item, spec, options.OwnHeaders, t.body != nil); err != nil {
		return err
	}
	// A description may declare its key as a parameter too. It comes from the client's headers, never from the model.
	t.parameters = slices.DeleteFunc(t.parameters, func(p parameter) bool {
		return slices.ContainsFunc(t.credentials, p.carries)
	})
	input, err := json.Marshal(t.inputSchema(options.SchemaDepth))
	if err != nil {
		return fmt.Errorf("its schema is not JSON: %w", err)
	}
	t.accept = acceptOf(spec.Responses)
	t.Definition = &sdk.Tool{
		Name: name, Title: spec.Summary, Description: t.describe(item, spec),
		InputSchema: json.RawMessage(input), Annotations: hintsOf(t.Method),
	}
	return nil
}

func (t *Tool) inputSchema(depth int) *schema {
	var roots []*openapi3.SchemaRef
	for _, p := range t.parameters {
		roots = append(roots, p.schema)
	}
	var body *openapi3.SchemaRef
	var aboutBody string
	if t.body != nil {
		body, aboutBody = t.body.argument()
	}
	converter := newConverter(append(roots, body), depth)
	input := &schema{Type: "object", Properties: map[string]*schema{}}
	add := func(name, description string, required bool, source *openapi3.SchemaRef) {
		property := converter.convert(source)
		property.Description = cmp.Or(domain.Shorten(description, maxDescription), property.Description)
		input.Properties[name] = property
		if required {
			input.Required = append(input.Required, name)
		}
	}
	for _, p := range t.parameters {
		add(p.argument, p.description, p.required, p.schema)
		if property := input.Properties[p.argument]; p.argument != p.name {
			// Parameters that differ only by a sign or a location often share one description.
			which := fmt.Sprintf("The %s parameter `%s`. ", p.in, p.name)
			property.Description = strings.TrimSpace(which + property.Description)
		}
	}
	if t.body != nil {
		add(bodyArgument, aboutBody, t.body.required, body)
	}
	input.Defs = converter.defs
	return input
}

func (t *Tool) describe(item *openapi3.PathItem, spec *openapi3.Operation) string {
	parts := []string{cmp.Or(spec.Summary, item.Summary), cmp.Or(spec.Description, item.Description)}
	if spec.Deprecated {
		parts = slices.Insert(parts, 0, "Deprecated.")
	}
	ending := "\n\n" + t.Method + " " + t.template
	prose := domain.Shorten(strings.TrimSpace(strings.Join(slices.Compact(parts), "\n\n")), maxDescription-len(ending))
	return strings.TrimSpace(prose + ending)
}

// hintsOf goes by what HTTP promises of a method. It promises nothing of POST, which may cancel as well as create.
func hintsOf(method string) *sdk.ToolAnnotations {
	readOnly := method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
	return &sdk.ToolAnnotations{
		ReadOnlyHint:    readOnly,
		DestructiveHint: new(!readOnly),
		IdempotentHint:  readOnly || method == http.MethodPut || method == http.MethodDelete,
	}
}
