package config

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/getkin/kin-openapi/openapi3"
	"golang.org/x/net/http/httpguts"

	"earshot/internal/apispec/openapi"
)

// DefaultFeedbackPerHour is a deployment's limit on give_feedback unless it sets its own.
const DefaultFeedbackPerHour = 1000

const defaultDeploymentTimeout = 30 * time.Second

// Deployment is an MCP endpoint that Earshot hosts. It has either OpenAPI and Upstream, or MCP.
type Deployment struct {
	Name     string        `yaml:"name"`
	OpenAPI  string        `yaml:"openapi"`
	Upstream string        `yaml:"upstream"`
	MCP      string        `yaml:"mcp"`
	Timeout  time.Duration `yaml:"timeout"`
	// Include and Exclude choose among OpenAPI's operations. With no Include, all are included.
	Include []Selector `yaml:"include"`
	Exclude []Selector `yaml:"exclude"`
	// SchemaDepth is how many levels of nested objects a tool's schema spells out, or 0 for all.
	SchemaDepth int `yaml:"schema_depth"`
	// Headers go with every request to the upstream. ${NAME} in a value is a variable of the environment.
	Headers map[string]Secret `yaml:"headers"`
	// ForwardHeaders carry callers' own credentials, beside Authorization and OpenAPI's security schemes.
	ForwardHeaders []string `yaml:"forward_headers"`
	// RequireToken is always set for a deployment that may hold a credential of its own.
	RequireToken bool `yaml:"require_token"`
	// MonthlyQuota is the most tool calls in a calendar month, or 0 for no limit.
	MonthlyQuota    int64 `yaml:"monthly_quota"`
	FeedbackPerHour int   `yaml:"feedback_per_hour"`

	document *openapi3.T
	target   *url.URL
}

// Document returns the parsed OpenAPI file, or nil if there is none. It is shared, so do not change it.
func (d *Deployment) Document() *openapi3.T { return d.document }

// Target returns the parsed MCP or Upstream. It is shared, so do not change it.
func (d *Deployment) Target() *url.URL { return d.target }

// Serves reports whether the filters let an operation through.
func (d *Deployment) Serves(tool, short string, op openapi.Operation, tags []string) bool {
	matches := func(s Selector) bool { return s.Matches(tool, short, op, tags) }
	return (len(d.Include) == 0 || slices.ContainsFunc(d.Include, matches)) && !slices.ContainsFunc(d.Exclude, matches)
}

// Selector picks operations: "tag:GLOB", "/PATH/GLOB", "METHOD /PATH/GLOB", or a glob of a tool's name or operationId.
type Selector string

// Matches reports whether it picks the operation that is served as that tool. The short name, which is
// listed in place of a long one, must be given whole: a glob could match its abbreviations by chance.
func (s Selector) Matches(tool, short string, op openapi.Operation, tags []string) bool {
	if tag, ok := strings.CutPrefix(string(s), "tag:"); ok {
		return slices.ContainsFunc(tags, Glob(strings.TrimSpace(tag)).Matches)
	}
	if words := strings.Fields(string(s)); len(words) == 2 && strings.EqualFold(words[0], op.Method) {
		return words[1] == "*" || Glob(words[1]).Matches(op.Path)
	}
	if strings.HasPrefix(string(s), "/") {
		return Glob(s).Matches(op.Path)
	}
	return Glob(s).Matches(tool) || strings.EqualFold(string(s), short) || Glob(s).Matches(op.ID)
}

func (l *loader) checkDeployment(key string, d *Deployment) {
	if l.written(key + ".timeout") {
		positive(l, key+".timeout", d.Timeout)
	}
	if l.written(key + ".feedback_per_hour") {
		positive(l, key+".feedback_per_hour", d.FeedbackPerHour)
	}
	if d.SchemaDepth < 0 || d.SchemaDepth > 0 && d.OpenAPI == "" {
		l.fault(key+".schema_depth", "cannot be negative, and applies only to openapi")
	}
	d.Timeout, d.FeedbackPerHour = cmp.Or(d.Timeout, defaultDeploymentTimeout), cmp.Or(d.FeedbackPerHour, DefaultFeedbackPerHour)
	switch {
	case d.MCP != "" && d.OpenAPI == "" && d.Upstream == "":
		l.checkURL(key+".mcp", d.MCP)
		if len(d.Include)+len(d.Exclude) > 0 {
			l.fault(key, "has include or exclude, which apply only to openapi")
		}
	case d.MCP == "" && d.OpenAPI != "":
		d.document = l.document(key+".openapi", &d.OpenAPI)
		l.checkUpstream(key+".upstream", d)
	default:
		l.fault(key, "needs either openapi and upstream, or mcp")
	}
	for list, selectors := range map[string][]Selector{".include": d.Include, ".exclude": d.Exclude} {
		var globs []Glob
		for _, selector := range selectors {
			globs = append(globs, Glob(selector))
		}
		l.checkGlobs(key+list, globs)
	}
	l.checkHeaders(key, d)
	d.target, _ = url.Parse(cmp.Or(d.MCP, d.Upstream)) // checkURL has reported any fault.
	if d.target != nil && (len(d.Headers) > 0 || d.target.User != nil || d.target.RawQuery != "") {
		if l.written(key+".require_token") && !d.RequireToken {
			l.fault(key+".require_token", "cannot be false: with headers, or a password or query in its URL, the deployment would be an open proxy")
		}
		d.RequireToken = true
	}
}

// checkUpstream falls back on the description's first server, which also completes an upstream that is only its host.
func (l *loader) checkUpstream(key string, d *Deployment) {
	described := ""
	if d.document != nil && len(d.document.Servers) > 0 {
		server := d.document.Servers[0]
		described = server.URL
		for name, value := range server.Variables {
			if value != nil {
				described = strings.ReplaceAll(described, "{"+name+"}", value.Default)
			}
		}
	}
	given, err := url.Parse(d.Upstream)
	switch {
	case d.Upstream == "" && !strings.Contains(described, "://"):
		if d.document != nil {
			l.fault(key, "is required, since the description names no server by its full URL (on the command line: --upstream)")
		}
		return
	case d.Upstream == "":
		d.Upstream = described
	case err != nil || given.Path != "" || given.RawQuery != "":
	case strings.HasPrefix(described, d.Upstream+"/"):
		d.Upstream = described
	case strings.HasPrefix(described, "/") && !strings.HasPrefix(described, "//"):
		d.Upstream += described
	}
	l.checkURL(key, d.Upstream)
}

func (l *loader) checkHeaders(key string, d *Deployment) {
	for name, value := range d.Headers {
		key := key + ".headers." + name
		l.expand(key, &value)
		if !httpguts.ValidHeaderFieldName(name) || strings.ContainsFunc(string(value), unicode.IsControl) {
			l.fault(key, "must be a header's name and a value on one line")
		}
		d.Headers[name] = value
	}
	for i, name := range d.ForwardHeaders {
		if !httpguts.ValidHeaderFieldName(name) {
			l.fault(item(key+".forward_headers", i), "must be the name of a header")
		}
	}
}
