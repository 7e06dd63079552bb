package openapi

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// proseFiles hold the text of a description that is kept apart.
var proseFiles = []string{".md", ".markdown", ".txt", ".html"}

// file is one of those that a description is made of.
type file struct {
	name string
	node *yaml.Node
	err  error
}

// open reads a file when it is first named.
func (r *reader) open(name string) *file {
	if f := r.files[name]; f != nil {
		return f
	}
	f := &file{name: name}
	r.files[name] = f
	data, err := r.readFile(name)
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	switch {
	case err != nil:
		f.err = err
	case len(r.files) > 1 && slices.Contains(proseFiles, strings.ToLower(filepath.Ext(name))):
		f.node = text(string(data))
	case jsontext.Value(data).IsValid(lenientJSON...):
		f.node, f.err = parseJSON(data)
	default:
		f.node, f.err = parseYAML(data)
	}
	return f
}

func parseYAML(data []byte) (*yaml.Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(data, &document); err != nil {
		return nil, err
	}
	if len(document.Content) == 0 {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}, nil
	}
	retagAsJSON(&document)
	// Decoding it as plain data refuses a repeated key, and an anchor that holds itself.
	return document.Content[0], document.Decode(new(any))
}

// retagAsJSON makes text of the dates and keys that YAML would read as something that JSON lacks.
func retagAsJSON(node *yaml.Node) {
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0 && child.Value != mergeKey
		if child.Kind == yaml.ScalarNode && (isKey || child.ShortTag() == "!!timestamp") {
			child.Tag = "!!str"
		}
		retagAsJSON(child)
	}
}

var lenientJSON = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// jsonParser builds the nodes that YAML's parser would. That one is slower, and refuses or changes some valid JSON.
type jsonParser struct {
	decoder *jsontext.Decoder
	data    []byte
	// line is the number of the line at offset.
	line, offset int
}

func parseJSON(data []byte) (*yaml.Node, error) {
	p := &jsonParser{decoder: jsontext.NewDecoder(bytes.NewBuffer(data), lenientJSON...), data: data, line: 1}
	return p.value()
}

func (p *jsonParser) value() (*yaml.Node, error) {
	token, err := p.decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	end := int(p.decoder.InputOffset())
	p.line += bytes.Count(p.data[p.offset:end], []byte("\n"))
	p.offset = end
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: p.line}
	switch token.Kind() {
	case '{':
		node.Kind, node.Tag = yaml.MappingNode, "!!map"
	case '[':
		node.Kind, node.Tag = yaml.SequenceNode, "!!seq"
	default:
		node.Value = token.String()
		node.Tag = tagOf(token.Kind(), node.Value)
		return node, nil
	}
	for next := p.decoder.PeekKind(); next != '}' && next != ']'; next = p.decoder.PeekKind() {
		child, err := p.value()
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, child)
	}
	_, err = p.decoder.ReadToken()
	return node, err
}

func tagOf(kind jsontext.Kind, value string) string {
	switch kind {
	case '"':
		return "!!str"
	case 'n':
		return "!!null"
	case 't', 'f':
		return "!!bool"
	}
	if _, err := strconv.ParseInt(value, 10, 64); err == nil {
		return "!!int"
	}
	return "!!float"
}

func text(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
}

func oneLine(err error) error { return errors.New(strings.Join(strings.Fields(err.Error()), " ")) }
