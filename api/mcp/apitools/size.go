package apitools

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"earshot/api/mcp/tool"
)

const (
	// maxTools is how many tools VS Code, and the APIs of OpenAI and Gemini, take in one request.
	maxTools = 128
	// maxListBytes is about 50,000 tokens, a quarter of a usual context, which many clients spend on every request.
	maxListBytes = 200_000
)

// Size is how much of a client's list some tools take up.
type Size struct{ Tools, Bytes int }

func (s *Size) add(definition *sdk.Tool) {
	encoded, _ := json.Marshal(definition) // Its schema was encoded when it was defined.
	s.Tools++
	s.Bytes += len(encoded) + len(",")
}

// String gives the bytes in the unit that suits them.
func (s Size) String() string {
	if s.Bytes >= 1e6 {
		return fmt.Sprintf("%.1f MB", float64(s.Bytes)/1e6)
	}
	return fmt.Sprintf("%d kB", (s.Bytes+999)/1000)
}

// Size measures the list that a client gets, give_feedback included.
func (c Catalog) Size() Size {
	var size Size
	size.add(tool.Definition(false))
	for _, t := range c.Tools {
		size.add(t.Definition)
	}
	return size
}

// Warning tells why clients cannot take a list of tools, and what to do about it.
type Warning struct{ Detail, Fix string }

// Warnings is empty for a list that the usual clients take from a server of that name.
func (c Catalog) Warnings(server string) []Warning {
	const filter = "Choose operations with include or exclude, or share them among several deployments."
	var warnings []Warning
	size := c.Size()
	if size.Tools > maxTools {
		warnings = append(warnings, Warning{
			fmt.Sprintf("The list has %d tools (%s). VS Code and some models take at most %d, from all servers together.",
				size.Tools, size, maxTools),
			filter,
		})
	}
	if size.Bytes > maxListBytes {
		warnings = append(warnings, Warning{
			fmt.Sprintf("The list is %s, or about %dk tokens, which many clients send to the model with every request.",
				size, size.Bytes/4000),
			filter + " Set schema_depth to spell out fewer levels of each body.",
		})
	}
	if longest := maxName - leastRoom - len(prefixOf("")); len(server) > longest {
		warnings = append(warnings, Warning{
			fmt.Sprintf("After the prefix %s, a tool's name may pass the limit of %d characters.", prefixOf(server), maxName),
			fmt.Sprintf("Give the deployment a name of at most %d characters.", longest),
		})
	}
	return warnings
}

// Group is the tools that one filter picks.
type Group struct {
	Selector string
	Size
}

// Groups divides the tools by their first tag, or else by the start of their path. The largest come first.
func (c Catalog) Groups() []Group {
	shared := sharedSegments(c.Tools)
	sizes := map[string]Size{}
	for _, t := range c.Tools {
		segments := strings.Split(t.template, "/")
		selector := strings.Join(segments[:min(shared+1, len(segments))], "/") + "/**"
		if len(t.Tags) > 0 {
			selector = "tag:" + t.Tags[0]
		}
		size := sizes[selector]
		size.add(t.Definition)
		sizes[selector] = size
	}
	var groups []Group
	for _, selector := range slices.Sorted(maps.Keys(sizes)) {
		groups = append(groups, Group{selector, sizes[selector]})
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return groups
}

// sharedSegments counts the segments that all paths start with, such as a version, and the empty one before them.
func sharedSegments(tools []*Tool) int {
	var shared []string
	for i, t := range tools {
		segments := strings.Split(t.template, "/")
		if i == 0 {
			shared = segments
		}
		same := 0
		for same < min(len(shared), len(segments)) && shared[same] == segments[same] {
			same++
		}
		shared = shared[:same]
	}
	return len(shared)
}
