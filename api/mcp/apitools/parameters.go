package apitools

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

var (
	placeholder = regexp.MustCompile(`\{[^{}]+\}`)
	// No argument sets these: OpenAPI says to ignore the first three, and the rest could steer the request elsewhere.
	reservedHeader = regexp.MustCompile(`(?i)^(accept|content-type|authorization|accept-encoding|host|cookie|connection|` +
		`content-length|transfer-encoding|te|upgrade|forwarded|proxy-.*|x-forwarded-.*|x-real-ip|x-(original|rewrite)-url|` +
		`x-(http-)?method(-override)?|x-earshot-.*)$`)
)

// parameter is a value that goes in the path, the query, a header or a cookie.
type parameter struct {
	// argument is its name in the tool, and name its name on the wire.
	argument, name, in string
	description        string
	// aliases are other names that a call may give it.
	aliases    []string
	required   bool
	schema     *openapi3.SchemaRef
	structured bool
	style
}

// parametersOf gathers an operation's parameters, its own in place of its path's.
func parametersOf(
	template string, item *openapi3.PathItem, spec *openapi3.Operation, own http.Header, hasBody bool,
) ([]parameter, error) {
	var all []parameter
	index := func(in, name string) int {
		return slices.IndexFunc(all, func(p parameter) bool { return p.in == in && p.name == name })
	}
	// Many descriptions forget to declare a placeholder.
	for _, match := range placeholder.FindAllString(template, -1) {
		if name := strings.Trim(match, "{}"); index(openapi3.ParameterInPath, name) < 0 {
			all = append(all, parameter{
				name: name, in: openapi3.ParameterInPath, required: true,
				schema: openapi3.NewStringSchema().NewRef(), style: style{kind: openapi3.SerializationSimple},
			})
		}
	}
	for _, ref := range slices.Concat(item.Parameters, spec.Parameters) {
		if ref == nil || ref.Value == nil {
			continue
		}
		p, err := readParameter(ref.Value)
		if err != nil {
			return nil, err
		}
		switch i := index(p.in, p.name); {
		case i >= 0:
			all[i] = p
		case p.in == openapi3.ParameterInPath:
		case p.in == openapi3.ParameterInHeader && (reservedHeader.MatchString(p.name) || own.Get(p.name) != ""):
		default:
			all = append(all, p)
		}
	}
	nameArguments(all, hasBody)
	return all, nil
}

func readParameter(spec *openapi3.Parameter) (parameter, error) {
	method, err := spec.SerializationMethod()
	if err != nil || !slices.Contains(stylesIn[spec.In], method.Style) {
		return parameter{}, fmt.Errorf("parameter %q has a location (%q) or style (%q) that the gateway cannot write",
			spec.Name, spec.In, spec.Style)
	}
	p := parameter{
		name: spec.Name, in: spec.In, description: spec.Description, schema: spec.Schema,
		required: spec.Required || spec.In == openapi3.ParameterInPath,
		style:    style{kind: method.Style, explode: method.Explode},
	}
	for _, mediaType := range slices.Sorted(maps.Keys(spec.Content)) {
		if media := spec.Content[mediaType]; media != nil {
			p.schema, p.asJSON = media.Schema, isJSON(mediaType)
		}
	}
	p.structured = wantsStructure(p.schema)
	return p, nil
}

// credential is a header in which a caller sends its own key, and where the API expects that key.
type credential struct{ header, in string }

func (p parameter) carries(c credential) bool {
	return p.in == c.in && strings.EqualFold(p.name, c.header)
}

// credentialsOf reads the security schemes. A key that the API takes in the query or a cookie still comes from the
// caller in a header of that name, since an MCP client can be given headers and nothing else.
func credentialsOf(doc *openapi3.T, extra []string) []credential {
	all := []credential{{"Authorization", openapi3.ParameterInHeader}}
	for _, name := range extra {
		all = append(all, credential{name, openapi3.ParameterInHeader})
	}
	if doc.Components == nil {
		return all
	}
	for _, name := range slices.Sorted(maps.Keys(doc.Components.SecuritySchemes)) {
		if ref := doc.Components.SecuritySchemes[name]; ref != nil && ref.Value != nil && ref.Value.Type == "apiKey" {
			if c := (credential{ref.Value.Name, ref.Value.In}); !slices.Contains(all, c) {
				all = append(all, c)
			}
		}
	}
	return all
}

// CredentialHeaders lists the headers in which callers of the API send their own credentials.
func CredentialHeaders(doc *openapi3.T, extra []string) []string {
	var names []string
	for _, c := range credentialsOf(doc, extra) {
		names = append(names, c.header)
	}
	return names
}
