package openapi

import (
	"slices"

	"go.yaml.in/yaml/v4"
)

var (
	// textKeys hold text, or a list of it, which YAML reads as a number unless it is quoted.
	textKeys = []string{"openapi", "version", "title", "summary", "description", "operationId", "name", "pattern", "tags"}
	// namingKeys hold a map whose keys are the author's names, not keywords.
	namingKeys = []string{
		"paths", "properties", "responses", "schemas", "parameters", "headers", "requestBodies", "content", "variables", "$defs",
	}
	// dataKeys hold the API's own data.
	dataKeys = []string{"example", "examples", "default", "enum", "const"}
)

// mend corrects the slips of hand-written descriptions whose meaning is plain, such as "version: 1.0".
// It returns a file that it cannot read as it is.
func mend(data []byte) []byte {
	var root yaml.Node
	if yaml.Unmarshal(data, &root) != nil {
		return data
	}
	mendNode(&root, "")
	mended, err := yaml.Marshal(&root)
	if err != nil {
		return data
	}
	return mended
}

// mendNode takes the keyword that the node is the value of, or is named under.
func mendNode(node *yaml.Node, under string) {
	if node.Kind != yaml.MappingNode {
		for _, child := range node.Content {
			mendNode(child, under)
		}
		return
	}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i].Value, node.Content[i+1]
		switch {
		case slices.Contains(textKeys, key), under == "variables" && slices.Contains(dataKeys, key):
			quoteNumbers(value)
		case slices.Contains(dataKeys, key):
		case key == "required" && value.ShortTag() == "!!bool" && slices.Contains([]string{"properties", "schema", "schemas", "items"}, under):
			// A schema lists its required members. Only a parameter, a header or a body takes a flag.
			*value = yaml.Node{Kind: yaml.SequenceNode}
		case slices.Contains(namingKeys, key) && value.Kind == yaml.MappingNode:
			mendNamed(value, key)
		default:
			mendNode(value, key)
		}
	}
}

// mendNamed also fills in a response or a property that was named and left blank.
func mendNamed(node *yaml.Node, under string) {
	for i := 1; i < len(node.Content); i += 2 {
		if node.Content[i].ShortTag() == "!!null" {
			node.Content[i] = &yaml.Node{Kind: yaml.MappingNode}
		}
		mendNode(node.Content[i], under)
	}
}

func quoteNumbers(node *yaml.Node) {
	for _, value := range append([]*yaml.Node{node}, node.Content...) {
		if tag := value.ShortTag(); tag == "!!int" || tag == "!!float" {
			value.Tag, value.Style = "!!str", yaml.DoubleQuotedStyle
		}
	}
}
