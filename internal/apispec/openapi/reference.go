package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// maxHops is how many references may lead to a further one before they count as a circle.
const maxHops = 32

var (
	errNowhere = errors.New("it leads nowhere")
	errCircle  = errors.New("it leads only back to itself")

	pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")
	// schemaKeys hold a schema, or several.
	schemaKeys = strings.Fields("schema properties patternProperties additionalProperties items prefixItems allOf anyOf oneOf not $defs")
	// otherSpellings are the other keywords under which a kind stands outside components.
	otherSpellings = map[string]string{"requestBody": "requestBodies", "paths": "pathItems", "webhooks": "pathItems"}
)

// reference is a $ref, or an entry in a discriminator's mapping.
type reference struct {
	key, value *yaml.Node
	// under is the keyword that it stands under, which may tell what it must lead to.
	under string
}

func (r reference) kind() string {
	if slices.Contains(schemaKeys, r.under) {
		return "schemas"
	}
	return cmp.Or(otherSpellings[r.under], r.under)
}

func (r reference) setAside(f *file, why error) {
	if r.key.Value != "$ref" {
		// A bare name is not followed. No value selects the lost schema any more.
		*r.value = *text("unknown")
		return
	}
	fault := fmt.Sprintf("the $ref %q (%s, line %d) is broken: %s", r.value.Value, filepath.Base(f.name), r.value.Line, oneLine(why))
	*r.key, *r.value = *text(faultKey), *text(fault)
}

// check says why the loader could not follow a reference.
func (s *salvage) check(f *file, ref reference) error {
	hops := 0
	_, target, err := s.follow(f, ref.value.Value, &hops)
	kind := ref.kind()
	if err != nil || kinds[kind] == nil {
		return err
	}
	if _, pointer, ok := strings.Cut(ref.value.Value, "#/components/"); ok {
		if section, name, _ := strings.Cut(pointer, "/"); section != kind && !strings.Contains(name, "/") {
			return fmt.Errorf("it must name one of the %s", kind)
		}
	}
	found := part{target, kind}
	if _, tried := s.misfits[found]; !tried {
		s.misfits[found] = target.Decode(kinds[kind]())
	}
	return s.misfits[found]
}

// follow returns the node that a reference leads to in the end, and its file.
func (s *salvage) follow(f *file, ref string, hops *int) (*file, *yaml.Node, error) {
	if *hops++; *hops > maxHops {
		return nil, nil, errCircle
	}
	f, pointer, err := s.locate(f, ref)
	if err != nil {
		return nil, nil, err
	}
	node := f.root
	for _, step := range strings.Split(strings.TrimSuffix(pointer, "/"), "/")[1:] {
		step = pointerEscapes.Replace(step)
		if child(node, step) == nil {
			if f, node, err = s.through(f, node, hops); err != nil {
				return nil, nil, err
			}
		}
		if node = child(node, step); node == nil {
			return nil, nil, errNowhere
		}
	}
	return s.through(f, node, hops)
}

// through returns the node, or what it refers to if it is itself a reference.
func (s *salvage) through(f *file, node *yaml.Node, hops *int) (*file, *yaml.Node, error) {
	if next := member(node, "$ref"); next != nil && next.Kind == yaml.ScalarNode {
		return s.follow(f, next.Value, hops)
	}
	return f, node, nil
}

// locate returns the file that a reference names, and the JSON pointer into it.
func (s *salvage) locate(from *file, ref string) (*file, string, error) {
	location, err := url.Parse(ref)
	if err != nil || ref == "" || location.Fragment != "" && location.Fragment[0] != '/' {
		return nil, "", errNowhere
	}
	name, err := fileAt(location)
	if err != nil || location.Path == "" {
		return from, location.Fragment, err
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(filepath.Dir(from.name), name)
	}
	f := s.open(name)
	return f, location.Fragment, f.err
}

func child(node *yaml.Node, step string) *yaml.Node {
	if i, err := strconv.Atoi(step); err == nil && node.Kind == yaml.SequenceNode && i >= 0 && i < len(node.Content) {
		return unaliased(node.Content[i])
	}
	return member(node, step)
}
