package spans

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"earshot/internal/apispec/surface"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
)

const (
	// maxPath is the most of an operation's path that is kept, and maxTarget the most of a URL that is read.
	maxPath   = 200
	maxTarget = 2000
	// longestName is the length past which a segment of a URL is taken for a key.
	longestName = 24
)

// target is a span's route or, when it has none, the path that was asked for.
type target struct {
	workspace *config.Workspace
	method    string
	text      string
	routed    bool
}

func (s *serverSpan) target(workspace *config.Workspace) target {
	t := target{workspace: workspace, method: s.method, text: s.attribute("http.route")}
	// A span's name should be its method and route, but some have the path there. Only a parameter tells which.
	if _, route, named := strings.Cut(s.Name, " /"); t.text == "" && named &&
		slices.ContainsFunc(strings.Split(route, "/"), surface.IsPlaceholder) {
		t.text = "/" + route
	}
	// A route that takes everything, as a proxy's does, names no operation.
	if t.routed = strings.Trim(t.text, "/*") != ""; !t.routed {
		t.text, _, _ = strings.Cut(s.attribute(targetNames...), "?")
	}
	t.text = t.text[:min(len(t.text), maxTarget)]
	return t
}

// path spells a target as problems spell their operation. That leaves out the host, the query and every id.
func (b *Batch) path(t target) string {
	if path, known := b.paths[t]; known {
		return path
	}
	text := protocol.Storable(t.text)
	if _, rest, isURL := strings.Cut(text, "://"); isURL && !strings.HasPrefix(text, "/") {
		_, text, _ = strings.Cut(rest, "/")
	} else if _, rest, hasMethod := strings.Cut(text, " /"); hasMethod && t.routed {
		text = rest
	}
	text = b.redactor.Text("/" + strings.TrimPrefix(text, "/"))
	if !t.routed {
		text = maskKeys(text)
	}
	path := cmp.Or(domain.Shorten(surface.Parse(t.method+" "+text, t.workspace.Templates()).Path, maxPath), "/")
	b.paths[t] = path
	return path
}

// maskKeys hides what surface.Parse would take for a name: a segment that is long, has parameters, or mixes cases
// as a random key does.
func maskKeys(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		capitals := 0
		for _, r := range segment {
			if unicode.IsUpper(r) {
				capitals++
			}
		}
		if len(segment) > longestName || capitals > 3 || strings.ContainsAny(segment, ";=[") {
			segments[i] = surface.Placeholder
		}
	}
	return strings.Join(segments, "/")
}
