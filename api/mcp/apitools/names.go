package apitools

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"

	"earshot/api/mcp/tool"
	"earshot/internal/apispec/openapi"
)

const maxName = 64

// The model vendors' rules for the names of tools and of their arguments are narrower than MCP's.
var (
	notInToolName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)
	notInArgument = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)
)

func tidy(text string, unwanted *regexp.Regexp) string {
	if !unwanted.MatchString(text) {
		return text
	}
	return strings.Trim(unwanted.ReplaceAllString(text, "_"), "_")
}

// withHash makes a name that depends on nothing but its own operation or parameter, and so is stable.
func withHash(name, identity string) string {
	sum := sha256.Sum256([]byte(identity))
	suffix := "_" + hex.EncodeToString(sum[:5])
	return name[:min(len(name), maxName-len(suffix))] + suffix
}

// nameTools returns each operation's tool name, and why it is not the expected one where that is so.
// Among operations that want one name, it goes to the only one whose operationId is just that, or else to none.
func nameTools(operations []openapi.Operation) (names, notes []string) {
	names, notes = make([]string, len(operations)), make([]string, len(operations))
	wanted, spelt := map[string]int{}, map[string]int{}
	for i, op := range operations {
		if names[i] = tidy(op.ID, notInToolName); names[i] == "" {
			names[i] = tidy(strings.ToLower(op.Method)+op.Path, notInToolName)
		}
		if renamed := tool.Rename(names[i]); renamed != names[i] {
			names[i], notes[i] = renamed, tool.Name+" is reserved"
		}
		wanted[names[i]]++
		if names[i] == op.ID {
			spelt[names[i]]++
		}
	}
	for i, op := range operations {
		name := names[i]
		shared := wanted[name] > 1 && (name != op.ID || spelt[name] > 1)
		if shared {
			notes[i] = "another operation is also called " + name
		}
		if shared || len(name) > maxName {
			names[i] = withHash(name, op.Method+" "+op.Path)
		}
	}
	return names, notes
}
