package openapi

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/getkin/kin-openapi/openapi3"
)

// maxMergeDepth bounds the merging of a property that two parts both have, which never ends for recursive types.
const maxMergeDepth = 3

// merger turns a schema composed with allOf into the plain one that its author meant. Read part by part, one part
// could require a member that another makes read-only, or forbid the members of all the others.
type merger struct{ started map[*openapi3.Schema]bool }

// flatten leaves in allOf only the parts that contradict the rest, or that have alternatives of their own.
func (m merger) flatten(s *openapi3.Schema, depth int) {
	if len(s.AllOf) == 0 || m.started[s] {
		return
	}
	m.started[s] = true
	parts := s.AllOf
	s.AllOf = nil
	for _, ref := range parts {
		part := ref.Value
		m.flatten(part, depth)
		if part == s {
			continue
		}
		// A part with alternatives may be a base type that lists this very schema among them.
		composed := len(part.AllOf)+len(part.AnyOf)+len(part.OneOf) > 0 || part.Always != nil
		if composed || !m.absorb(s, part, depth) {
			s.AllOf = append(s.AllOf, ref)
			s.ReadOnly = s.ReadOnly || part.ReadOnly
		}
	}
}

// absorb reports whether it could add the part's keywords to the schema.
func (m merger) absorb(s, part *openapi3.Schema, depth int) bool {
	into, from := reflect.ValueOf(s).Elem(), reflect.ValueOf(part).Elem()
	var missing []int
	for i := range into.NumField() {
		switch name := into.Type().Field(i).Name; {
		case from.Field(i).IsZero(), name == "Properties", name == "Required", name == "Extensions":
		case into.Field(i).IsZero():
			missing = append(missing, i)
		case name == "Title", name == "Description", name == "Default", name == "Discriminator":
		case !sameKeyword(into.Field(i).Interface(), from.Field(i).Interface()):
			return false
		}
	}
	for _, i := range missing {
		into.Field(i).Set(from.Field(i))
	}
	if faultIn(part.Extensions) != nil {
		s.Extensions = part.Extensions
	}
	s.Required = union(s.Required, part.Required)
	properties := openapi3.Schemas{}
	maps.Copy(properties, s.Properties)
	for _, name := range slices.Sorted(maps.Keys(part.Properties)) {
		properties[name] = m.both(properties[name], part.Properties[name], depth)
	}
	if len(properties) > 0 {
		s.Properties = properties
	}
	return true
}

// sameKeyword does not look into other schemas, which may lead to all that there are.
func sameKeyword(a, b any) bool {
	switch a := a.(type) {
	case *openapi3.SchemaRef:
		return a.Value == b.(*openapi3.SchemaRef).Value
	case openapi3.AdditionalProperties:
		return a.Schema == nil && b.(openapi3.AdditionalProperties).Schema == nil && reflect.DeepEqual(a, b)
	case openapi3.SchemaRefs, openapi3.Schemas:
		return false
	}
	return reflect.DeepEqual(a, b)
}

// both returns the schema of a property that an earlier part may have too. The later part has the last word in prose.
func (m merger) both(earlier, later *openapi3.SchemaRef, depth int) *openapi3.SchemaRef {
	if earlier == nil || earlier.Value == later.Value {
		return cmp.Or(earlier, later)
	}
	s := &openapi3.Schema{AllOf: openapi3.SchemaRefs{later, earlier}}
	if depth < maxMergeDepth {
		m.flatten(s, depth+1)
	}
	return s.NewRef()
}
