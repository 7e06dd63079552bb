package config

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileBytes = 4 << 20
	// maxNodes bounds the work of expanding aliases.
	maxNodes = 1_000_000
	// maxMergeDepth also ends a mapping that merges itself.
	maxMergeDepth = 16
)

// decoder fills a Config from the file's syntax tree. The library's own decoder stops at the first
// fault and keeps no line numbers.
type decoder struct {
	*loader
	anchors map[string]ast.Node
	visited int
}

func (l *loader) decodeFile() {
	data, err := l.readFile(l.cfg.Env.ConfigPath)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		l.fault("EARSHOT_CONFIG", "cannot be read: %v", err)
		return
	}
	if len(data) > maxFileBytes {
		l.fault("EARSHOT_CONFIG", "names a file of more than %d MiB", maxFileBytes>>20)
		return
	}
	// Text copied from a web page has no-break spaces.
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(string(data))
	file, err := parser.ParseBytes([]byte(text), 0)
	if err != nil {
		l.syntaxFault(err)
		return
	}
	docs := slices.DeleteFunc(file.Docs, func(doc *ast.DocumentNode) bool {
		return doc.Body == nil || doc.Body.Type() == ast.DirectiveType
	})
	if len(docs) > 1 {
		l.faults = append(l.faults, fault{line: lineOf(docs[1].Body), text: "a second document starts here: remove the --- above"})
	}
	if len(docs) > 0 {
		d := &decoder{loader: l, anchors: map[string]ast.Node{}}
		for _, node := range ast.Filter(ast.AnchorType, docs[0].Body) {
			if anchor, ok := node.(*ast.AnchorNode); ok {
				d.anchors[anchor.Name.GetToken().Value] = anchor.Value
			}
		}
		d.decode("", docs[0].Body, reflect.ValueOf(l.cfg).Elem())
	}
}

// syntaxFault leaves out the excerpt of the file that the parser's error carries.
func (l *loader) syntaxFault(err error) {
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		l.faults = append(l.faults, fault{line: syntax.GetToken().Position.Line, text: "not valid YAML: " + syntax.GetMessage()})
		return
	}
	l.fault("EARSHOT_CONFIG", "names a file that is not YAML")
}

func lineOf(node ast.Node) int { return node.GetToken().Position.Line }

// resolve looks through anchors, aliases and tags. It returns nil for a null.
func (d *decoder) resolve(key string, node ast.Node) ast.Node {
	for d.visited++; d.visited < maxNodes; d.visited++ {
		switch n := node.(type) {
		case *ast.AnchorNode:
			node = n.Value
		case *ast.TagNode:
			node = n.Value
		case *ast.AliasNode:
			if node = d.anchors[n.Value.GetToken().Value]; node == nil {
				d.fault(key, "starts with *, which YAML reads as an alias: put it in quotes, or define the anchor")
			}
		case *ast.NullNode:
			return nil
		default:
			return node
		}
	}
	d.fault("EARSHOT_CONFIG", "names a file whose aliases expand to more than %d values", maxNodes)
	return nil
}

func (d *decoder) decode(key string, node ast.Node, into reflect.Value) {
	if node = d.resolve(key, node); node == nil {
		return
	}
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	switch {
	case into.Kind() == reflect.Slice:
		d.decodeList(key, node, into)
	case into.Kind() == reflect.Map:
		d.decodeMap(key, node, into)
	case into.Kind() == reflect.Struct && into.Type() != prefixType:
		d.decodeStruct(key, node, into)
	default:
		d.decodeScalar(key, node, into)
	}
}

// decodeList takes a lone value for a list of one.
func (d *decoder) decodeList(key string, node ast.Node, into reflect.Value) {
	items := []ast.Node{node}
	if list, ok := node.(*ast.SequenceNode); ok {
		items = list.Values
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, value := range items {
		d.lines[item(key, i)] = lineOf(value)
		d.decode(item(key, i), value, into.Index(i))
	}
}

func (d *decoder) decodeMap(key string, node ast.Node, into reflect.Value) {
	into.Set(reflect.MakeMap(into.Type()))
	for name, entry := range d.entries(key, node, 0) {
		d.lines[key+"."+name] = lineOf(entry.Key)
		value := reflect.New(into.Type().Elem()).Elem()
		d.decode(key+"."+name, entry.Value, value)
		into.SetMapIndex(reflect.ValueOf(name).Convert(into.Type().Key()), value)
	}
}

func (d *decoder) decodeStruct(key string, node ast.Node, into reflect.Value) {
	fields := fieldsOf(into)
	entries := d.entries(key, node, 0)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		child := strings.TrimPrefix(key+"."+name, ".")
		d.lines[child] = lineOf(entries[name].Key)
		if field, ok := fields[name]; ok {
			d.decode(child, entries[name].Value, field)
		} else if key != "" || !strings.HasPrefix(name, "x-") {
			d.unknownKey(child, name, slices.Sorted(maps.Keys(fields)))
		}
	}
}

func (d *decoder) unknownKey(key, name string, known []string) {
	if guess := closest(name, known); guess != "" {
		d.fault(key, "is not a known key: did you mean %s?", guess)
	} else {
		d.fault(key, "is not a known key: the keys here are %s", strings.Join(known, ", "))
	}
}

// entries returns a mapping's keys, with those that it merges in through "<<".
func (d *decoder) entries(key string, node ast.Node, depth int) map[string]*ast.MappingValueNode {
	entries := map[string]*ast.MappingValueNode{}
	mapping, ok := node.(*ast.MappingNode)
	if !ok || depth > maxMergeDepth {
		if key == "" {
			key = "EARSHOT_CONFIG"
		}
		d.fault(key, "must hold keys and values, each written as \"key: value\"")
		return entries
	}
	for _, entry := range mapping.Values {
		if !entry.Key.IsMergeKey() {
			entries[entry.Key.GetToken().Value] = entry
			continue
		}
		sources := []ast.Node{entry.Value}
		if list, ok := entry.Value.(*ast.SequenceNode); ok {
			sources = list.Values
		}
		for _, source := range sources {
			merged := d.entries(key, d.resolve(key, source), depth+1)
			maps.Copy(merged, entries)
			entries = merged
		}
	}
	return entries
}

// fieldsOf returns a struct's fields by their keys in the file.
func fieldsOf(v reflect.Value) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for i := range v.NumField() {
		switch name, option, _ := strings.Cut(v.Type().Field(i).Tag.Get("yaml"), ","); {
		case option == "inline":
			maps.Copy(fields, fieldsOf(v.Field(i)))
		case name != "" && name != "-":
			fields[name] = v.Field(i)
		}
	}
	return fields
}
