package openapi

import (
	"cmp"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

var methods = strings.Fields("get put post delete options head patch trace connect query")

// withOwners adds the extensions that Operations reads.
func withOwners(keys ...string) []string { return append(keys, "x-owner", "x-source") }

// document fails only where it cannot tell which operations there are, or where they are sent.
func (r *reader) document(top members) (*openapi3.T, error) {
	doc := &openapi3.T{}
	if err := r.decode(top, doc, withOwners("host", "basePath", "schemes", "consumes", "produces")...); err != nil {
		return nil, err
	}
	doc.OpenAPI = cmp.Or(top["openapi"].text(), "3.0.3")
	doc.Info, doc.Paths = &openapi3.Info{}, openapi3.NewPaths()
	// No request depends on the info or the tags, so what can be read of them will do.
	info, _ := r.members(top["info"], "")
	_ = r.decode(info, doc.Info, withOwners("title", "version")...)
	doc.Tags, _ = decodeList[openapi3.Tag](r, top["tags"], withOwners("name")...)

	var serversErr, schemesErr error
	doc.Servers, serversErr = r.servers(top["servers"])
	doc.Components, schemesErr = r.securitySchemes(top)
	paths, err := r.members(top["paths"], "")
	for _, path := range paths.names() {
		doc.Paths.Set(path, r.pathItem(paths[path]))
	}
	return doc, cmp.Or(err, serversErr, schemesErr)
}

// decodeList reads a list of objects that hold no further ones.
func decodeList[T any](r *reader, at place, keys ...string) ([]*T, error) {
	items, fault := r.list(at)
	var all []*T
	for _, item := range items {
		m, err := r.members(item, "")
		one := new(T)
		fault = cmp.Or(fault, err, r.decode(m, one, keys...))
		all = append(all, one)
	}
	return all, fault
}

func (r *reader) servers(at place) (openapi3.Servers, error) {
	return decodeList[openapi3.Server](r, at, "url", "variables")
}

func (r *reader) securitySchemes(top members) (*openapi3.Components, error) {
	components, componentsErr := r.members(top["components"], "")
	named, namedErr := r.members(cmp.Or(components["securitySchemes"], top["securityDefinitions"]), "")
	schemes := openapi3.SecuritySchemes{}
	for name, at := range named {
		m, err := r.members(at, "securitySchemes")
		scheme := &openapi3.SecurityScheme{}
		err = cmp.Or(err, r.decode(m, scheme, "type", "name", "in"))
		r.setAside(&scheme.Extensions, err)
		schemes[name] = &openapi3.SecuritySchemeRef{Value: scheme}
	}
	return &openapi3.Components{SecuritySchemes: schemes}, cmp.Or(componentsErr, namedErr)
}

func (r *reader) pathItem(at place) *openapi3.PathItem {
	m, err := r.members(at, "pathItems")
	item := &openapi3.PathItem{}
	err = cmp.Or(err, r.decode(m, item, withOwners("summary", "description")...))
	var serversErr, parametersErr error
	item.Servers, serversErr = r.servers(m["servers"])
	item.Parameters, parametersErr = r.parameters(m["parameters"])
	operations, othersErr := r.members(m["additionalOperations"], "")
	for _, method := range methods {
		if operation := cmp.Or(m[method], m[strings.ToUpper(method)]); operation.node != nil {
			operations[method] = operation
		}
	}
	for _, method := range operations.keys() {
		item.SetOperation(strings.ToUpper(method), r.operation(operations[method]))
	}
	r.setAside(&item.Extensions, cmp.Or(err, serversErr, parametersErr, othersErr))
	return item
}

func (r *reader) operation(at place) *openapi3.Operation {
	m, err := r.members(at, "")
	op := &openapi3.Operation{}
	keys := withOwners("operationId", "summary", "description", "tags", "deprecated", "consumes", "produces")
	err = cmp.Or(err, r.decode(m, op, keys...))
	servers, serversErr := r.servers(m["servers"])
	parameters, parametersErr := r.parameters(m["parameters"])
	op.Servers, op.Parameters, op.Responses = &servers, parameters, r.responses(m["responses"])
	if !m["requestBody"].blank() {
		op.RequestBody = &openapi3.RequestBodyRef{Value: r.requestBody(m["requestBody"])}
	}
	r.setAside(&op.Extensions, cmp.Or(err, serversErr, parametersErr))
	return op
}

func (r *reader) parameters(at place) (openapi3.Parameters, error) {
	items, err := r.list(at)
	var all openapi3.Parameters
	for _, item := range items {
		if !item.blank() {
			all = append(all, &openapi3.ParameterRef{Value: r.parameter(item)})
		}
	}
	return all, err
}

func (r *reader) parameter(at place) *openapi3.Parameter {
	m, err := r.members(at, "parameters")
	p := &openapi3.Parameter{}
	err = cmp.Or(err, r.decode(m, p, "name", "in", "description", "required", "style", "explode", "collectionFormat"))
	p.Schema = r.schema(m["schema"])
	if p.Schema == nil && m["type"].node != nil {
		// Swagger has a parameter's type among its own members.
		p.Schema = r.fillSchema(r.newSchema(), m).NewRef()
	}
	content, contentErr := r.content(m["content"])
	p.Content = content
	r.setAside(&p.Extensions, cmp.Or(err, contentErr))
	return p
}

func (r *reader) requestBody(at place) *openapi3.RequestBody {
	m, err := r.members(at, "requestBodies")
	body := &openapi3.RequestBody{}
	err = cmp.Or(err, r.decode(m, body, "description", "required"))
	content, contentErr := r.content(m["content"])
	body.Content = content
	err = cmp.Or(err, contentErr)
	describesOne := body.Required || cmp.Or(m["schema"], m["type"], m["properties"]).node != nil
	if len(content) == 0 && describesOne {
		err = cmp.Or(err, at.malformed("a body with content, under a media type"))
	}
	r.setAside(&body.Extensions, err)
	return body
}

func (r *reader) responses(at place) *openapi3.Responses {
	byStatus, err := r.members(at, "")
	responses := openapi3.NewResponsesWithCapacity(len(byStatus))
	for _, status := range byStatus.names() {
		responses.Set(status, &openapi3.ResponseRef{Value: r.response(byStatus[status])})
	}
	r.setAside(&responses.Extensions, err)
	return responses
}

func (r *reader) response(at place) *openapi3.Response {
	m, err := r.members(at, "responses")
	content, contentErr := r.content(m["content"])
	response := &openapi3.Response{Content: content}
	if schema := r.schema(m["schema"]); schema != nil && r.swagger {
		response.Content = openapi3.NewContentWithJSONSchemaRef(schema)
	}
	r.setAside(&response.Extensions, cmp.Or(err, contentErr))
	return response
}

func (r *reader) content(at place) (openapi3.Content, error) {
	byType, fault := r.members(at, "")
	content := openapi3.Content{}
	for _, mediaType := range byType.keys() {
		m, err := r.members(byType[mediaType], "")
		media := &openapi3.MediaType{}
		fault = cmp.Or(fault, err, r.decode(m, media, "encoding"))
		media.Schema = r.schema(m["schema"])
		content[mediaType] = media
	}
	return content, fault
}
