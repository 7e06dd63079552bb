package apitools

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"earshot/internal/domain"
)

// maxSpelledOut bounds a value that is written as pairs, by its size if every leaf repeated its whole key.
const maxSpelledOut = 16 << 20

// arguments are a call's values by argument name. Numbers stay as they were written, but for plainIntegers.
type arguments map[string]any

func decodeJSON(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(into); err != nil {
		return err
	}
	if len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		return errors.New("more follows the value")
	}
	return nil
}

// readArguments checks which arguments are there. Their values are the API's to judge: descriptions are often
// stricter than the servers that they describe.
func (t *Tool) readArguments(raw json.RawMessage) (arguments, error) {
	var given map[string]any
	if len(raw) > 0 && decodeJSON(raw, &given) != nil {
		return nil, errors.New("the arguments must be an object")
	}
	args := arguments{}
	var faults, known []string
	take := func(argument string, aliases []string, required, structured bool) {
		known = append(known, argument)
		value, ok := given[argument]
		for _, alias := range aliases {
			if !ok {
				value, ok = given[alias]
				delete(given, alias)
			}
		}
		delete(given, argument)
		if value != nil {
			args[argument] = unwrap(value, structured)
		} else if required {
			faults = append(faults, argument+" is required")
		}
	}
	for _, p := range t.parameters {
		take(p.argument, p.aliases, p.required, p.structured)
		if value, ok := args[p.argument]; ok {
			args[p.argument] = plainIntegers(value, p.schema)
		}
	}
	if t.body != nil {
		t.body.gather(given)
		take(bodyArgument, nil, t.body.required, t.body.structured)
	}
	if len(given) > 0 {
		unknown := domain.Shorten(strings.Join(slices.Sorted(maps.Keys(given)), ", "), 200)
		takes := strings.Join(known, ", ")
		faults = append(faults, fmt.Sprintf("the tool takes no argument named %s (it takes [%s])", unknown, takes))
	}
	for name, value := range args {
		isJSONBody := name == bodyArgument && t.body != nil && t.body.kind == bodyJSON
		if !isJSONBody && spelledOut(value, len(name)) > maxSpelledOut {
			faults = append(faults, name+" is too large for a URL or a form")
		}
	}
	if len(faults) > 0 {
		return nil, errors.New(strings.Join(faults, "; "))
	}
	return args, nil
}

// gather moves the body's members into it when an agent has sent them beside the other arguments.
func (b *requestBody) gather(given map[string]any) {
	if _, isObject := given[bodyArgument].(map[string]any); isObject {
		return
	}
	// A body may itself have a member named "body".
	if value := given[bodyArgument]; value != nil && (b.properties[bodyArgument] == nil || len(given) == 1) {
		return
	}
	members := map[string]any{}
	for name, value := range given {
		if b.properties[name] != nil && (name != bodyArgument || value != nil) {
			members[name] = value
			delete(given, name)
		}
	}
	if len(members) > 0 {
		given[bodyArgument] = members
	}
}

// unwrap undoes a habit of models: sending an object or an array as a string of JSON.
func unwrap(value any, structured bool) any {
	text, _ := value.(string)
	text = strings.TrimSpace(text)
	var inner any
	looksStructured := strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
	if structured && looksStructured && decodeJSON([]byte(text), &inner) == nil {
		return inner
	}
	return value
}

// notPlain matches a number with a fraction or an exponent. Its bounds keep the whole number short.
var notPlain = regexp.MustCompile(`^-?\d{1,40}(\.\d{1,40}([eE][+-]?\d{1,2})?|[eE][+-]?\d{1,2})$`)

// plainIntegers writes 21000000.0 and 2.1e7 as 21000000 wherever the schema takes no fractions. JSON Schema counts
// them as integers, and clients that hold every number as a float send them, but few servers parse them.
func plainIntegers(value any, ref *openapi3.SchemaRef) any {
	return plainIntegersIn(value, alternatives(ref))
}

func plainIntegersIn(value any, schemas []*openapi3.Schema) any {
	if len(schemas) == 0 {
		return value
	}
	inner := func(of func(*openapi3.Schema) *openapi3.SchemaRef) []*openapi3.Schema {
		var refs []*openapi3.SchemaRef
		for _, s := range schemas {
			refs = append(refs, of(s))
		}
		return alternatives(refs...)
	}
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			value[name] = plainIntegersIn(member, inner(func(s *openapi3.Schema) *openapi3.SchemaRef {
				return cmp.Or(s.Properties[name], s.AdditionalProperties.Schema)
			}))
		}
	case []any:
		items := inner(func(s *openapi3.Schema) *openapi3.SchemaRef { return s.Items })
		for i, item := range value {
			value[i] = plainIntegersIn(item, items)
		}
	case json.Number:
		onlyIntegers := hasType(schemas, openapi3.TypeInteger) && !hasType(schemas, openapi3.TypeNumber)
		if onlyIntegers && notPlain.MatchString(value.String()) {
			if exact, ok := new(big.Rat).SetString(value.String()); ok && exact.IsInt() {
				return json.Number(exact.Num().String())
			}
		}
	}
	return value
}

func spelledOut(value any, key int) int {
	size := key
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			size += spelledOut(member, key+len(name)+2)
		}
	case []any:
		for _, item := range value {
			size += spelledOut(item, key+2)
		}
	}
	return size
}
