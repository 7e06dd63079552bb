package apitools

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"earshot/internal/domain"
)

// maxSpelledOut bounds a value that is written as pairs, by its size if every leaf repeated its whole key.
const maxSpelledOut = 16 << 20

// arguments are a call's values by argument name. Numbers stay as they were written.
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
	take := func(argument, alias string, required, structured bool) {
		known = append(known, argument)
		value, ok := given[argument]
		if !ok {
			value = given[alias]
			delete(given, alias)
		}
		delete(given, argument)
		if value != nil {
			args[argument] = unwrap(value, structured)
		} else if required {
			faults = append(faults, argument+" is required")
		}
	}
	for _, p := range t.parameters {
		take(p.argument, t.aliasOf(p), p.required, p.structured)
	}
	if t.body != nil {
		t.body.gather(given)
		take(bodyArgument, bodyArgument, t.body.required, t.body.structured)
	}
	if len(given) > 0 {
		unknown := domain.Shorten(strings.Join(slices.Sorted(maps.Keys(given)), ", "), 200)
		faults = append(faults, fmt.Sprintf("the tool takes no argument named %s (it takes [%s])", unknown, strings.Join(known, ", ")))
	}
	for name, value := range args {
		if (name != bodyArgument || t.body == nil || t.body.kind != bodyJSON) && spelledOut(value, len(name)) > maxSpelledOut {
			faults = append(faults, name+" is too large for a URL or a form")
		}
	}
	if len(faults) > 0 {
		return nil, errors.New(strings.Join(faults, "; "))
	}
	return args, nil
}

// aliasOf lets an agent that has read the API's docs use a parameter's name on the wire, unless that is another argument.
func (t *Tool) aliasOf(p parameter) string {
	if p.name == p.argument || p.name == bodyArgument || slices.ContainsFunc(t.parameters, func(o parameter) bool { return o.argument == p.name }) {
		return p.argument
	}
	return p.name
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
	if structured && (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")) && decodeJSON([]byte(text), &inner) == nil {
		return inner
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
