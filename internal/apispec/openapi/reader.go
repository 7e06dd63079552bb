package openapi

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"go.yaml.in/yaml/v4"
)

const mergeKey = "<<"

// reader reads one description.
type reader struct {
	readFile func(string) ([]byte, error)
	files    map[string]*file
	// indexes holds the members of each mapping that a reference has passed through.
	indexes map[*yaml.Node]members
	// schemas holds each schema once, which closes cycles, and inOrder lists them as they were met.
	schemas map[*yaml.Node]*openapi3.Schema
	inOrder []*openapi3.Schema

	swagger bool
	// keepsSiblings is set from OpenAPI 3.1 on. Before that, what stands beside a schema's $ref is ignored.
	keepsSiblings bool
	lastFault     error
}

func newReader(readFile func(string) ([]byte, error)) *reader {
	return &reader{
		readFile: readFile, files: map[string]*file{},
		indexes: map[*yaml.Node]members{}, schemas: map[*yaml.Node]*openapi3.Schema{},
	}
}

// place is a node and the file that its references start from. The zero value is a member that is absent.
type place struct {
	file *file
	node *yaml.Node
}

// members are a mapping's values by key.
type members map[string]place

func (at place) is(kind yaml.Kind) bool { return at.node != nil && at.node.Kind == kind }

// blank allows for a member that is named and left empty, and for generators that write {} as [].
func (at place) blank() bool {
	if at.is(yaml.ScalarNode) {
		return at.node.ShortTag() == "!!null"
	}
	return at.node == nil || len(at.node.Content) == 0
}

func (at place) text() string {
	if !at.is(yaml.ScalarNode) {
		return ""
	}
	return at.node.Value
}

func (at place) child(i int) place {
	node := at.node.Content[i]
	return place{at.file, cmp.Or(node.Alias, node)}
}

func (at place) items() []place {
	var items []place
	for i := 0; at.is(yaml.SequenceNode) && i < len(at.node.Content); i++ {
		items = append(items, at.child(i))
	}
	return items
}

// ownMembers includes those merged in with "<<", but follows no reference.
func (at place) ownMembers() members {
	own := members{}
	for i := 0; at.is(yaml.MappingNode) && i+1 < len(at.node.Content); i += 2 {
		own[at.child(i).text()] = at.child(i + 1)
	}
	if merged, ok := own[mergeKey]; ok {
		delete(own, mergeKey)
		for _, source := range append(merged.items(), merged) {
			own.fillFrom(source.ownMembers())
		}
	}
	return own
}

func (m members) fillFrom(others members) {
	for key, value := range others {
		if _, ok := m[key]; !ok {
			m[key] = value
		}
	}
}

func (m members) keys() []string { return slices.Sorted(maps.Keys(m)) }

// names leaves out the extensions, for a mapping that may have them beside its entries.
func (m members) names() []string {
	return slices.DeleteFunc(m.keys(), func(key string) bool { return strings.HasPrefix(key, "x-") })
}

func (at place) malformed(wanted string) error {
	return fmt.Errorf("%s is malformed: line %d must hold %s", filepath.Base(at.file.name), at.node.Line, wanted)
}

// members reads a mapping. If it is a reference, they are its own members and then those of what it names.
func (r *reader) members(at place, section string) (members, error) {
	if !at.blank() && !at.is(yaml.MappingNode) {
		return members{}, at.malformed("a mapping")
	}
	own := at.ownMembers()
	ref, ok := at.reference()
	if !ok {
		return own, nil
	}
	delete(own, refKey)
	target, err := r.follow(ref, section)
	if err != nil {
		return own, err
	}
	named, err := r.members(target, section)
	own.fillFrom(named)
	return own, err
}

// list reads a list, or a reference to one.
func (r *reader) list(at place) ([]place, error) {
	at, err := r.resolve(at)
	if err == nil && !at.blank() && !at.is(yaml.SequenceNode) {
		err = at.malformed("a list")
	}
	return at.items(), err
}

// decode has the library decode the members that hold no further object of the description. It keeps the sound
// ones of a malformed object, so that an operation keeps its name, tags and owner.
func (r *reader) decode(m members, into any, keys ...string) (fault error) {
	all := &yaml.Node{Kind: yaml.MappingNode}
	for _, key := range keys {
		if m[key].node == nil {
			continue
		}
		value, err := r.plainValue(key, m[key])
		fault = cmp.Or(fault, err)
		if value != nil {
			all.Content = append(all.Content, text(key), value)
		}
	}
	if all.Decode(into) == nil {
		return fault
	}
	sound := &yaml.Node{Kind: yaml.MappingNode}
	for pair := range slices.Chunk(all.Content, 2) {
		if err := (&yaml.Node{Kind: yaml.MappingNode, Content: pair}).Decode(into); err != nil {
			name := filepath.Base(m[pair[0].Value].file.name)
			fault = cmp.Or(fault, fmt.Errorf("%s is malformed: %w", name, oneLine(err)))
		} else {
			sound.Content = append(sound.Content, pair...)
		}
	}
	return cmp.Or(fault, sound.Decode(into))
}

// plainValue corrects the slips whose meaning is plain, such as "version: 1.0". It returns nil for a value to skip.
func (r *reader) plainValue(key string, at place) (*yaml.Node, error) {
	if key == "default" || key == "const" {
		// This is the API's own data, in which $ref is a name like any other.
		return at.node, nil
	}
	at, err := r.resolve(at)
	switch key {
	case "title", "summary", "description":
		// A request is the same without its prose, so prose that is lost is no fault.
		if !at.is(yaml.ScalarNode) || at.blank() {
			return nil, nil
		}
		return asText(at.node), nil
	case "version", "operationId", "name", "pattern", "format", "tags", "variables", "host":
		return asText(at.node), err
	case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
		if count, invalid := strconv.ParseFloat(at.text(), 64); invalid == nil && count == math.Trunc(count) {
			// Generators write the largest integer, rounded up, for "no limit".
			whole := strconv.FormatFloat(min(count, 1<<53), 'f', 0, 64)
			return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!int", Line: at.node.Line, Value: whole}, nil
		}
	}
	return at.node, err
}

// asText returns a copy in which numbers and booleans are text, as they would be if they had been quoted.
func asText(node *yaml.Node) *yaml.Node {
	if node == nil {
		return nil
	}
	quoted := *cmp.Or(node.Alias, node)
	if quoted.Kind == yaml.ScalarNode && quoted.ShortTag() != "!!null" && quoted.Value != mergeKey {
		quoted.Tag = "!!str"
	}
	quoted.Content = slices.Clone(quoted.Content)
	for i, child := range quoted.Content {
		quoted.Content[i] = asText(child)
	}
	return &quoted
}
