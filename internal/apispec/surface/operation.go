// Package surface reads what a report is about: the operation, however the agent spelled it, and the HTTP status.
package surface

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Placeholder stands for a path segment that varies from call to call.
const Placeholder = "{id}"

// maxSegments bounds the work on a path. No real API nests deeper.
const maxSegments = 24

// Operation is a surface in one spelling: a path, with its method when known, or else a name.
type Operation struct {
	Method string
	Path   string
	// Name is a tool, command or SDK method, in lower case. It stands beside a path only when a template links the two.
	Name string
}

// String gives "POST /v1/orders/{id}", the path alone, or the name.
func (o Operation) String() string {
	if o.Path == "" {
		return o.Name
	}
	return strings.TrimSpace(o.Method + " " + o.Path)
}

// Fits reports whether two operations can be the same one. A path with no method fits it with any.
func (o Operation) Fits(other Operation) bool {
	if o.Path == "" || other.Path == "" {
		return o.Name != "" && o.Name == other.Name
	}
	return strings.EqualFold(o.Path, other.Path) && (o.Method == other.Method || o.Method == "" || other.Method == "")
}

var (
	methods    = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
	nameLabels = []string{"mcp", "tool", "tools/call", "$"}
	// A placeholder may hold spaces, as in {order id}.
	bracketed    = regexp.MustCompile(`\$?\{\{?[^{}/]*\}\}?|<[^<>/]*>|\[[^\[\]/]*\]`)
	numberedWord = regexp.MustCompile(`^[a-z_-]+\d+$`)
	version      = regexp.MustCompile(`^[vV]\d+(\.\d+)?([a-z]+\d*)?$`)
)

// Parse reads a surface. Templates, which may be nil, settle which segments vary and what a name stands for.
func Parse(text string, t *Templates) Operation {
	method := ""
	words := strings.Fields(bracketed.ReplaceAllString(text, Placeholder))
	for i, word := range words {
		word = strings.Trim(word, "`'\"(),;")
		head, rest, _ := strings.Cut(word, ":")
		if upper := strings.ToUpper(head); method == "" && slices.Contains(methods, upper) {
			method, word = upper, rest
		}
		// A path further into a command line is one of its arguments.
		if path, ok := pathOf(word, method != ""); ok && (method != "" || i < 2) {
			return resolvePath(method, segmentsOf(path), t)
		}
	}
	if len(words) == 2 && method != "" && words[0] == method {
		return resolvePath(method, segmentsOf(words[1]), t)
	}
	return t.byName(nameOf(words))
}

// pathOf returns the path in a word that is a URL, a host with a path, or a path.
func pathOf(word string, afterMethod bool) (string, bool) {
	if _, rest, ok := strings.Cut(word, "://"); ok && !strings.HasPrefix(word, "/") {
		_, path, _ := strings.Cut(rest, "/")
		return path, true
	}
	first, path, ok := strings.Cut(word, "/")
	switch {
	case !ok:
		return "", false
	case version.MatchString(first) || first == "api":
		return word, true
	case first == "" || first == Placeholder || strings.ContainsAny(first, ".:"):
		return path, true
	}
	return word, afterMethod
}

func segmentsOf(path string) []string {
	if end := strings.IndexAny(path, "?#"); end >= 0 {
		path = path[:end]
	}
	segments := strings.FieldsFunc(strings.TrimRight(path, ".:"), func(r rune) bool { return r == '/' })
	return segments[:min(len(segments), maxSegments)]
}

func resolvePath(method string, segments []string, t *Templates) Operation {
	if op, ok := t.byPath(method, segments); ok {
		return op
	}
	// Capitals mark a key, unless the whole path is written in them.
	shouted := !strings.ContainsFunc(strings.Join(segments, ""), unicode.IsLower)
	first := len(segments) - len(withoutBase(segments))
	for i, segment := range segments {
		subject, verb := cutVerb(segment)
		// A path starts with a collection, even one that ends in a number.
		collection := i == first && numberedWord.MatchString(subject)
		if IsPlaceholder(subject) || !collection && IsID(subject) || !shouted && isCapitals(subject) {
			subject = Placeholder
		}
		segments[i] = strings.ToLower(subject + verb)
	}
	return Operation{Method: method, Path: "/" + strings.Join(segments, "/")}
}

// cutVerb separates a custom method, as in "job_17:cancel".
func cutVerb(segment string) (subject, verb string) {
	if at := strings.LastIndexByte(segment, ':'); at > 0 && !strings.ContainsFunc(segment[at:], unicode.IsDigit) {
		return segment[:at], segment[at:]
	}
	return segment, ""
}

// nameOf drops what varies between calls: flags, arguments and the prefixes that MCP clients add.
func nameOf(words []string) string {
	var kept []string
	for _, word := range words {
		word, _, called := strings.Cut(strings.Trim(word, "`'\"(),;:"), "(")
		if len(kept) > 0 && strings.HasPrefix(word, "-") {
			break
		}
		lower := strings.ToLower(word)
		if parts := strings.SplitN(lower, "__", 3); len(parts) == 3 && parts[0] == "mcp" {
			lower = parts[2]
		}
		lower = strings.TrimPrefix(strings.TrimPrefix(lower, "mcp:"), "tool:")
		argument := len(kept) > 0 && (IsID(word) || IsPlaceholder(word) || strings.Contains(word, "/"))
		if lower != "" && !argument && (len(words) == 1 || !slices.Contains(nameLabels, lower)) {
			kept = append(kept, lower)
		}
		if called {
			break
		}
	}
	return strings.Join(kept, " ")
}
