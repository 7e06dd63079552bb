package surface

import (
	"slices"
	"strings"
)

// Template is one operation of an API's description.
type Template struct {
	Method string
	Path   string
	// Name is its operationId, if it has one.
	Name string
}

// Templates finds the documented operation behind a surface. A nil value knows none.
type Templates struct {
	root  node
	names map[string]Operation
}

type node struct {
	children   map[string]*node
	operations []Operation
}

// NewTemplates indexes templates. Where two have one name or path, the first wins.
func NewTemplates(templates []Template) *Templates {
	t := &Templates{names: map[string]Operation{}}
	for _, template := range templates {
		op := Operation{Method: strings.ToUpper(template.Method), Path: template.Path}
		at := &t.root
		for _, segment := range withoutBase(segmentsOf(template.Path)) {
			at = at.child(segment)
		}
		at.operations = append(at.operations, op)
		if _, taken := t.names[NameKey(template.Name)]; !taken && template.Name != "" {
			op.Name = strings.ToLower(template.Name)
			t.names[NameKey(template.Name)] = op
		}
	}
	return t
}

func (n *node) child(segment string) *node {
	subject, verb := cutVerb(segment)
	if IsPlaceholder(subject) {
		subject = Placeholder
	}
	key := strings.ToLower(subject + verb)
	if n.children == nil {
		n.children = map[string]*node{}
	}
	if n.children[key] == nil {
		n.children[key] = &node{}
	}
	return n.children[key]
}

var separators = strings.NewReplacer("_", "", "-", "", ".", "", " ", "")

// NameKey is the same for createOrder, create_order and create-order.
func NameKey(name string) string { return separators.Replace(strings.ToLower(name)) }

func (t *Templates) byName(name string) Operation {
	if t != nil {
		if op, ok := t.names[NameKey(name)]; ok {
			return op
		}
	}
	return Operation{Name: name}
}

func (t *Templates) byPath(method string, segments []string) (Operation, bool) {
	if t == nil {
		return Operation{}, false
	}
	return t.root.find(method, baseOf(segments), withoutBase(segments))
}

// find prefers a literal segment to a parameter, as OpenAPI does.
func (n *node) find(method, base string, segments []string) (Operation, bool) {
	if n == nil {
		return Operation{}, false
	}
	if len(segments) == 0 {
		return n.choose(method, base)
	}
	literal := strings.ToLower(segments[0])
	_, verb := cutVerb(literal)
	op, ok := n.children[literal].find(method, base, segments[1:])
	if !ok && verb != "" && literal != Placeholder+verb {
		op, ok = n.children[Placeholder+verb].find(method, base, segments[1:])
	}
	if !ok && literal != Placeholder {
		op, ok = n.children[Placeholder].find(method, base, segments[1:])
	}
	return op, ok
}

// choose picks among the operations of one path, from those whose base is nearest. Either side may leave out the
// start of its base, but /v1 is never /v2.
func (n *node) choose(method, base string) (Operation, bool) {
	distance := func(op Operation) int {
		own := baseOf(segmentsOf(op.Path))
		return max(len(own)-len(base), len(base)-len(own))
	}
	found := slices.DeleteFunc(slices.Clone(n.operations), func(op Operation) bool {
		own := baseOf(segmentsOf(op.Path))
		return !strings.HasSuffix(base, own) && !strings.HasSuffix(own, base)
	})
	slices.SortStableFunc(found, func(a, b Operation) int { return distance(a) - distance(b) })
	if i := slices.IndexFunc(found, func(op Operation) bool { return op.Method == method }); i >= 0 {
		return found[i], true
	}
	switch {
	case len(found) == 0:
		return Operation{}, false
	case len(found) == 1 && method == "":
		return found[0], true
	}
	return Operation{Method: method, Path: found[0].Path}, true
}

func baseOf(segments []string) string {
	return strings.ToLower(strings.Join(segments[:len(segments)-len(withoutBase(segments))], "/"))
}

func withoutBase(segments []string) []string {
	for len(segments) > 0 && IsBase(segments[0]) {
		segments = segments[1:]
	}
	return segments
}
