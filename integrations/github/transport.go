package github

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
)

const maxRedirects = 5

// bearer signs requests with a token.
type bearer string

func (b bearer) RoundTrip(req *http.Request) (*http.Response, error) {
	req.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(req)
}

// redirectFollower follows the redirects of renamed repositories and transferred issues. Unlike Go's own client it
// keeps a write's method and body on a 301, and it hands next, which adds credentials, only the API's own host.
type redirectFollower struct {
	base *url.URL
	next http.RoundTripper
}

func (f redirectFollower) RoundTrip(req *http.Request) (*http.Response, error) {
	to := req.URL
	for range maxRedirects {
		if to.Scheme != f.base.Scheme || !strings.EqualFold(to.Host, f.base.Host) {
			return nil, needsOperator("GitHub pointed to another host, %s://%s, which gets no credentials; check EARSHOT_GITHUB_API_URL", to.Scheme, to.Host)
		}
		if req.Method != http.MethodGet && resource(to) != resource(req.URL) {
			return nil, needsOperator("GitHub redirected a write to a different resource; check EARSHOT_GITHUB_API_URL and the repository's name")
		}
		resp, err := f.hop(req, to)
		if err != nil {
			return nil, err
		}
		location, err := resp.Location()
		if resp.StatusCode/100 != 3 || err != nil {
			return resp, nil //nolint:nilerr // A response with no location is the answer.
		}
		_ = resp.Body.Close()
		to = location
	}
	return nil, needsOperator("GitHub redirected %d times; check EARSHOT_GITHUB_API_URL", maxRedirects)
}

func (f redirectFollower) hop(req *http.Request, to *url.URL) (*http.Response, error) {
	hop := req.Clone(req.Context())
	hop.URL, hop.Host = to, ""
	if req.GetBody != nil {
		body, err := req.GetBody()
		if err != nil {
			return nil, fmt.Errorf("copy the request: %w", err)
		}
		hop.Body = body
	}
	return f.next.RoundTrip(hop)
}

// resource is the kind of thing that a URL names, such as "comments", or "" for a numbered one.
// A comment that was redirected to its issue would replace the body.
func resource(u *url.URL) string { return strings.TrimRight(path.Base(u.Path), "0123456789") }
