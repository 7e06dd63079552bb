package apitools

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"earshot/api/mcp/tool"
)

// maxBrackets is how deeply a deepObject is spelt out. Every leaf repeats its whole key, so depth multiplies size.
const maxBrackets = 8

var stylesIn = map[string][]string{
	openapi3.ParameterInPath:   {openapi3.SerializationSimple, openapi3.SerializationLabel, openapi3.SerializationMatrix},
	openapi3.ParameterInHeader: {openapi3.SerializationSimple},
	openapi3.ParameterInCookie: {openapi3.SerializationForm},
	openapi3.ParameterInQuery: {
		openapi3.SerializationForm, openapi3.SerializationSpaceDelimited,
		openapi3.SerializationPipeDelimited, openapi3.SerializationDeepObject,
	},
}

// style is OpenAPI's way of writing a value as text.
type style struct {
	kind            string
	explode, asJSON bool
}

// escape leaves only the unreserved characters, so a value means the same in a path, a query and a form.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func verbatim(text string) string { return text }

// text writes a scalar as it was sent, and anything else as JSON.
func text(value any) string {
	switch value.(type) {
	case nil:
		return ""
	case []any, map[string]any:
		return string(tool.JSON(value))
	default:
		return fmt.Sprint(value)
	}
}

// parts flattens a value: an array to its items, and an object to its names and values, paired if exploded.
func (s style) parts(value any, quote func(string) string) (parts []string, paired bool) {
	if s.asJSON {
		return []string{quote(string(tool.JSON(value)))}, false
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			parts = append(parts, quote(text(item)))
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if s.explode {
				parts = append(parts, quote(name)+"="+quote(text(value[name])))
			} else {
				parts = append(parts, quote(name), quote(text(value[name])))
			}
		}
		paired = s.explode
	default:
		parts = []string{quote(text(value))}
	}
	return parts, paired
}

// inline writes a value for a path or a header.
func (s style) inline(name string, value any, quote func(string) string) string {
	parts, _ := s.parts(value, quote)
	switch {
	case s.kind == openapi3.SerializationMatrix:
		return ";" + strings.Join(s.pairs(name, value), ";")
	case s.kind == openapi3.SerializationLabel && s.explode:
		return "." + strings.Join(parts, ".")
	case s.kind == openapi3.SerializationLabel:
		return "." + strings.Join(parts, ",")
	default:
		return strings.Join(parts, ",")
	}
}

// pairs writes a value as escaped name=value pairs, for a query, a form or a cookie.
func (s style) pairs(name string, value any) []string {
	if s.kind == openapi3.SerializationDeepObject && !s.asJSON {
		return brackets(nil, name, value, maxBrackets)
	}
	parts, paired := s.parts(value, escape)
	if paired || len(parts) == 0 {
		return parts
	}
	if !s.explode {
		parts = []string{strings.Join(parts, cmp.Or(escape(separators[s.kind]), ","))}
	}
	for i := range parts {
		parts[i] = escape(name) + "=" + parts[i]
	}
	return parts
}

// separator stands between the items of a list that is not exploded.
func (s style) separator() string { return cmp.Or(separators[s.kind], ",") }

var separators = map[string]string{openapi3.SerializationSpaceDelimited: " ", openapi3.SerializationPipeDelimited: "|"}

// brackets goes on below the one level that OpenAPI defines, in the way that Rails, PHP and qs read.
func brackets(pairs []string, key string, value any, depth int) []string {
	object, isObject := value.(map[string]any)
	items, isArray := value.([]any)
	if depth == 0 || !isObject && !isArray {
		return append(pairs, escape(key)+"="+escape(text(value)))
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		pairs = brackets(pairs, key+"["+name+"]", object[name], depth-1)
	}
	for i, item := range items {
		pairs = brackets(pairs, key+"["+strconv.Itoa(i)+"]", item, depth-1)
	}
	return pairs
}
