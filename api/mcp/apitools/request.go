package apitools

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/getkin/kin-openapi/openapi3"
)

const (
	// Servers may drop the connection on a larger URL or header, which would be recorded as their outage.
	maxURLBytes, maxHeaderBytes = 32 << 10, 8 << 10
	// maxEscapeLayers is how many servers on the way are assumed to each decode a path once more.
	maxEscapeLayers = 4
)

var (
	// Servers differ: some take a backslash for a slash, or drop what follows a semicolon, or trailing blanks.
	dotSegment    = regexp.MustCompile(`(^|[/\\])\.\.?[\s\x00]*($|[/\\;?#])`)
	percentEscape = regexp.MustCompile(`%[0-9A-Fa-f]{2}`)
)

// hasDotSegment reports whether any server could read a dot segment in an escaped path.
func hasDotSegment(path string) bool {
	for range maxEscapeLayers {
		if dotSegment.MatchString(path) {
			return true
		}
		decoded := percentEscape.ReplaceAllStringFunc(path, func(escaped string) string {
			char, _ := url.PathUnescape(escaped)
			return char
		})
		if decoded == path {
			return false
		}
		path = decoded
	}
	return true
}

// request builds the upstream request. Its error is the agent's to read.
func (t *Tool) request(ctx context.Context, base *url.URL, args arguments, caller http.Header) (*http.Request, error) {
	path, err := t.fillPath(args)
	if err != nil {
		return nil, err
	}
	header, query, err := t.place(args, caller)
	if err != nil {
		return nil, err
	}
	body := ""
	if value, given := args[bodyArgument]; given && t.body != nil {
		var contentType string
		if body, contentType, err = t.body.write(value); err != nil {
			return nil, err
		}
		header.Set("Content-Type", contentType)
	}
	address := locate(base, path, query)
	if len(address) > maxURLBytes {
		return nil, fmt.Errorf("the path and query come to more than %d KiB", maxURLBytes>>10)
	}
	request, err := http.NewRequestWithContext(ctx, t.Method, address, strings.NewReader(body))
	if err != nil {
		// The error would quote the URL, which can hold a key.
		return nil, errors.New("the arguments do not make a valid URL")
	}
	request.Header = header
	return request, nil
}

// place puts the arguments and the caller's credentials in the headers and the query.
func (t *Tool) place(args arguments, caller http.Header) (http.Header, []string, error) {
	header := http.Header{"Accept": {t.accept}, "User-Agent": {"Earshot"}}
	pairs := map[string][]string{}
	for _, p := range t.parameters {
		value, given := args[p.argument]
		switch {
		case !given || p.in == openapi3.ParameterInPath:
		case p.in == openapi3.ParameterInHeader:
			line := p.inline(p.name, value, verbatim)
			if strings.ContainsFunc(line, unicode.IsControl) {
				return nil, nil, fmt.Errorf("%s goes in a header, so it cannot hold a line break or a control character", p.argument)
			}
			header.Set(p.name, line)
		default:
			pairs[p.in] = append(pairs[p.in], p.pairs(p.name, value)...)
		}
	}
	for _, c := range t.credentials {
		switch value := caller.Get(c.header); {
		case value == "":
		case c.in == openapi3.ParameterInHeader:
			header.Set(c.header, value)
		case c.in == openapi3.ParameterInCookie:
			pairs[c.in] = append(pairs[c.in], (&http.Cookie{Name: c.header, Value: value}).String())
		default:
			pairs[c.in] = append(pairs[c.in], escape(c.header)+"="+escape(value))
		}
	}
	if cookies := pairs[openapi3.ParameterInCookie]; len(cookies) > 0 {
		header.Set("Cookie", strings.Join(cookies, "; "))
	}
	for name := range header {
		if len(header.Get(name)) > maxHeaderBytes {
			return nil, nil, fmt.Errorf("the header %s comes to more than %d KiB", name, maxHeaderBytes>>10)
		}
	}
	return header, pairs[openapi3.ParameterInQuery], nil
}

// fillPath returns the escaped path.
func (t *Tool) fillPath(args arguments) (string, error) {
	var path strings.Builder
	literal := func(text string) { path.WriteString((&url.URL{Path: text}).EscapedPath()) }
	done := 0
	for _, span := range placeholder.FindAllStringIndex(t.template, -1) {
		name := t.template[span[0]+1 : span[1]-1]
		p := t.parameters[slices.IndexFunc(t.parameters, func(p parameter) bool { return p.in == openapi3.ParameterInPath && p.name == name })]
		value := p.inline(p.name, args[p.argument], escape)
		if strings.ReplaceAll(value, "%2F", "") == "" {
			// The request would reach the collection, and a DELETE all that is in it.
			return "", fmt.Errorf("%s goes in the path, so it cannot be empty", p.argument)
		}
		literal(t.template[done:span[0]])
		path.WriteString(value)
		done = span[1]
	}
	literal(t.template[done:])
	if hasDotSegment(path.String()) {
		return "", errors.New(`a path argument cannot be "." or "..", or hold either between slashes`)
	}
	return path.String(), nil
}

// locate puts a path and query under the base URL. The base's own query comes first, and no argument repeats a name of it.
func locate(base *url.URL, path string, query []string) string {
	if base.RawQuery != "" {
		fixed := base.Query()
		query = slices.DeleteFunc(query, func(pair string) bool {
			name, _, _ := strings.Cut(pair, "=")
			name, _ = url.QueryUnescape(name)
			return fixed.Has(name)
		})
		query = slices.Insert(query, 0, base.RawQuery)
	}
	address := (&url.URL{Scheme: base.Scheme, User: base.User, Host: base.Host}).String() + strings.TrimRight(base.EscapedPath(), "/") + path
	if len(query) > 0 {
		address += "?" + strings.Join(query, "&")
	}
	return address
}
