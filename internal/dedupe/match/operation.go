package match

import (
	"slices"
	"strings"

	"earshot/internal/apispec/surface"
	"earshot/internal/english"
)

// How likely two operations are to be one, between 0 and 1.
const (
	// slugLink is for paths that differ only where a name can stand.
	slugLink = 0.9
	// closeLink and above passes for the same operation.
	closeLink = 0.75
	// vagueLink is for an operation of which too little is known.
	vagueLink = 0.3
)

// operation is an endpoint or a named thing, such as a tool.
type operation struct {
	method, version string
	// path holds the segments after the version. One that varies is "".
	path []string
	// name is in lower case, without separators.
	name string
	// words is set for a name that may be a description, such as "editing a contact".
	words []string
}

// verbMethods holds the verbs that a tool's name has in place of a method.
var verbMethods = map[string]string{
	"get": "GET", "list": "GET", "read": "GET", "fetch": "GET", "retrieve": "GET", "create": "POST", "add": "POST",
	"update": "PATCH", "delete": "DELETE", "remove": "DELETE",
}

// notSlugs follow a collection in many APIs without naming one of its members.
var notSlugs = english.Set(`search query filter count stats summary export exports import imports bulk batch sync merge
	upload download validate verify preview lookup me all recent`)

// operationOf reads what surface.Operation.String wrote.
func operationOf(text string) operation {
	method, path, isPath := strings.Cut(text, "/")
	if !isPath || method != strings.ToUpper(method) {
		op := operation{name: surface.NameKey(text)}
		if strings.Contains(text, " ") {
			op.words = strings.Fields(text)
		}
		return op
	}
	op := operation{method: strings.TrimSpace(method)}
	for segment := range strings.FieldsFuncSeq(strings.ToLower(path), func(r rune) bool { return r == '/' || r == ':' }) {
		switch {
		case op.path == nil && segment == "api":
		case op.path == nil && surface.IsBase(segment):
			op.version = segment
		case surface.IsPlaceholder(segment):
			op.path = append(op.path, "")
		default:
			op.path = append(op.path, segment)
		}
	}
	if op.path == nil {
		op.path = []string{"/"}
	}
	return op
}

// key is the same for the usual spellings of one operation.
func (op *operation) key() uint32 { return hash(op.name + "/" + strings.Join(op.path, "/")) }

// link says how likely two operations are to be one.
func (op *operation) link(other *operation) float64 {
	switch {
	case op.path != nil && other.path != nil:
		if conflict(op.method, other.method) || conflict(op.version, other.version) {
			return 0
		}
		return linkPaths(op.path, other.path)
	case op.name == other.name && op.name != "":
		return 1
	case op.words != nil:
		return linkWords(op.words, other)
	case other.words != nil:
		return linkWords(other.words, op)
	case op.path != nil:
		return linkName(other.name, op)
	case other.path != nil:
		return linkName(op.name, other)
	case op.name == "" || other.name == "":
		return vagueLink
	}
	return 0
}

// isAcross reports whether one is an endpoint and the other has only a name, as a tool does.
func (op *operation) isAcross(other *operation) bool { return (op.path == nil) != (other.path == nil) }

func conflict(a, b string) bool { return a != "" && b != "" && a != b }

// linkPaths lets a user's name or a slug, which does not look like an id, stand for another.
func linkPaths(a, b []string) float64 {
	if len(a) != len(b) {
		return 0
	}
	link, afterCollection := 1.0, false
	for i := range a {
		isSame := a[i] == b[i] || a[i] == "" || b[i] == ""
		if !isSame && (!afterCollection || notSlugs[a[i]] || notSlugs[b[i]]) {
			return 0
		}
		if !isSame {
			link = slugLink
		}
		// A member may have a name in two parts, as in /repos/owner/name/issues.
		inName := afterCollection && i+2 < len(a) && a[i] != "" && b[i] != ""
		afterCollection = inName || a[i] == b[i] && strings.HasSuffix(a[i], "s")
	}
	return link
}

// verbOf returns the verb that starts a tool's name, if it stands for a method.
func verbOf(name string) string {
	for verb := range verbMethods {
		if strings.HasPrefix(name, verb) {
			return verb
		}
	}
	return ""
}

// takes reports whether a tool's verb can stand for an endpoint's method.
func (op *operation) takes(verb string) bool {
	return !conflict(verbMethods[verb], strings.Replace(op.method, "PUT", "PATCH", 1))
}

// linkName guesses, with no API description to say so, whether a tool such as add_cart_item is an endpoint such as
// POST /carts/{id}/items. It is the share of the name that the path and the method account for.
func linkName(name string, endpoint *operation) float64 {
	verb := verbOf(name)
	rest := name[len(verb):]
	if rest == "" {
		return vagueLink
	}
	if !endpoint.takes(verb) {
		return 0
	}
	covered, namesLast := 0, false
	for _, segment := range endpoint.path {
		before := covered
		for _, word := range parts(segment) {
			if root := strings.TrimSuffix(stem(word), "y"); strings.Contains(rest, root) {
				// What is left may be an ending.
				covered += len(root) + 2
			}
		}
		namesLast = covered > before || namesLast && segment == ""
	}
	link := min(1, float64(covered)/float64(len(rest)))
	if !namesLast {
		link /= 2
	}
	if verb == "list" && endpoint.path[len(endpoint.path)-1] == "" {
		link /= 2
	}
	return link
}

// linkWords goes by how many of a description's words the other operation has. It is never close.
func linkWords(words []string, other *operation) float64 {
	const most = 0.7
	text, count, shared := other.name+strings.Join(other.path, ""), 0.0, 0.0
	for _, word := range words {
		if root, k := classify(word); k != kindNone {
			count++
			shared += one(strings.Contains(text, root))
		}
	}
	return max(vagueLink/2, most*shared/max(1, count))
}

// api says whose API a fault was met in. Host or product holds the words of the domain, as hashes, according to
// whether it is a host name.
type api struct{ host, product []uint32 }

const maxDomainWords = 8

// hostWords say nothing about whose API it is.
var hostWords = english.Set("www api apis docs mcp rest sdk cli app developer developers the com org net io dev co ai")

func apiOf(domain string) api {
	var hashes []uint32
	words, isHost := domainWords(domain)
	for _, word := range words {
		hashes = append(hashes, hash(word))
	}
	if isHost {
		return api{host: hashes}
	}
	return api{product: hashes}
}

// domainWords gives the same for "https://API.acme.com:443/", "acme.com" and "Acme API".
func domainWords(domain string) (words []string, isHost bool) {
	domain = strings.ToLower(strings.TrimSpace(domain))
	if _, rest, ok := strings.Cut(domain, "://"); ok {
		domain = rest
	}
	if end := strings.IndexAny(domain, ":/"); end > 0 && strings.Contains(domain[:end], ".") {
		domain = domain[:end]
	}
	for word := range strings.FieldsFuncSeq(domain, func(r rune) bool { return !isWordRune(r) }) {
		if !hostWords[word] && len(words) < maxDomainWords {
			words = append(words, word)
		}
	}
	return words, strings.Contains(domain, ".") && !strings.Contains(domain, " ")
}

// compareAPIs tells two hosts apart. Free text that fits neither way may still mean the same API.
func compareAPIs(p, other *Profile) relation {
	a, b := slices.Concat(p.api.host, p.api.product), slices.Concat(other.api.host, other.api.product)
	if len(a) > len(b) {
		a, b = b, a
	}
	switch {
	case !slices.ContainsFunc(a, func(word uint32) bool { return !slices.Contains(b, word) }):
		return same
	case len(p.api.host) > 0 && len(other.api.host) > 0:
		return differs
	}
	return unknown
}
