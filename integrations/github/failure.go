package github

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"earshot/internal/domain"
)

func needsOperator(format string, args ...any) *domain.Failure {
	return &domain.Failure{Class: domain.FailureOperator, Cause: fmt.Sprintf(format, args...)}
}

// IsGone reports whether the error says that an issue was deleted, or takes no more comments.
func IsGone(err error) bool { return domain.IsFailure(err, domain.FailureGone) }

// classify words every cause itself, because GitHub's messages can quote what was sent.
func (c *Client) classify(ctx context.Context, r request, got reply, err error) *domain.Failure {
	if f, ok := errors.AsType[*domain.Failure](err); ok {
		return f
	}
	if got.status < http.StatusMultipleChoices || got.status >= http.StatusInternalServerError || got.status == http.StatusRequestTimeout {
		return unanswered(r, got.status, err)
	}
	said := strings.ToLower(explanation(err))
	if isThrottle(got, said) {
		return c.rateLimiter.limit(ctx, got.header)
	}
	return refused(r, got.status, said, err)
}

// unanswered classes a call that got no usable answer. A write may still have been carried out.
func unanswered(r request, status int, err error) *domain.Failure {
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		return &domain.Failure{Class: domain.FailureRetry, Cause: "GitHub cannot be reached: " + op.Error()}
	}
	f := &domain.Failure{Class: domain.FailureUncertain, Cause: fmt.Sprintf("GitHub answered %d", status)}
	if r.method == http.MethodGet {
		f.Class = domain.FailureRetry
	}
	if status == 0 {
		f.Cause = "GitHub did not answer: " + err.Error()
	} else if status < http.StatusMultipleChoices {
		f.Cause = "GitHub's answer could not be read; if this lasts, check EARSHOT_GITHUB_API_URL"
	}
	return f
}

// explanation is everything that GitHub said about a refusal.
func explanation(err error) string {
	if _, ok := errors.AsType[*gh.AbuseRateLimitError](err); ok {
		return "rate limit"
	}
	e, ok := errors.AsType[*gh.ErrorResponse](err)
	if !ok {
		return ""
	}
	said := e.Message
	for _, detail := range e.Errors {
		said += " " + detail.Message
	}
	return said
}

func isThrottle(got reply, said string) bool {
	switch got.status {
	case http.StatusTooManyRequests:
		return true
	case http.StatusForbidden:
		return got.header.Get("Retry-After") != "" || got.header.Get("X-RateLimit-Remaining") == "0" || strings.Contains(said, "rate limit")
	default:
		return strings.Contains(said, "submitted too quickly")
	}
}

func refused(r request, status int, said string, err error) *domain.Failure {
	gone := func(cause string) *domain.Failure { return &domain.Failure{Class: domain.FailureGone, Cause: cause} }
	commenting := r.method == http.MethodPost && strings.HasSuffix(r.path, "/comments")
	switch {
	case status == http.StatusUnauthorized:
		return needsOperator("GitHub refused the credentials; replace EARSHOT_GITHUB_TOKEN, or check EARSHOT_GITHUB_APP_ID and EARSHOT_GITHUB_APP_KEY")
	case strings.Contains(said, "archived"):
		return archived(r.repo)
	case commenting && strings.Contains(said, "locked"):
		return gone("the issue is locked")
	case commenting && strings.Contains(said, "commenting is disabled"):
		return gone("the issue holds as many comments as GitHub allows")
	case status == http.StatusGone && strings.Contains(r.path, "/issues/") && !strings.Contains(said, "disabled"):
		return gone("the issue was deleted")
	case status == http.StatusGone:
		return issuesOff(r.repo)
	case status == http.StatusNotFound:
		return needsOperator("GitHub cannot find %s or the item in it; check the name, and that Earshot's token or App has access", r.repo)
	case status == http.StatusForbidden:
		return denied(r.repo)
	default:
		return needsOperator("GitHub refused a request to %s with %d%s; check the route's github settings", r.repo, status, invalidFields(err))
	}
}

func archived(repo string) *domain.Failure {
	return needsOperator("%s is archived; unarchive it, or route to another repository", repo)
}

func issuesOff(repo string) *domain.Failure {
	return needsOperator("%s has issues turned off; turn them on in its settings, or route to another repository", repo)
}

func denied(repo string) *domain.Failure {
	return needsOperator("GitHub denied access to %s; give Earshot's token or App write access to Issues and read access to Contents", repo)
}

func invalidFields(err error) string {
	var fields string
	if e, ok := errors.AsType[*gh.ErrorResponse](err); ok {
		for _, detail := range e.Errors {
			fields += fmt.Sprintf(" (%s: %s)", detail.Field, detail.Code)
		}
	}
	return domain.Shorten(fields, 200)
}
