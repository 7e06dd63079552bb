package apitools

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"earshot/internal/domain"
)

// maxSchemas bounds one tool's input schema. In some descriptions every type leads to every other.
const maxSchemas = 1500

// schema is the part of JSON Schema 2020-12 that tells an agent what to send.
type schema struct {
	Ref               string             `json:"$ref,omitempty"`
	Type              any                `json:"type,omitempty"`
	Description       string             `json:"description,omitempty"`
	Format            string             `json:"format,omitempty"`
	Enum              []any              `json:"enum,omitempty"`
	Const             any                `json:"const,omitempty"`
	Default           any                `json:"default,omitempty"`
	Deprecated        bool               `json:"deprecated,omitempty"`
	Minimum           *float64           `json:"minimum,omitempty"`
	Maximum           *float64           `json:"maximum,omitempty"`
	ExclusiveMinimum  *float64           `json:"exclusiveMinimum,omitempty"`
	ExclusiveMaximum  *float64           `json:"exclusiveMaximum,omitempty"`
	MultipleOf        *float64           `json:"multipleOf,omitempty"`
	MinLength         uint64             `json:"minLength,omitempty"`
	MaxLength         *uint64            `json:"maxLength,omitempty"`
	Pattern           string             `json:"pattern,omitempty"`
	MinItems          uint64             `json:"minItems,omitempty"`
	MaxItems          *uint64            `json:"maxItems,omitempty"`
	UniqueItems       bool               `json:"uniqueItems,omitempty"`
	PrefixItems       []*schema          `json:"prefixItems,omitempty"`
	Items             *schema            `json:"items,omitempty"`
	Properties        map[string]*schema `json:"properties,omitzero"`
	PatternProperties map[string]*schema `json:"patternProperties,omitempty"`
	Required          []string           `json:"required,omitempty"`
	// AdditionalProperties is a bool or a *schema.
	AdditionalProperties any                `json:"additionalProperties,omitempty"`
	AllOf                []*schema          `json:"allOf,omitempty"`
	AnyOf                []*schema          `json:"anyOf,omitempty"`
	OneOf                []*schema          `json:"oneOf,omitempty"`
	Not                  *schema            `json:"not,omitempty"`
	Defs                 map[string]*schema `json:"$defs,omitempty"`
}

// converter writes one tool's schemas. A compound schema that is used twice goes in $defs. That ends every cycle,
// and makes the result grow with the number of schemas and not with the number of ways to reach them.
type converter struct {
	uses  map[*openapi3.Schema]int
	names map[*openapi3.Schema]string
	defs  map[string]*schema
}

// newConverter goes breadth first, so that what maxSchemas cuts off is the deepest. So does maxDepth, unless it is 0.
func newConverter(roots []*openapi3.SchemaRef, maxDepth int) *converter {
	c := &converter{uses: map[*openapi3.Schema]int{}, names: map[*openapi3.Schema]string{}, defs: map[string]*schema{}}
	type visit struct {
		schema *openapi3.Schema
		depth  int
	}
	var queue []visit
	for _, root := range roots {
		queue = append(queue, visit{valueOf(root), 0})
	}
	for ; len(queue) > 0 && len(c.uses) < maxSchemas; queue = queue[1:] {
		s, depth := queue[0].schema, queue[0].depth
		if s == nil || maxDepth > 0 && depth >= maxDepth && c.uses[s] == 0 {
			continue
		}
		c.uses[s]++
		if c.uses[s] > 1 {
			continue
		}
		if len(s.Properties) > 0 {
			depth++
		}
		for _, child := range children(s) {
			queue = append(queue, visit{child.Value, depth})
		}
	}
	if len(c.uses) == maxSchemas {
		// The count stopped early, so anything may be on a cycle.
		for s := range c.uses {
			c.uses[s]++
		}
	}
	return c
}

func valueOf(ref *openapi3.SchemaRef) *openapi3.Schema {
	if ref == nil {
		return nil
	}
	return ref.Value
}

func children(s *openapi3.Schema) []*openapi3.SchemaRef {
	refs := slices.Concat(s.AllOf, s.AnyOf, s.OneOf, s.PrefixItems)
	refs = append(refs, s.Items, s.Not, s.AdditionalProperties.Schema)
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		if !readOnly(s.Properties[name]) {
			refs = append(refs, s.Properties[name])
		}
	}
	for _, pattern := range slices.Sorted(maps.Keys(s.PatternProperties)) {
		refs = append(refs, s.PatternProperties[pattern])
	}
	return slices.DeleteFunc(refs, func(ref *openapi3.SchemaRef) bool { return valueOf(ref) == nil })
}

func readOnly(ref *openapi3.SchemaRef) bool { return valueOf(ref) != nil && ref.Value.ReadOnly }

func (c *converter) convert(ref *openapi3.SchemaRef) *schema {
	s := valueOf(ref)
	switch {
	case s == nil:
		return &schema{}
	case c.names[s] != "":
		return &schema{Ref: "#/$defs/" + c.names[s]}
	case c.uses[s] == 1 || len(children(s)) == 0:
		return c.expand(s)
	case c.uses[s] == 0:
		cut := keywords(s)
		if s.Type.Includes(openapi3.TypeArray) {
			cut.Items = &schema{}
		}
		return cut
	}
	name := cmp.Or(sanitise(path.Base(ref.Ref), notInToolName), "schema")
	if _, taken := c.defs[name]; taken {
		name += "." + strconv.Itoa(len(c.defs))
	}
	c.names[s], c.defs[name] = name, nil
	c.defs[name] = c.expand(s)
	return &schema{Ref: "#/$defs/" + name}
}

func (c *converter) convertAll(refs openapi3.SchemaRefs) []*schema {
	var all []*schema
	for _, ref := range refs {
		all = append(all, c.convert(ref))
	}
	return all
}

func (c *converter) expand(s *openapi3.Schema) *schema {
	out := keywords(s)
	out.AllOf, out.AnyOf, out.OneOf = c.convertAll(s.AllOf), c.convertAll(s.AnyOf), c.convertAll(s.OneOf)
	out.PrefixItems = c.convertAll(s.PrefixItems)
	if s.Items != nil || s.Type.Includes(openapi3.TypeArray) {
		// Some vendors refuse an array with no items.
		out.Items = c.convert(s.Items)
	}
	if s.Not != nil {
		out.Not = c.convert(s.Not)
	}
	if extra := s.AdditionalProperties; extra.Schema != nil {
		out.AdditionalProperties = c.convert(extra.Schema)
	} else if extra.Has != nil {
		out.AdditionalProperties = *extra.Has
	}
	for _, pattern := range slices.Sorted(maps.Keys(s.PatternProperties)) {
		if !isPortable(pattern) {
			// Without the pattern, the members that it stands for would count as additional.
			out.AdditionalProperties = nil
			continue
		}
		if out.PatternProperties == nil {
			out.PatternProperties = map[string]*schema{}
		}
		out.PatternProperties[pattern] = c.convert(s.PatternProperties[pattern])
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		if out.Properties == nil {
			out.Properties = map[string]*schema{}
		}
		if !readOnly(s.Properties[name]) {
			out.Properties[name] = c.convert(s.Properties[name])
		}
	}
	out.Required = slices.DeleteFunc(slices.Clone(s.Required), func(name string) bool {
		return readOnly(s.Properties[name])
	})
	if s.Nullable && len(out.AllOf)+len(out.AnyOf)+len(out.OneOf) > 0 {
		return &schema{AnyOf: []*schema{out, {Type: "null"}}}
	}
	return out
}

// keywords converts all that holds no other schema, from OpenAPI 3.0's spelling where that differs.
func keywords(s *openapi3.Schema) *schema {
	if s.Always != nil && !*s.Always {
		return &schema{Not: &schema{}}
	}
	out := &schema{
		Description: domain.Shorten(cmp.Or(s.Description, s.Title), maxDescription), Format: s.Format,
		Enum: s.Enum, Const: s.Const, Default: s.Default, Deprecated: s.Deprecated, MultipleOf: s.MultipleOf,
		MinLength: s.MinLength, MaxLength: s.MaxLength, Pattern: s.Pattern,
		MinItems: s.MinItems, MaxItems: s.MaxItems, UniqueItems: s.UniqueItems,
	}
	if !isPortable(s.Pattern) {
		out.Pattern, out.Description = "", strings.TrimSpace(out.Description+" Must match the pattern "+s.Pattern)
	}
	out.Minimum, out.ExclusiveMinimum = bound(s.Min, s.ExclusiveMin)
	out.Maximum, out.ExclusiveMaximum = bound(s.Max, s.ExclusiveMax)
	types := s.Type.Slice()
	if s.Nullable && len(types) > 0 && !slices.Contains(types, openapi3.TypeNull) {
		types = append(slices.Clone(types), openapi3.TypeNull)
	}
	if len(types) == 1 {
		out.Type = types[0]
	} else if len(types) > 1 {
		out.Type = types
	}
	return out
}

func bound(limit *float64, exclusive openapi3.ExclusiveBound) (inclusive, strict *float64) {
	if exclusive.Bool != nil && *exclusive.Bool {
		return nil, limit
	}
	return limit, exclusive.Value
}

// alternatives returns the schemas with all that they are composed of.
func alternatives(refs ...*openapi3.SchemaRef) []*openapi3.Schema {
	var found []*openapi3.Schema
	seen := map[*openapi3.Schema]bool{}
	for queue := slices.Clone(refs); len(queue) > 0; queue = queue[1:] {
		if s := valueOf(queue[0]); s != nil && !seen[s] {
			seen[s], found = true, append(found, s)
			queue = append(queue, slices.Concat(s.AllOf, s.AnyOf, s.OneOf)...)
		}
	}
	return found
}

func hasType(schemas []*openapi3.Schema, name string) bool {
	return slices.ContainsFunc(schemas, func(s *openapi3.Schema) bool { return s.Type.Includes(name) })
}

func takesArray(ref *openapi3.SchemaRef) bool { return hasType(alternatives(ref), openapi3.TypeArray) }

// wantsStructure reports whether a schema takes an object or an array, and no string.
func wantsStructure(ref *openapi3.SchemaRef) bool {
	all := alternatives(ref)
	hasProperties := slices.ContainsFunc(all, func(s *openapi3.Schema) bool { return len(s.Properties) > 0 })
	return !hasType(all, openapi3.TypeString) &&
		(hasProperties || hasType(all, openapi3.TypeObject) || hasType(all, openapi3.TypeArray))
}
