package openapi

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

var (
	// textKeys hold text, or a list of it, which YAML reads as a number unless it is quoted.
	textKeys = []string{"openapi", "version", "title", "summary", "description", "operationId", "name", "pattern", "tags"}
	// namingKeys hold a map whose keys are the author's names, not keywords.
	namingKeys = []string{
		"paths", "properties", "responses", "schemas", "parameters", "headers", "requestBodies", "content", "variables", "$defs",
		"patternProperties", "securitySchemes", "links", "callbacks", "webhooks", "pathItems", "examples",
	}
	// dataKeys hold the API's own data.
	dataKeys = []string{"example", "default", "enum", "const"}
)

// mend corrects the slips of hand-written descriptions whose meaning is plain, such as "version: 1.0", and
// gathers the references. It takes the keyword that the node is the value of, or is named under.
func (f *file) mend(node *yaml.Node, under string) {
	if node.Kind != yaml.MappingNode {
		for _, child := range node.Content {
			f.mend(child, under)
		}
		return
	}
	respellTuple(node)
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i].Value, node.Content[i+1]
		switch {
		case key == "$ref" && !isMapping(value), under == "mapping" && strings.Contains(value.Value, "/"):
			f.references = append(f.references, reference{node.Content[i], value, under})
		case slices.Contains(textKeys, key), under == "variables" && slices.Contains(dataKeys, key):
			quoteNumbers(value)
		case slices.Contains(dataKeys, key), under == "examples", key == "examples" && !isMapping(value):
		case key == "required" && value.ShortTag() == "!!bool" && slices.Contains([]string{"properties", "schema", "schemas", "items"}, under):
			// A schema lists its required members. Only a parameter, a header or a body takes a flag.
			*value = yaml.Node{Kind: yaml.SequenceNode}
		case slices.Contains(namingKeys, key) && isMapping(value):
			f.mendNamed(value, key)
		default:
			f.mend(value, key)
		}
	}
}

func isMapping(node *yaml.Node) bool { return node.Kind == yaml.MappingNode }

// mendNamed also fills in a response or a property that was named and left blank.
func (f *file) mendNamed(node *yaml.Node, under string) {
	for i := 1; i < len(node.Content); i += 2 {
		if node.Content[i].ShortTag() == "!!null" {
			node.Content[i] = &yaml.Node{Kind: yaml.MappingNode}
		}
		f.mend(node.Content[i], under)
	}
}

// respellTuple turns the list under "items", as drafts of JSON Schema before 2020-12 have it, into today's keywords.
func respellTuple(schema *yaml.Node) {
	if items := member(schema, "items"); items == nil || items.Kind != yaml.SequenceNode {
		return
	}
	for i := 0; i < len(schema.Content); i += 2 {
		switch key := schema.Content[i]; key.Value {
		case "items":
			key.Value = "prefixItems"
		case "additionalItems":
			key.Value = "items"
		}
	}
}

func quoteNumbers(node *yaml.Node) {
	for _, value := range append([]*yaml.Node{node}, node.Content...) {
		if tag := value.ShortTag(); tag == "!!int" || tag == "!!float" {
			value.Tag, value.Style = "!!str", yaml.DoubleQuotedStyle
		}
	}
}
