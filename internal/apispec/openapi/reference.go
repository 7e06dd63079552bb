package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

const (
	refKey = "$ref"
	// maxHops is how many references may lead to a further one before they count as a circle.
	maxHops = 32
)

var (
	errNowhere = errors.New("it leads nowhere")
	errCircle  = errors.New("it leads only back to itself")
	errURL     = errors.New("it names a URL, which is never fetched: save that file beside this one")

	pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")
)

// reference returns the value of a node's $ref, if it is a reference. A property may also be named $ref.
func (at place) reference() (ref place, ok bool) {
	for i := 0; at.is(yaml.MappingNode) && i+1 < len(at.node.Content); i += 2 {
		if at.node.Content[i].Value == refKey {
			ref = at.child(i + 1)
		}
	}
	return ref, ref.is(yaml.ScalarNode)
}

// follow returns what a reference names, which may be a further reference, but one that leads somewhere.
// The section is that of components in which it should be, or "" for any.
func (r *reader) follow(ref place, section string) (place, error) {
	hops := 0
	target, err := r.hop(ref, &hops)
	if err == nil {
		_, err = r.through(target, &hops)
	}
	if _, pointer, ok := strings.Cut(ref.text(), "#/components/"); ok && err == nil && section != "" {
		if actual, name, _ := strings.Cut(pointer, "/"); actual != section && !strings.Contains(name, "/") {
			err = fmt.Errorf("it must name one of the %s", section)
		}
	}
	if err != nil {
		return place{}, fmt.Errorf("the $ref %q (%s, line %d) is broken: %w",
			ref.text(), filepath.Base(ref.file.name), ref.node.Line, oneLine(err))
	}
	return target, nil
}

// resolve returns the node, or what it refers to in the end.
func (r *reader) resolve(at place) (place, error) {
	ref, ok := at.reference()
	if !ok {
		return at, nil
	}
	target, err := r.follow(ref, "")
	if err != nil {
		return place{}, err
	}
	return r.resolve(target)
}

func (r *reader) hop(ref place, hops *int) (place, error) {
	*hops++
	if *hops > maxHops {
		return place{}, errCircle
	}
	name, pointer, err := locate(ref)
	if err != nil {
		return place{}, err
	}
	f := r.open(name)
	if f.err != nil {
		return place{}, f.err
	}
	at := place{f, f.node}
	for _, step := range strings.Split(strings.TrimSuffix(pointer, "/"), "/")[1:] {
		step = pointerEscapes.Replace(step)
		if r.step(at, step).node == nil {
			if at, err = r.through(at, hops); err != nil {
				return place{}, err
			}
		}
		if at = r.step(at, step); at.node == nil {
			return place{}, errNowhere
		}
	}
	return at, nil
}

// through follows references until it reaches something else.
func (r *reader) through(at place, hops *int) (place, error) {
	ref, ok := at.reference()
	if !ok {
		return at, nil
	}
	target, err := r.hop(ref, hops)
	if err != nil {
		return place{}, err
	}
	return r.through(target, hops)
}

// step takes one step of a JSON pointer.
func (r *reader) step(at place, step string) place {
	if i, err := strconv.Atoi(step); err == nil && at.is(yaml.SequenceNode) && i >= 0 && i < len(at.node.Content) {
		return at.child(i)
	}
	if r.indexes[at.node] == nil {
		r.indexes[at.node] = at.ownMembers()
	}
	return r.indexes[at.node][step]
}

// locate returns the file that a reference names, and the JSON pointer into it.
func locate(ref place) (name, pointer string, err error) {
	path, fragment, _ := strings.Cut(ref.text(), "#")
	// A name with a percent sign or a space is often left unescaped.
	pointer, _ = url.PathUnescape(fragment)
	pointer = cmp.Or(pointer, fragment)
	location, err := url.Parse(path)
	switch {
	case err != nil || ref.text() == "" || pointer != "" && pointer[0] != '/':
		return "", "", errNowhere
	case location.Host != "" || location.Scheme != "" && location.Scheme != "file":
		return "", "", errURL
	case location.Path == "":
		return ref.file.name, pointer, nil
	}
	name = filepath.Clean(filepath.FromSlash(location.Path))
	if !filepath.IsAbs(name) {
		name = filepath.Join(filepath.Dir(ref.file.name), name)
	}
	return name, pointer, nil
}

// absolute spells a reference the same way from whichever file it is made.
func absolute(ref place) string {
	name, pointer, _ := locate(ref) // One that leads nowhere is reported where it is followed.
	return strings.TrimSuffix(name+"#"+pointer, "#")
}
