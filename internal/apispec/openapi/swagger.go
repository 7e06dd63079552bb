package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

const (
	mediaJSON      = "application/json"
	mediaForm      = "application/x-www-form-urlencoded"
	mediaMultipart = "multipart/form-data"
)

// convertSwagger moves what Swagger 2.0 says differently to where OpenAPI 3 has it. The library's converter would
// repeat a list's name where Swagger joins it with commas, and leaves a form with no media type unless one is named.
func (r *reader) convertSwagger(doc *openapi3.T) {
	doc.Servers = swaggerServers(doc.Extensions)
	for _, item := range doc.Paths.Map() {
		for _, op := range item.Operations() {
			scopes := []map[string]any{op.Extensions, doc.Extensions}
			r.setAside(&op.Extensions, convertRequest(item, op, nearest(scopes, "consumes")))
			convertReplies(op, nearest(scopes, "produces"))
		}
		item.Parameters = nil
	}
}

func swaggerServers(top map[string]any) openapi3.Servers {
	host, _ := top["host"].(string)
	address, _ := top["basePath"].(string)
	if host != "" {
		scheme := "https"
		if schemes := nearest([]map[string]any{top}, "schemes"); len(schemes) > 0 && !slices.Contains(schemes, scheme) {
			scheme = schemes[0]
		}
		address = scheme + "://" + host + address
	}
	if address == "" {
		return nil
	}
	return openapi3.Servers{{URL: address}}
}

// convertRequest gives the operation its path's parameters too, since those may belong in its body.
func convertRequest(item *openapi3.PathItem, op *openapi3.Operation, consumes []string) (fault error) {
	inherited := slices.DeleteFunc(slices.Clone(item.Parameters), func(shared *openapi3.ParameterRef) bool {
		return slices.ContainsFunc(op.Parameters, func(own *openapi3.ParameterRef) bool {
			return own.Value.In == shared.Value.In && (own.Value.Name == shared.Value.Name || own.Value.In == "body")
		})
	})
	all := slices.Concat(inherited, op.Parameters)
	op.Parameters = nil
	var bodies, fields []*openapi3.Parameter
	for _, ref := range all {
		p := ref.Value
		fault = cmp.Or(fault, faultIn(p.Extensions), convertListStyle(p))
		switch p.In {
		case "body":
			bodies = append(bodies, p)
		case "formData":
			fields = append(fields, p)
		default:
			op.Parameters = append(op.Parameters, ref)
		}
	}
	switch {
	case len(bodies) > 1 || len(bodies) == 1 && len(fields) > 0:
		return cmp.Or(fault, errors.New("it has more than one body"))
	case len(bodies) == 1:
		if len(consumes) == 0 {
			consumes = []string{mediaJSON}
		}
		op.RequestBody = &openapi3.RequestBodyRef{Value: &openapi3.RequestBody{
			Description: bodies[0].Description, Required: bodies[0].Required,
			Content: openapi3.NewContentWithSchemaRef(bodies[0].Schema, consumes),
		}}
	case len(fields) > 0:
		op.RequestBody = &openapi3.RequestBodyRef{Value: formOf(fields, consumes)}
	}
	return fault
}

func convertListStyle(p *openapi3.Parameter) error {
	if p.In == "body" || p.Schema == nil || !p.Schema.Value.Type.Includes(openapi3.TypeArray) {
		return nil
	}
	format, _ := p.Extensions["collectionFormat"].(string)
	style := map[string]string{
		"csv": openapi3.SerializationForm, "multi": openapi3.SerializationForm,
		"ssv": openapi3.SerializationSpaceDelimited, "pipes": openapi3.SerializationPipeDelimited,
	}[cmp.Or(format, "csv")]
	takesStyle := p.In == openapi3.ParameterInQuery || p.In == "formData"
	if style == "" || !takesStyle && style != openapi3.SerializationForm {
		return fmt.Errorf("parameter %q has a collectionFormat (%q) that the gateway cannot write", p.Name, format)
	}
	if takesStyle {
		p.Style, p.Explode = style, new(format == "multi")
	}
	return nil
}

func formOf(fields []*openapi3.Parameter, consumes []string) *openapi3.RequestBody {
	form := openapi3.NewObjectSchema()
	media := &openapi3.MediaType{Schema: form.NewRef(), Encoding: map[string]*openapi3.Encoding{}}
	mediaType := mediaForm
	names := func(wanted string) bool {
		return slices.ContainsFunc(consumes, func(offered string) bool { return strings.HasPrefix(offered, wanted) })
	}
	if names(mediaMultipart) && !names(mediaForm) {
		mediaType = mediaMultipart
	}
	for _, field := range fields {
		schema := cmp.Or(field.Schema, openapi3.NewStringSchema().NewRef())
		form.Properties[field.Name] = schema
		media.Encoding[field.Name] = &openapi3.Encoding{Style: field.Style, Explode: field.Explode}
		if field.Required {
			form.Required = union(form.Required, []string{field.Name})
		}
		if schema.Value.Format == "binary" {
			mediaType = mediaMultipart
		}
	}
	return &openapi3.RequestBody{Required: len(form.Required) > 0, Content: openapi3.Content{mediaType: media}}
}

func convertReplies(op *openapi3.Operation, produces []string) {
	for _, reply := range op.Responses.Map() {
		switch media := reply.Value.Content[mediaJSON]; {
		case media == nil || media.Schema == nil:
		case media.Schema.Value.Format == "binary":
			reply.Value.Content = nil
		case len(produces) > 0:
			reply.Value.Content = openapi3.NewContentWithSchemaRef(media.Schema, produces)
		}
	}
}
