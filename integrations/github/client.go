// Package github renders problems as GitHub issues and talks to GitHub's REST API.
// It never retries: every error of a call is a *domain.Failure that tells the caller what to do.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gh "github.com/google/go-github/v60/github"

	"earshot/internal/domain"
)

const (
	defaultAPIURL  = "https://api.github.com/"
	defaultTimeout = 15 * time.Second
	pageSize       = "100"
)

// Options say where GitHub is and who Earshot is there: Token, or AppID and AppKey.
type Options struct {
	Token string
	AppID int64
	// AppKey is the App's private key in PEM form.
	AppKey string
	// APIURL is used as given. Empty means github.com.
	APIURL string
	// Timeout bounds each request.
	Timeout time.Duration
	// Throttle, if set, shares rate limits with the other processes that use the same credentials.
	Throttle Throttle
}

// Throttle remembers GitHub's demands to wait.
type Throttle interface {
	Remaining(ctx context.Context) (time.Duration, error)
	Extend(ctx context.Context, wait time.Duration) error
}

// Client is safe for concurrent use. Repositories are named "owner/name".
type Client struct {
	base        *url.URL
	timeout     time.Duration
	token       string
	app         *app
	rateLimiter rateLimiter
	login       atomic.Pointer[string]
}

// New checks the options. It makes no call.
func New(o Options) (*Client, error) {
	base, ok := domain.WebURL(strings.TrimRight(cmp.Or(o.APIURL, defaultAPIURL), "/") + "/")
	if !ok {
		return nil, errors.New("EARSHOT_GITHUB_API_URL must be an http or https URL")
	}
	c := &Client{base: base, timeout: cmp.Or(o.Timeout, defaultTimeout), token: strings.TrimSpace(o.Token), rateLimiter: rateLimiter{shared: o.Throttle}}
	if (c.token == "") == (o.AppID == 0) {
		return nil, errors.New("set either EARSHOT_GITHUB_TOKEN, or EARSHOT_GITHUB_APP_ID with EARSHOT_GITHUB_APP_KEY")
	}
	if o.AppID != 0 {
		signer, err := ghinstallation.NewAppsTransport(http.DefaultTransport, o.AppID, []byte(o.AppKey))
		if err != nil {
			return nil, fmt.Errorf("read EARSHOT_GITHUB_APP_KEY: %w", err)
		}
		c.app = &app{signer: signer}
	}
	return c, nil
}

// request is one call to the API.
type request struct {
	method string
	// repo chooses the App's installation, and is named in failures.
	repo string
	// path is relative to the API's URL, or a link that GitHub gave.
	path string
	body any
	etag string
}

func get(repo, format string, args ...any) request {
	return write(http.MethodGet, repo, nil, format, args...)
}

func write(method, repo string, body any, format string, args ...any) request {
	return request{method: method, repo: repo, body: body, path: "repos/" + repo + fmt.Sprintf(format, args...)}
}

// reply is what is left of a response once its body is decoded. Its status is 0 when none came.
type reply struct {
	status int
	header http.Header
}

var partOfIssue = regexp.MustCompile(`^repos/[^/]+/[^/]+/issues/(\d+)(/.+)$`)

// do makes a call. GitHub redirects to a transferred issue, but answers 404 for its comments and other parts,
// so those are asked for again where the issue now is.
func (c *Client) do(ctx context.Context, r request, out any) (reply, error) {
	got, err := c.authorized(ctx, r, out)
	if got.status != http.StatusNotFound || !partOfIssue.MatchString(r.path) {
		return got, err
	}
	parts := partOfIssue.FindStringSubmatch(r.path)
	var found gh.Issue
	if _, err := c.authorized(ctx, get(r.repo, "/issues/%s", parts[1]), &found); err != nil {
		return reply{}, err
	}
	issue := issueOf(r.repo, &found)
	moved := write(r.method, issue.Repo, r.body, "/issues/%d%s", issue.Number, parts[2])
	if strings.EqualFold(moved.path, r.path) {
		return got, err
	}
	return c.authorized(ctx, moved, out)
}

// authorized makes a call with the repository's credentials.
func (c *Client) authorized(ctx context.Context, r request, out any) (reply, error) {
	if c.app == nil {
		return c.send(ctx, bearer(c.token), r, out)
	}
	g, err := c.grantFor(ctx, r.repo)
	if err != nil {
		return reply{}, err
	}
	got, err := c.send(ctx, bearer(g.token), r, out)
	// After a 404, the repository may belong to another installation.
	if got.status == http.StatusUnauthorized || got.status == http.StatusNotFound {
		c.app.grants.Delete(strings.ToLower(r.repo))
	}
	if got.status == http.StatusUnauthorized {
		return got, &domain.Failure{Class: domain.FailureRetry, Cause: "GitHub refused the App's installation token; a new one will be fetched"}
	}
	return got, err
}

// send uses a new go-github client for each call. That client remembers rate limits, but misses those that
// come as 429 and can overestimate the rest by an hour, so the rateLimiter does that job.
func (c *Client) send(ctx context.Context, auth http.RoundTripper, r request, out any) (reply, error) {
	if err := c.rateLimiter.check(ctx); err != nil {
		return reply{}, err
	}
	api := gh.NewClient(&http.Client{Transport: redirectFollower{base: c.base, next: auth}, Timeout: c.timeout})
	api.BaseURL, api.UserAgent = c.base, "earshot"
	req, err := api.NewRequest(r.method, r.path, r.body)
	if err != nil {
		return reply{}, needsOperator("%q is not a repository's name; write it as owner/name", r.repo)
	}
	if r.etag != "" {
		req.Header.Set("If-None-Match", r.etag)
	}
	resp, err := api.Do(ctx, req, out)
	var got reply
	if resp != nil {
		got = reply{status: resp.StatusCode, header: resp.Header}
	}
	if err == nil || got.status == http.StatusNotModified {
		c.rateLimiter.resetBackoff()
		return got, nil
	}
	return got, c.classify(ctx, r, got, err)
}

var nextLink = regexp.MustCompile(`<([^>]+)>;\s*rel="next"`)

// next returns the link to the following page, which may hold a cursor that go-github does not know.
func (r reply) next() string {
	if m := nextLink.FindStringSubmatch(r.header.Get("Link")); m != nil {
		return m[1]
	}
	return ""
}

// list reads pages until there are no more or, if limit is not 0, until it has that many items.
func list[T any](ctx context.Context, c *Client, r request, limit int) ([]T, error) {
	var all []T
	for r.path != "" && (limit == 0 || len(all) < limit) {
		var page []T
		got, err := c.do(ctx, r, &page)
		if err != nil {
			return nil, err
		}
		all, r.path = append(all, page...), got.next()
	}
	return all, nil
}

// query starts a list's parameters. A zero since asks for everything.
func query(since time.Time, pairs ...string) string {
	values := url.Values{"per_page": {pageSize}}
	if !since.IsZero() {
		values.Set("since", since.UTC().Format(time.RFC3339))
	}
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			values.Set(pairs[i], pairs[i+1])
		}
	}
	return values.Encode()
}
