package config

import (
	"cmp"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/go-viper/mapstructure/v2"
	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 4 << 20

// setting is a value of the file. It carries its key, so that a fault can name it.
type setting struct {
	key  string
	node *yaml.Node
}

// decodeFile fills the Config. The YAML library reads syntax, aliases and merges, and mapstructure fills the fields.
func (l *loader) decodeFile() {
	root := l.parseFile()
	if root == nil {
		return
	}
	var keys mapstructure.Metadata
	decoder, err := mapstructure.NewDecoder(&mapstructure.DecoderConfig{
		Result: l.cfg, Metadata: &keys, DecodeHook: l.convert, ZeroFields: true,
		TagName: "yaml", SquashTagOption: "inline", IgnoreUntaggedFields: true,
		MatchName: func(key, field string) bool { return key == field },
	})
	if err == nil {
		err = decoder.Decode(setting{node: root})
	}
	if err != nil {
		l.fault("EARSHOT_CONFIG", "cannot be read: %v", err)
	}
	for _, key := range keys.Unused {
		if !strings.HasPrefix(key, "x-") {
			l.unknownKey(key, slices.Concat(keys.Keys, keys.Unset))
		}
	}
}

// parseFile returns nil for a file that is empty or at fault.
func (l *loader) parseFile() *yaml.Node {
	data, err := l.readFile(l.cfg.Env.ConfigPath)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		l.fault("EARSHOT_CONFIG", "cannot be read: %v", err)
		return nil
	}
	if len(data) > maxFileBytes {
		l.fault("EARSHOT_CONFIG", "names a file of more than %d MiB", maxFileBytes>>20)
		return nil
	}
	// Text copied from a web page has no-break spaces, and the library refuses the directive of today's YAML.
	text := strings.NewReplacer("\u00a0", " ", "%YAML 1.2", "%YAML 1.1").Replace(string(data))
	documents := yaml.NewDecoder(strings.NewReader(text))
	var root *yaml.Node
	for {
		var document yaml.Node
		if err = documents.Decode(&document); err == nil {
			// This finds repeated keys, and aliases that expand without end.
			err = document.Decode(new(any))
		}
		switch {
		case errors.Is(err, io.EOF):
			return root
		case err != nil:
			l.syntaxFault(err)
			return nil
		case document.Content[0].ShortTag() == "!!null":
		case root != nil:
			text = "a second document starts here: remove the --- above"
			l.faults = append(l.faults, fault{line: document.Content[0].Line, text: text})
			return root
		default:
			root = document.Content[0]
		}
	}
}

func (l *loader) syntaxFault(err error) {
	syntax, ok := errors.AsType[*yaml.LoadError](err)
	if !ok || syntax.Mark.Line == 0 {
		l.fault("EARSHOT_CONFIG", "names a file that is not valid YAML: %v", err)
		return
	}
	text := "not valid YAML: " + syntax.Message
	if strings.Contains(syntax.ContextMsg, "alias") || strings.Contains(syntax.Message, "unknown anchor") {
		text += "; if a value starts with *, put it in quotes"
	}
	l.faults = append(l.faults, fault{line: syntax.Mark.Line, text: text})
}

// convert gives mapstructure a setting in the shape of its field. It records a fault and returns nil for one that
// does not fit, so that decoding goes on to find the rest.
func (l *loader) convert(_, field reflect.Type, data any) (any, error) {
	s, ok := data.(setting)
	if !ok {
		return data, nil
	}
	if s.node.Alias != nil {
		s.node = s.node.Alias
	}
	if field.Kind() == reflect.Pointer {
		field = field.Elem()
	}
	switch kind := field.Kind(); {
	case s.node.ShortTag() == "!!null":
		return nil, nil
	case kind == reflect.Slice:
		return l.items(s), nil
	case kind == reflect.Map || kind == reflect.Struct && field != prefixType:
		return l.entries(s), nil
	case s.node.Kind != yaml.ScalarNode:
		l.fault(s.key, "must be one value, not a list or keys")
		return nil, nil
	}
	// The text as written decides, so that 1.0 stays "1.0" and "100" can be a number.
	value, err := parseScalar(strings.TrimSpace(s.node.Value), field)
	if err != nil {
		l.fault(s.key, "%v", err)
		value = nil
	}
	return value, nil
}

// items takes a lone value for a list of one.
func (l *loader) items(s setting) []setting {
	nodes := []*yaml.Node{s.node}
	if s.node.Kind == yaml.SequenceNode {
		nodes = s.node.Content
	}
	items := make([]setting, len(nodes))
	for i, node := range nodes {
		items[i] = setting{item(s.key, i), node}
		l.lines[items[i].key] = node.Line
	}
	return items
}

func (l *loader) entries(s setting) map[string]setting {
	var nodes map[string]yaml.Node
	if s.node.Decode(&nodes) != nil {
		l.fault(cmp.Or(s.key, "EARSHOT_CONFIG"), "must hold keys and values, each written as \"key: value\"")
		return map[string]setting{}
	}
	keyOf := func(name string) string { return strings.TrimPrefix(s.key+"."+name, ".") }
	entries := map[string]setting{}
	for name, node := range nodes {
		entries[name] = setting{keyOf(name), &node}
		l.lines[keyOf(name)] = node.Line
	}
	// A value may start on the line below its key.
	for pair := range slices.Chunk(s.node.Content, 2) {
		l.lines[keyOf(pair[0].Value)] = pair[0].Line
	}
	return entries
}

// unknownKey names the keys that may stand beside it, out of all that are known.
func (l *loader) unknownKey(key string, all []string) {
	parent := key[:strings.LastIndex(key, ".")+1]
	var known []string
	for _, other := range all {
		if name, ok := strings.CutPrefix(other, parent); ok && !strings.ContainsAny(name, ".[-") {
			known = append(known, name)
		}
	}
	slices.Sort(known)
	if guess := closest(key[len(parent):], known); guess != "" {
		l.fault(key, "is not a known key: did you mean %s?", guess)
	} else {
		l.fault(key, "is not a known key: the keys here are %s", strings.Join(slices.Compact(known), ", "))
	}
}
