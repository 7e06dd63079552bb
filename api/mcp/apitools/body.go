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
}

func baseType(mediaType string) string {
	base, _, _ := strings.Cut(mediaType, ";")
	return strings.ToLower(strings.TrimSpace(base))
}

func isJSON(mediaType string) bool {
	base := baseType(mediaType)
	return strings.HasSuffix(base, "/json") || strings.HasSuffix(base, "+json")
}

// bodyOf returns nil for an operation with no body.
func bodyOf(spec *openapi3.Operation) (*requestBody, error) {
	if spec.RequestBody == nil || spec.RequestBody.Value == nil || len(spec.RequestBody.Value.Content) == 0 {
		return nil, nil
	}
	declared := spec.RequestBody.Value
	mediaTypes := slices.Sorted(maps.Keys(declared.Content))
	best := &requestBody{kind: bodyUnwritable}
	for _, mediaType := range mediaTypes {
		body := readBody(mediaType, cmp.Or(declared.Content[mediaType], &openapi3.MediaType{}))
		if body.kind < best.kind || mediaType == "application/json" {
			best = body
		}
	}
	if best.kind == bodyUnwritable {
		return nil, fmt.Errorf("its body is a file or binary data (%s)", strings.Join(mediaTypes, ", "))
	}
	best.description, best.required = declared.Description, declared.Required
	return best, nil
}

func readBody(mediaType string, media *openapi3.MediaType) *requestBody {
	body := &requestBody{
		contentType: mediaType, schema: media.Schema, structured: wantsStructure(media.Schema),
		encoding: media.Encoding, properties: map[string]*openapi3.SchemaRef{},
	}
	for _, s := range alternatives(media.Schema) {
		maps.Copy(body.properties, s.Properties)
	}
	switch base := baseType(mediaType); {
	case isJSON(base) || base == "*/*" && !isFile(media.Schema):
		if strings.Contains(base, "*") {
			body.contentType = "application/json"
		}
	case base == "application/x-www-form-urlencoded":
		body.kind, body.structured = bodyForm, true
	case base == "multipart/form-data" && !slices.ContainsFunc(slices.Collect(maps.Values(body.properties)), isFile):
		body.kind, body.structured = bodyMultipart, true
	case strings.HasPrefix(base, "text/") || strings.HasSuffix(base, "xml") || strings.HasSuffix(base, "yaml"):
		body.kind, body.structured = bodyText, false
		body.contentType = strings.Replace(mediaType, "text/*", "text/plain", 1)
		body.schema = (&openapi3.Schema{Type: &openapi3.Types{openapi3.TypeString}, Description: "The body, as " + base + "."}).NewRef()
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
	switch b.kind {
	case bodyJSON:
		return jsonText(value), b.contentType, nil
	case bodyText:
		return text(value), b.contentType, nil
	}
	fields, ok := value.(map[string]any)
	if !ok {
		return "", "", errors.New(bodyArgument + " must be an object")
	}
	maps.DeleteFunc(fields, func(_ string, field any) bool { return field == nil })
	if b.kind == bodyMultipart {
		return writeMultipart(fields)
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

func writeMultipart(fields map[string]any) (body, contentType string, err error) {
	var out bytes.Buffer
	form := multipart.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		items, isArray := fields[name].([]any)
		if !isArray {
			items = []any{fields[name]}
		}
		for _, item := range items {
			err = errors.Join(err, form.WriteField(name, text(item)))
		}
	}
	err = errors.Join(err, form.Close())
	return out.String(), form.FormDataContentType(), err
}
