package match

import (
	"slices"
	"strings"

	"earshot/internal/apispec/surface"
	"earshot/internal/english"
)

// relation is how two submissions stand on one point.
type relation int

const (
	differs relation = iota
	unknown
	same
)

// place is where a fault was met, as hashes. Each list is empty when the submission does not say.
type place struct {
	method []uint32
	// path starts with its version, or 0. A 0 after that is a segment that varies.
	path []uint32
	name []uint32
	// nouns are the words of the path or, failing that, of the name. They link a tool to its endpoint.
	nouns []uint32
	// host or product holds the words of the domain, according to whether it is a host name.
	host, product []uint32
}

const (
	maxDomainWords = 8
	maxSegments    = 32
)

// hostWords say nothing about whose API it is.
var hostWords = english.Set("www api apis docs mcp rest sdk cli app developer developers the com org net io dev co ai")

func placeOf(op surface.Operation, domain string) place {
	var p place
	if op.Method != "" {
		p.method = []uint32{hash(op.Method)}
	}
	if op.Name != "" {
		p.name = []uint32{hash(surface.NameKey(op.Name))}
	}
	if op.Path != "" {
		p.path, p.nouns = pathHashes(op.Path), nounsOf(op.Path)
	} else if verb, rest, ok := strings.Cut(strings.ReplaceAll(op.Name, "-", "_"), "_"); ok {
		p.nouns = nounsOf(op.Name)
		if method := verbMethods[verb]; method != "" {
			p.method, p.nouns = []uint32{hash(method)}, nounsOf(rest)
		}
	}
	words, isHost := domainWords(domain)
	for _, word := range words {
		p.product = append(p.product, hash(word))
	}
	if isHost {
		p.host, p.product = p.product, nil
	}
	return p
}

var verbMethods = map[string]string{
	"get": "GET", "list": "GET", "read": "GET", "fetch": "GET", "retrieve": "GET", "create": "POST", "add": "POST",
	"update": "PATCH", "delete": "DELETE", "remove": "DELETE",
}

func nounsOf(text string) []uint32 {
	var nouns []uint32
	for segment := range strings.SplitSeq(text, "/") {
		if !surface.IsPlaceholder(segment) && !surface.IsBase(segment) {
			for _, word := range parts(segment) {
				nouns = append(nouns, hash(stem(word)))
			}
		}
	}
	return nouns[:min(len(nouns), maxSegments)]
}

func pathHashes(path string) []uint32 {
	hashes := []uint32{0}
	for segment := range strings.FieldsFuncSeq(strings.ToLower(path), func(r rune) bool { return r == '/' || r == ':' }) {
		switch {
		case len(hashes) == 1 && segment == "api":
		case len(hashes) == 1 && surface.IsBase(segment):
			hashes[0] = hash(segment)
		case surface.IsPlaceholder(segment):
			hashes = append(hashes, 0)
		default:
			hashes = append(hashes, hash(segment))
		}
	}
	return hashes[:min(len(hashes), maxSegments)]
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

// key is the same for the usual spellings of one operation. The index files a profile under it.
func (p *place) key() uint32 {
	sum := uint32(1)
	if len(p.path) == 0 && len(p.name) > 0 {
		return combine(sum, p.name[0])
	}
	for _, segment := range p.path[min(1, len(p.path)):] {
		sum = combine(sum, segment)
	}
	return sum
}

func (p *place) operation(other *place) relation {
	switch {
	case len(p.path) > 0 && len(other.path) > 0:
		if len(p.method) > 0 && len(other.method) > 0 && p.method[0] != other.method[0] {
			return differs
		}
		return comparePaths(p.path, other.path)
	case len(p.name) > 0 && len(other.name) > 0:
		if p.name[0] == other.name[0] {
			return same
		}
		return differs
	case len(p.path) > 0:
		return other.names(p)
	case len(other.path) > 0:
		return p.names(other)
	}
	return unknown
}

// names guesses, with no template to say so, whether a tool such as create_order is an endpoint such as POST /orders.
func (p *place) names(endpoint *place) relation {
	if len(p.nouns) == 0 || len(endpoint.nouns) == 0 {
		return unknown
	}
	methodFits := len(p.method) == 0 || len(endpoint.method) == 0 || p.method[0] == endpoint.method[0]
	switch {
	case methodFits && slices.Contains(p.nouns, endpoint.nouns[len(endpoint.nouns)-1]):
		return same
	case slices.ContainsFunc(p.nouns, func(noun uint32) bool { return slices.Contains(endpoint.nouns, noun) }):
		return unknown
	}
	return differs
}

// comparePaths lets a placeholder stand for a slug that did not look like an id.
func comparePaths(a, b []uint32) relation {
	if len(a) != len(b) {
		return differs
	}
	for i := range a {
		if a[i] != b[i] && a[i] != 0 && b[i] != 0 {
			return differs
		}
	}
	return same
}

// domain tells two hosts apart. Free text that fits neither way may still mean the same API.
func (p *place) domain(other *place) relation {
	a, b := slices.Concat(p.host, p.product), slices.Concat(other.host, other.product)
	if len(a) > len(b) {
		a, b = b, a
	}
	switch {
	case !slices.ContainsFunc(a, func(word uint32) bool { return !slices.Contains(b, word) }):
		return same
	case len(p.host) > 0 && len(other.host) > 0:
		return differs
	}
	return unknown
}
