package apitools

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"mime/multipart"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"earshot/api/mcp/tool"
)

const bodyArgument = "body"

// bodyKind is a way to write a body. Where an operation takes several, the least is used.
type bodyKind int

const (
	bodyJSON bodyKind = iota
	bodyForm
	bodyMultipart
	bodyText
	bodyUnwritable
)

type requestBody struct {
	kind        bodyKind
	contentType string
	description string
	required    bool
	schema      *openapi3.SchemaRef
	structured  bool
	// properties are the members that the schema names.
	properties map[string]*openapi3.SchemaRef
	encoding   map[string]*openapi3.Encoding
	// forLists is used in place of this form when the body is an array. It is nil for most operations.
	forLists *requestBody
}

// bodyOf returns nil for an operation with no body.
func bodyOf(spec *openapi3.Operation) (*requestBody, error) {
	if spec.RequestBody == nil || spec.RequestBody.Value == nil || len(spec.RequestBody.Value.Content) == 0 {
		return nil, nil
	}
	declared := spec.RequestBody.Value
	mediaTypes := slices.Sorted(maps.Keys(declared.Content))
	var forms []*requestBody
	for _, mediaType := range mediaTypes {
		forms = append(forms, readBody(mediaType, cmp.Or(declared.Content[mediaType], &openapi3.MediaType{})))
	}
	slices.SortStableFunc(forms, func(a, b *requestBody) int { return cmp.Or(int(a.kind-b.kind), a.rank()-b.rank()) })
	best := forms[0]
	if best.kind == bodyUnwritable {
		return nil, fmt.Errorf("its body is a file or binary data (%s)", strings.Join(mediaTypes, ", "))
	}
	best.description, best.required = declared.Description, declared.Required
	best.forLists = listForm(best, forms[1:])
	best.structured = best.structured || best.forLists != nil
	return best, nil
}

// rank orders the media types of one kind. JSON Patch comes last, since it takes nothing but a list of operations.
func (b *requestBody) rank() int {
	return map[string]int{mediaJSON: -2, mediaMergePatch: -1, mediaJSONPatch: 1}[baseType(b.contentType)]
}

// listForm returns the form for a body that is a list, if the best form takes none and another does.
func listForm(best *requestBody, others []*requestBody) *requestBody {
	if best.kind != bodyJSON || takesArray(best.schema) {
		return nil
	}
	for _, form := range others {
		switch {
		case form.kind != bodyJSON:
		case takesArray(form.schema):
			return form
		case baseType(form.contentType) != mediaJSONPatch:
		case valueOf(form.schema) == nil || slices.ContainsFunc(append(others, best), isMergePatch):
			// Kubernetes gives every kind of patch one schema, an object's. ASP.NET also lists JSON Patch for any
			// body at all, but never beside a merge patch.
			form.schema = jsonPatchSchema()
			return form
		}
	}
	return nil
}

func isMergePatch(form *requestBody) bool {
	return strings.HasSuffix(baseType(form.contentType), "merge-patch+json")
}

func jsonPatchSchema() *openapi3.SchemaRef {
	step := openapi3.NewObjectSchema().WithRequired([]string{"op", "path"}).WithProperties(map[string]*openapi3.Schema{
		"op":   openapi3.NewStringSchema().WithEnum("add", "remove", "replace", "move", "copy", "test"),
		"path": openapi3.NewStringSchema(), "from": openapi3.NewStringSchema(), "value": {},
	})
	return openapi3.NewArraySchema().WithItems(step).NewRef()
}

// argument returns the schema and the description of the body as a tool's argument.
func (b *requestBody) argument() (*openapi3.SchemaRef, string) {
	if b.forLists == nil {
		return b.schema, b.description
	}
	either := &openapi3.Schema{AnyOf: openapi3.SchemaRefs{b.schema, b.forLists.schema}}
	note := fmt.Sprintf("An array is sent as %s, and an object as %s.", b.forLists.contentType, b.contentType)
	return either.NewRef(), strings.TrimSpace(note + " " + b.description)
}

func readBody(mediaType string, media *openapi3.MediaType) *requestBody {
	body := &requestBody{
		// Whatever charset the description names, the body is written in this one.
		contentType: charsetParameter.ReplaceAllString(mediaType, "${1}utf-8"),
		schema:      media.Schema, structured: wantsStructure(media.Schema),
		encoding: media.Encoding, properties: map[string]*openapi3.SchemaRef{},
	}
	for _, s := range alternatives(media.Schema) {
		maps.Copy(body.properties, s.Properties)
	}
	switch base := baseType(mediaType); {
	case isJSON(base) || base == "*/*" && !isFile(media.Schema):
		if strings.Contains(base, "*") {
			body.contentType = mediaJSON
		}
	case base == "application/x-www-form-urlencoded":
		body.kind, body.structured = bodyForm, true
	case base == "multipart/form-data" && !slices.ContainsFunc(slices.Collect(maps.Values(body.properties)), isFile):
		body.kind, body.structured = bodyMultipart, true
	case isText(base):
		body.kind, body.structured = bodyText, false
		body.contentType = strings.Replace(body.contentType, "text/*", "text/plain", 1)
		body.schema = openapi3.NewStringSchema().NewRef()
		body.schema.Value.Description = "The body, as " + base + "."
		clear(body.properties)
	default:
		body.kind = bodyUnwritable
	}
	return body
}

func isFile(ref *openapi3.SchemaRef) bool {
	all := alternatives(ref)
	for _, s := range slices.Clone(all) {
		all = append(all, alternatives(s.Items)...)
	}
	return slices.ContainsFunc(all, func(s *openapi3.Schema) bool {
		return s.Format == "binary" || s.ContentMediaType != "" && s.ContentEncoding == "" && !isJSON(s.ContentMediaType)
	})
}

// write returns the body and its content type.
func (b *requestBody) write(value any) (body, contentType string, err error) {
	if _, isList := value.([]any); isList && b.forLists != nil {
		return b.forLists.write(value)
	}
	value = plainIntegers(value, b.schema)
	switch b.kind {
	case bodyJSON:
		return string(tool.JSON(value)), b.contentType, nil
	case bodyText:
		return text(value), b.contentType, nil
	}
	fields, ok := value.(map[string]any)
	if !ok {
		return "", "", errors.New(bodyArgument + " must be an object")
	}
	maps.DeleteFunc(fields, func(_ string, field any) bool { return field == nil })
	if b.kind == bodyMultipart {
		return b.writeMultipart(fields)
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		pairs = append(pairs, b.styleOf(name, fields[name]).pairs(name, fields[name])...)
	}
	return strings.Join(pairs, "&"), b.contentType, nil
}

// styleOf follows OpenAPI's defaults for a form: an array repeats its name, and an object is JSON.
func (b *requestBody) styleOf(name string, value any) style {
	encoding := cmp.Or(b.encoding[name], &openapi3.Encoding{})
	if encoding.Style == "" && encoding.Explode == nil {
		_, isObject := value.(map[string]any)
		return style{kind: openapi3.SerializationForm, explode: true, asJSON: isObject || isJSON(encoding.ContentType)}
	}
	s := style{kind: cmp.Or(encoding.Style, openapi3.SerializationForm)}
	if s.explode = s.kind == openapi3.SerializationForm; encoding.Explode != nil {
		s.explode = *encoding.Explode
	}
	return s
}

func (b *requestBody) writeMultipart(fields map[string]any) (body, contentType string, err error) {
	var out bytes.Buffer
	form := multipart.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		items, isArray := fields[name].([]any)
		if !isArray {
			items = []any{fields[name]}
		} else if s := b.styleOf(name, items); !s.explode {
			parts, _ := s.parts(items, verbatim)
			items = []any{strings.Join(parts, s.separator())}
		}
		for _, item := range items {
			err = errors.Join(err, form.WriteField(name, text(item)))
		}
	}
	err = errors.Join(err, form.Close())
	return out.String(), form.FormDataContentType(), err
}
