package openapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"go.yaml.in/yaml/v4"
)

// plainKeywords hold no further schema, and need no more than plainValue does to them.
var plainKeywords = strings.Fields(`title description format default enum const deprecated nullable readOnly writeOnly
	minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern minItems maxItems uniqueItems
	minProperties maxProperties contentMediaType contentEncoding`)

// typeSpellings gives, for each type of JSON Schema, its name and those that authors bring from their languages.
var typeSpellings = map[string][]string{
	openapi3.TypeString:  strings.Fields("string str text char date datetime date-time uuid guid url uri file binary"),
	openapi3.TypeInteger: strings.Fields("integer int int16 int32 int64 uint uint32 uint64 long short bigint"),
	openapi3.TypeNumber:  strings.Fields("number numeric float float32 float64 double decimal"),
	openapi3.TypeBoolean: strings.Fields("boolean bool"),
	openapi3.TypeArray:   strings.Fields("array list"),
	openapi3.TypeObject:  strings.Fields("object dict map hash"),
	openapi3.TypeNull:    strings.Fields("null none nil ~"),
}

func (r *reader) newSchema() *openapi3.Schema {
	s := &openapi3.Schema{}
	r.inOrder = append(r.inOrder, s)
	return s
}

// schema returns nil for a member that is absent.
func (r *reader) schema(at place) *openapi3.SchemaRef {
	if at.node == nil {
		return nil
	}
	ref, isReference := at.reference()
	if isReference && !r.hasSiblings(at) {
		return r.schemaNamed(ref)
	}
	s := r.schemas[at.node]
	if s == nil {
		s = r.newSchema()
		r.schemas[at.node] = s
		r.readSchema(s, at)
	}
	if isReference {
		return &openapi3.SchemaRef{Ref: absolute(ref), Value: s}
	}
	return s.NewRef()
}

func (r *reader) hasSiblings(reference place) bool {
	return r.keepsSiblings && len(reference.node.Content) > 2
}

func (r *reader) schemaNamed(ref place) *openapi3.SchemaRef {
	target, err := r.follow(ref, "schemas")
	if err != nil {
		lost := r.newSchema()
		r.setAside(&lost.Extensions, err)
		return lost.NewRef()
	}
	return &openapi3.SchemaRef{Ref: absolute(ref), Value: r.schema(target).Value}
}

func (r *reader) readSchema(s *openapi3.Schema, at place) {
	switch {
	case at.blank():
	case at.node.ShortTag() == "!!bool":
		s.Always = new(strings.EqualFold(at.text(), "true"))
	case !at.is(yaml.MappingNode):
		r.setAside(&s.Extensions, at.malformed("a schema"))
	default:
		r.fillSchema(s, at.ownMembers())
		if ref, ok := at.reference(); ok {
			s.AllOf = append(s.AllOf, r.schemaNamed(ref))
		}
	}
}

func (r *reader) fillSchema(s *openapi3.Schema, m members) *openapi3.Schema {
	m["nullable"] = cmp.Or(m["nullable"], m["x-nullable"])
	fault := r.decode(m, s, plainKeywords...)
	readType(s, m["type"])
	if s.Type.Is(openapi3.TypeString) && m["enum"].is(yaml.SequenceNode) {
		// YAML reads a choice such as 1.0 as a number, which no string would equal.
		fault = cmp.Or(fault, asText(m["enum"].node).Decode(&s.Enum))
	}
	if s.MultipleOf != nil && *s.MultipleOf <= 0 {
		s.MultipleOf = nil
	}
	fault = cmp.Or(fault, r.readRequired(s, m["required"]), r.readProperties(s, m), r.readItems(s, m))
	var allErr, anyErr, oneErr error
	s.AllOf, allErr = r.schemaList(m["allOf"])
	s.AnyOf, anyErr = r.schemaList(m["anyOf"])
	s.OneOf, oneErr = r.schemaList(m["oneOf"])
	s.Not, s.Discriminator = r.schema(m["not"]), discriminator(m["discriminator"])
	r.setAside(&s.Extensions, cmp.Or(fault, allErr, anyErr, oneErr))
	return s
}

// readType keeps to the types of JSON Schema. A schema with any other takes every value, and names it in words.
func readType(s *openapi3.Schema, at place) {
	var types openapi3.Types
	for _, named := range append(at.items(), at) {
		name := strings.ToLower(strings.TrimSpace(named.text()))
		if name == "" || named == at && at.blank() {
			continue
		}
		standard := standardType(name)
		if standard == "" {
			s.Description = strings.TrimSpace(s.Description + "\n\nType: " + named.text() + ".")
			return
		}
		if name == "file" || name == "binary" {
			s.Format = "binary"
		}
		if !slices.Contains(types, standard) {
			types = append(types, standard)
		}
	}
	if len(types) > 0 {
		s.Type = &types
	}
}

func standardType(name string) string {
	for standard, spellings := range typeSpellings {
		if slices.Contains(spellings, name) {
			return standard
		}
	}
	return ""
}

func (r *reader) readRequired(s *openapi3.Schema, at place) error {
	if at.is(yaml.ScalarNode) && at.node.ShortTag() == "!!bool" {
		// A schema lists its required members. Only a parameter or a body takes a flag.
		return nil
	}
	names, err := r.list(at)
	for _, name := range names {
		s.Required = union(s.Required, []string{name.text()})
	}
	return err
}

func union(a, b []string) []string {
	for _, name := range b {
		if !slices.Contains(a, name) {
			a = append(slices.Clip(a), name)
		}
	}
	return a
}

func (r *reader) readProperties(s *openapi3.Schema, m members) error {
	var namedErr, patternsErr error
	s.Properties, namedErr = r.schemaMap(m["properties"])
	s.PatternProperties, patternsErr = r.schemaMap(m["patternProperties"])
	if others := r.schema(m["additionalProperties"]); others != nil && others.Value.Always != nil {
		s.AdditionalProperties.Has = others.Value.Always
	} else {
		s.AdditionalProperties.Schema = others
	}
	return cmp.Or(namedErr, patternsErr)
}

// readItems also reads a tuple as drafts of JSON Schema before 2020-12 spell it.
func (r *reader) readItems(s *openapi3.Schema, m members) (err error) {
	first, rest := m["prefixItems"], m["items"]
	if rest.is(yaml.SequenceNode) {
		first, rest = rest, m["additionalItems"]
	}
	s.Items = r.schema(rest)
	s.PrefixItems, err = r.schemaList(first)
	return err
}

func (r *reader) schemaList(at place) (openapi3.SchemaRefs, error) {
	items, err := r.list(at)
	var all openapi3.SchemaRefs
	for _, item := range items {
		all = append(all, r.schema(item))
	}
	return all, err
}

func (r *reader) schemaMap(at place) (openapi3.Schemas, error) {
	if at.blank() {
		return nil, nil
	}
	named, err := r.members(at, "")
	all := openapi3.Schemas{}
	for _, name := range named.keys() {
		all[name] = r.schema(named[name])
	}
	return all, err
}

// discriminator spells its mapping as the references of the alternatives are, since the validator compares the two.
func discriminator(at place) *openapi3.Discriminator {
	if !at.is(yaml.MappingNode) {
		return nil
	}
	m := at.ownMembers()
	d := &openapi3.Discriminator{PropertyName: m["propertyName"].text(), Mapping: map[string]openapi3.MappingRef{}}
	for value, ref := range m["mapping"].ownMembers() {
		name := ref.text()
		namesFile := strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml") || strings.HasSuffix(name, ".json")
		if !strings.Contains(name, "/") && !namesFile {
			ref.node = text("#/components/schemas/" + name)
		}
		d.Mapping[value] = openapi3.MappingRef{Ref: absolute(ref)}
	}
	return d
}

// finishSchemas runs once all are read, since a schema on a cycle is not whole before then.
func (r *reader) finishSchemas() {
	m := merger{started: map[*openapi3.Schema]bool{}}
	for _, s := range r.inOrder {
		m.flatten(s, 0)
	}
	for _, s := range r.inOrder {
		// The validator would take any value for a schema that names no type, except null.
		shaped := len(s.Type.Slice()) + len(s.Properties) + len(s.Enum) + len(s.AllOf) + len(s.AnyOf) + len(s.OneOf)
		if shaped == 0 && s.Items == nil && s.Not == nil && s.Const == nil && s.Always == nil {
			s.Nullable = true
		}
	}
}
