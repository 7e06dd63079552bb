package apitools

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"earshot/api/mcp/tool"
	"earshot/internal/apispec/openapi"
)

const (
	// maxName is the model vendors' limit. For a tool it includes what the client puts before the name.
	maxName = 64
	// usualPrefix is the longest that VS Code adds. It is also Claude Code's for a server's name of 11 characters.
	usualPrefix = 18
	// leastRoom keeps names readable under a deployment's name so long that it must be shortened in the client.
	leastRoom = 24
	// shortestWord is how far a word is cut before whole words are dropped.
	shortestWord = 4
)

// The model vendors' rules for the names of tools and of their arguments are narrower than MCP's.
var (
	notInToolName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)
	notInArgument = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)

	// word matches a word in camelCase, snake_case or kebab-case, with the separators before it.
	word = regexp.MustCompile(`[_-]*[A-Z]*[a-z0-9]*`)
	// comparisons are spelt out in an argument's name, where sanitise would drop them.
	comparisons = strings.NewReplacer("<=", " lte ", ">=", " gte ", "!=", " not ", "<", " lt ", ">", " gt ", "!", " not ")
)

func sanitise(text string, unwanted *regexp.Regexp) string {
	if !unwanted.MatchString(text) {
		return text
	}
	return strings.Trim(unwanted.ReplaceAllString(text, "_"), "_")
}

// hashOf makes a suffix that depends on nothing but its own operation or parameter, and so is stable.
func hashOf(identity string, bytes int) string {
	sum := sha256.Sum256([]byte(identity))
	return "_" + hex.EncodeToString(sum[:bytes])
}

func withHash(name, identity string) string {
	suffix := hashOf(identity, 5)
	return name[:min(len(name), maxName-len(suffix))] + suffix
}

// prefixOf is what Claude Code puts before the names of a server's tools. Cursor's limit is looser.
func prefixOf(server string) string { return "mcp__" + server + "__" }

// toolName is what an operation is called.
type toolName struct {
	// listed is full, or a shorter name where that would not fit after a client's prefix.
	full, listed string
	// why tells why full is not the expected name, where that is so.
	why string
}

// nameTools gives a name that several operations want to the only one whose operationId is just that, or else to none.
func nameTools(operations []openapi.Operation, server string) []toolName {
	names := make([]toolName, len(operations))
	wanted, spelt := map[string]int{}, map[string]int{}
	for i, op := range operations {
		plain := cmp.Or(sanitise(op.ID, notInToolName), sanitise(strings.ToLower(op.Method)+op.Path, notInToolName))
		name := tool.Rename(plain)
		names[i] = toolName{full: name}
		if name != plain {
			names[i].why = tool.Name + " is reserved"
		}
		wanted[name]++
		if name == op.ID {
			spelt[name]++
		}
	}
	room := max(maxName-max(usualPrefix, len(prefixOf(server))), leastRoom)
	for i, op := range operations {
		name, identity := names[i].full, op.Method+" "+op.Path
		shared := wanted[name] > 1 && (name != op.ID || spelt[name] > 1)
		if shared {
			names[i].why = "another operation is also called " + name
		}
		if shared || len(name) > maxName {
			names[i].full = withHash(name, identity)
		}
		names[i].listed = names[i].full
		if len(names[i].full) > room {
			suffix := hashOf(identity, 3)
			names[i].listed = abbreviate(name, room-len(suffix)) + suffix
		}
	}
	return names
}

// abbreviate cuts the longest words first, and then drops words from the middle. The first word, often the verb,
// and the last ones, often the object, are what tells a tool from its neighbours.
func abbreviate(name string, room int) string {
	words := word.FindAllString(name, -1)
	letters := func(word string) int { return len(strings.TrimLeft(word, "_-")) }
	for excess := len(name) - room; excess > 0; {
		longest := len(words) - 1
		for i := len(words) - 1; i > 0; i-- {
			if letters(words[i]) >= letters(words[longest]) {
				longest = i
			}
		}
		switch {
		case letters(words[longest]) > shortestWord:
			words[longest] = words[longest][:len(words[longest])-1]
			excess--
		case len(words) > 2:
			middle := len(words) / 2
			excess -= len(words[middle])
			words = slices.Delete(words, middle, middle+1)
		default:
			return strings.Join(words, "")[:room]
		}
	}
	return strings.Join(words, "")
}

// nameArguments gives each parameter its argument's name and aliases.
func nameArguments(all []parameter, hasBody bool) {
	names := argumentNames(all, hasBody, comparisons.Replace)
	// A call may also name an argument without its comparison, as clients of older releases do.
	earlier := argumentNames(all, hasBody, verbatim)
	for i := range all {
		all[i].argument = names[i]
		// An agent that has read the API's docs uses the name on the wire.
		all[i].aliases = slices.DeleteFunc([]string{all[i].name, earlier[i]}, func(alias string) bool {
			return alias == bodyArgument || slices.Contains(names, alias)
		})
	}
}

// argumentNames tells parameters of one name apart by their location. The first, which is the path's, keeps it.
func argumentNames(all []parameter, hasBody bool, spell func(string) string) []string {
	taken := map[string]bool{"": true, bodyArgument: hasBody}
	names := make([]string, len(all))
	for i, p := range all {
		plain := sanitise(spell(p.name), notInArgument)
		for _, names[i] = range []string{plain, p.in + "_" + plain, withHash(plain, p.in+" "+p.name)} {
			if !taken[names[i]] && len(names[i]) <= maxName {
				break
			}
		}
		taken[names[i]] = true
	}
	return names
}
