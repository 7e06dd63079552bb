package slack

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strings"
	"time"

	slackapi "github.com/slack-go/slack"

	"earshot/integrations/internal/prose"
	"earshot/internal/domain"
)

// defaultRetryAfter is the wait after a 429 that names none.
const defaultRetryAfter = 30 * time.Second

const (
	fixToken    = "set EARSHOT_SLACK_BOT_TOKEN to the Bot User OAuth Token on the app's OAuth & Permissions page"
	fixInvite   = "invite the app to the channel with /invite @Earshot"
	fixScopes   = "add the scopes of deploy/slack-manifest.yaml to the app, then reinstall it"
	fixArchived = "unarchive the channel, or configure another"
	fixURL      = "check EARSHOT_SLACK_API_URL and any proxy in between"
)

var classes = map[string]domain.FailureClass{
	"ratelimited":         domain.FailureRetry,
	"rate_limited":        domain.FailureRetry,
	"service_unavailable": domain.FailureRetry,
	"request_timeout":     domain.FailureRetry,
	"team_added_to_org":   domain.FailureRetry,
	"org_login_required":  domain.FailureRetry,
	"update_failed":       domain.FailureRetry,

	"internal_error": domain.FailureUncertain,
	"fatal_error":    domain.FailureUncertain,

	"message_not_found":       domain.FailureGone,
	"thread_not_found":        domain.FailureGone,
	"cant_update_message":     domain.FailureGone,
	"cant_delete_message":     domain.FailureGone,
	"edit_window_closed":      domain.FailureGone,
	"cannot_reply_to_message": domain.FailureGone,
}

var fixes = map[string]string{
	"invalid_auth":           fixToken,
	"not_authed":             fixToken,
	"not_allowed_token_type": fixToken,
	"token_revoked":          "reinstall the app, then " + fixToken,
	"token_expired":          "turn off token rotation for the app, then " + fixToken,
	"account_inactive":       "reinstall the app, then " + fixToken,
	"missing_scope":          fixScopes,
	"channel_not_found":      "check the channel's id or name, and " + fixInvite,
	"not_in_channel":         fixInvite,
	"trigger_expired":        "click again",
	"expired_trigger_id":     "click again",
	"is_archived":            fixArchived,
	"is_inactive":            fixArchived,
}

// Only text of this form is copied from an answer, so that a proxy's echo of the request cannot leak the token.
var (
	errorCode = regexp.MustCompile(`^[a-z_]{1,60}$`)
	scopeList = regexp.MustCompile(`^[a-z:.,]{1,120}$`)
)

// errNoAnswer stands for an HTTP 200 that is not Slack's.
var errNoAnswer = errors.New("the answer lacks what Slack always sends")

// diagnosis is a failure with its fix kept apart, as findings show it.
type diagnosis struct {
	class      domain.FailureClass
	retryAfter time.Duration
	what, fix  string
}

// writeFailure classifies the error of a call that changes something. It returns nil for nil.
func writeFailure(doing string, err error) error {
	if err == nil {
		return nil
	}
	return diagnose(err).failure(doing)
}

// readFailure classifies the error of a call that changes nothing, and so cannot have half happened.
func readFailure(doing string, err error) error {
	d := diagnose(err)
	if d.class == domain.FailureUncertain {
		d.class = domain.FailureRetry
	}
	return d.failure(doing)
}

func (d diagnosis) failure(doing string) error {
	return &domain.Failure{Class: d.class, RetryAfter: d.retryAfter, Cause: prose.Join(": ", "could not "+doing, prose.Join("; ", d.what, d.fix))}
}

func diagnose(err error) diagnosis {
	if refused, ok := errors.AsType[slackapi.SlackErrorResponse](err); ok {
		return diagnoseRefusal(refused)
	}
	if limited, ok := errors.AsType[*slackapi.RateLimitedError](err); ok {
		return throttled(limited.RetryAfter)
	}
	if status, ok := errors.AsType[slackapi.StatusCodeError](err); ok {
		return diagnoseStatus(status.Code)
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		return diagnosis{class: domain.FailureRetry, what: "Slack is unreachable (" + op.Err.Error() + ")", fix: fixURL}
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return diagnosis{class: domain.FailureUncertain, what: "Slack did not answer in time"}
	}
	return diagnosis{class: domain.FailureUncertain, what: "Slack's answer was lost or unreadable", fix: "if this lasts, " + fixURL}
}

func throttled(wait time.Duration) diagnosis {
	return diagnosis{class: domain.FailureThrottled, retryAfter: max(wait, time.Second), what: "Slack asked for a pause"}
}

func diagnoseStatus(code int) diagnosis {
	what := fmt.Sprintf("Slack answered HTTP %d", code)
	switch {
	case code == http.StatusTooManyRequests:
		return throttled(defaultRetryAfter)
	case code == http.StatusRequestTimeout:
		return diagnosis{class: domain.FailureRetry, what: what}
	case code >= http.StatusInternalServerError:
		return diagnosis{class: domain.FailureUncertain, what: what}
	}
	return diagnosis{class: domain.FailureOperator, what: what, fix: fixURL}
}

func diagnoseRefusal(refused slackapi.SlackErrorResponse) diagnosis {
	code := cmp.Or(errorCode.FindString(refused.Err), "an unknown error")
	d := diagnosis{class: cmp.Or(classes[code], domain.FailureOperator), what: "Slack answered " + code, fix: fixes[code]}
	d.what += prose.Labelled(", wanting ", scopeList.FindString(refused.Needed))
	switch {
	case strings.HasPrefix(code, "restricted_action"):
		d.fix = "ask a Slack admin to let the app post in the channel"
	case d.fix == "" && d.class == domain.FailureOperator:
		d.fix = "look the error up in Slack's Web API reference"
	}
	return d
}

// refusalCode returns Slack's name for an error, or "" if Slack did not refuse.
func refusalCode(err error) string {
	refused, _ := errors.AsType[slackapi.SlackErrorResponse](err)
	return refused.Err
}
