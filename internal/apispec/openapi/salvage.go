package openapi

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"go.yaml.in/yaml/v4"
)

// salvage reads the files of a description that the loader refused. It mends what it can, and puts a note
// under faultKey in place of each part that is past mending, so that the rest loads.
type salvage struct {
	readFile func(string) ([]byte, error)
	files    map[string]*file
	// misfits remembers why a part is not of a kind, since many references lead to the same one.
	misfits map[part]error
}

// file is parsed and mended when a reference first names it, and written out when the loader first asks for it.
type file struct {
	name       string
	root       *yaml.Node
	references []reference
	err        error
	written    []byte
}

// part is a node that stands for an object of the kind that a section of components holds.
type part struct {
	node *yaml.Node
	kind string
}

// kinds gives, for each section of components, a value to decode its members into.
var kinds = map[string]func() any{
	"schemas":         func() any { return new(openapi3.SchemaRef) },
	"parameters":      func() any { return new(openapi3.ParameterRef) },
	"requestBodies":   func() any { return new(openapi3.RequestBodyRef) },
	"responses":       func() any { return new(openapi3.ResponseRef) },
	"headers":         func() any { return new(openapi3.HeaderRef) },
	"examples":        func() any { return new(openapi3.ExampleRef) },
	"links":           func() any { return new(openapi3.LinkRef) },
	"callbacks":       func() any { return new(openapi3.CallbackRef) },
	"securitySchemes": func() any { return new(openapi3.SecuritySchemeRef) },
	"pathItems":       func() any { return new(openapi3.PathItem) },
}

var methods = strings.Fields("get put post delete options head patch trace connect")

func newSalvage(readFile func(string) ([]byte, error)) *salvage {
	return &salvage{readFile: readFile, files: map[string]*file{}, misfits: map[part]error{}}
}

func (s *salvage) read(name string) ([]byte, error) {
	f := s.open(name)
	if f.err == nil && f.written == nil {
		for _, ref := range f.references {
			if err := s.check(f, ref); err != nil {
				ref.setAside(f, err)
			}
		}
		f.written, f.err = yaml.Marshal(f.root)
	}
	return f.written, f.err
}

func (s *salvage) open(name string) *file {
	if f := s.files[name]; f != nil {
		return f
	}
	f := &file{name: name}
	s.files[name] = f
	if f.root, f.err = s.parse(name); f.err == nil {
		f.mend(f.root, "")
		f.setAsideMalformed()
	}
	return f
}

func (s *salvage) parse(name string) (*yaml.Node, error) {
	data, err := s.readFile(name)
	if err != nil {
		return nil, err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(data, &document); err != nil {
		return nil, err
	}
	if len(document.Content) == 0 {
		return nil, fmt.Errorf("%s is empty", filepath.Base(name))
	}
	// Decoding it as plain data refuses an anchor that holds itself, which nothing below would get out of.
	return document.Content[0], document.Decode(new(any))
}

// setAsideMalformed tries each component, operation and path on its own.
func (f *file) setAsideMalformed() {
	for kind, empty := range kinds {
		for _, component := range members(member(member(f.root, "components"), kind)) {
			f.keepWhatDecodes(component, empty)
		}
	}
	for _, item := range slices.Concat(members(member(f.root, "paths")), members(member(f.root, "webhooks"))) {
		for _, method := range methods {
			if operation := member(item, method); operation != nil {
				f.keepWhatDecodes(operation, func() any { return new(openapi3.Operation) })
			}
		}
		f.keepWhatDecodes(item, kinds["pathItems"])
	}
}

// keepWhatDecodes keeps the sound fields of a malformed object, so that an operation keeps its name, tags and owner.
func (f *file) keepWhatDecodes(node *yaml.Node, empty func() any) {
	err := node.Decode(empty())
	if err == nil {
		return
	}
	kept := []*yaml.Node{text(faultKey), text(fmt.Sprintf("%s is malformed: %s", filepath.Base(f.name), oneLine(err)))}
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		if field := (&yaml.Node{Kind: yaml.MappingNode, Content: node.Content[i : i+2]}); field.Decode(empty()) == nil {
			kept = append(kept, field.Content...)
		}
	}
	*node = yaml.Node{Kind: yaml.MappingNode, Anchor: node.Anchor, Content: kept}
}

func text(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: value}
}

func oneLine(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }

// member returns a mapping's value for a key, its own or one merged in with "<<", or nil.
func member(node *yaml.Node, key string) *yaml.Node {
	if node == nil || node.Kind != yaml.MappingNode {
		return nil
	}
	var merged *yaml.Node
	for i := 0; i+1 < len(node.Content); i += 2 {
		switch value := unaliased(node.Content[i+1]); node.Content[i].Value {
		case key:
			return value
		case "<<":
			merged = value
		}
	}
	return member(merged, key)
}

// members returns a mapping's values, other than its extensions.
func members(node *yaml.Node) []*yaml.Node {
	var values []*yaml.Node
	for i := 0; node != nil && node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		if !strings.HasPrefix(node.Content[i].Value, "x-") {
			values = append(values, node.Content[i+1])
		}
	}
	return values
}

func unaliased(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}
