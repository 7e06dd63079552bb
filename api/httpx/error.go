// Package httpx holds what all of the API's packages share: the error shape, body reading and who is calling.
package httpx

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"earshot/internal/intake/protocol"
	"earshot/internal/metrics"
	"earshot/internal/operator/refusal"
	"earshot/internal/store"
)

// Error is a refusal that the client is told about. Any other error is logged and answered 500.
type Error struct {
	Status     int                   `json:"-"`
	Code       string                `json:"error"`
	Message    string                `json:"message"`
	Fields     []protocol.FieldError `json:"errors,omitempty"`
	RetryAfter time.Duration         `json:"-"`
}

func (e *Error) Error() string { return e.Message }

// NewError returns a refusal with any status and code.
func NewError(status int, code, message string) *Error {
	return &Error{Status: status, Code: code, Message: message}
}

// InvalidJSON is a 400 for a body that cannot be read.
func InvalidJSON(message string) *Error {
	return NewError(http.StatusBadRequest, "invalid_json", message)
}

// Unauthorized is a 401.
func Unauthorized(message string) *Error {
	return NewError(http.StatusUnauthorized, "unauthorized", message)
}

// Forbidden is a 403.
func Forbidden(message string) *Error { return NewError(http.StatusForbidden, "forbidden", message) }

// NotFound is a 404.
func NotFound(message string) *Error { return NewError(http.StatusNotFound, "not_found", message) }

// Conflict is a 409.
func Conflict(message string) *Error { return NewError(http.StatusConflict, "conflict", message) }

// RateLimited is a 429.
func RateLimited(message string, retryAfter time.Duration) *Error {
	return &Error{Status: http.StatusTooManyRequests, Code: "rate_limited", Message: message, RetryAfter: retryAfter}
}

// Unavailable is a 503.
func Unavailable(message string) *Error {
	return &Error{Status: http.StatusServiceUnavailable, Code: "unavailable", Message: message, RetryAfter: 2 * time.Second}
}

// HandleError is Echo's error handler. It also knows the errors of the protocol and refusal packages.
func HandleError(err error, c echo.Context) {
	answer := AnswerFor(err)
	if answer == nil {
		if !errors.Is(err, context.Canceled) {
			// The route's pattern, never its path: ids are capabilities.
			slog.Error("request failed", "method", c.Request().Method, "route", c.Path(), "error", err)
		}
		answer = NewError(http.StatusInternalServerError, "internal", "Earshot failed to handle the request. Its log has the cause.")
	}
	if c.Response().Committed {
		return
	}
	BeginRefusal(c, answer)
	_ = c.JSON(answer.Status, answer) // It fails only when the client has gone.
}

// BeginRefusal counts a refusal and sets its headers. The caller writes its status and body.
func BeginRefusal(c echo.Context, answer *Error) {
	metrics.Refusals.WithLabelValues(c.Path(), answer.Code).Inc()
	header := c.Response().Header()
	if answer.RetryAfter > 0 {
		header.Set(echo.HeaderRetryAfter, strconv.Itoa(int(math.Ceil(answer.RetryAfter.Seconds()))))
	}
	if answer.Status == http.StatusUnauthorized {
		header.Set(echo.HeaderWWWAuthenticate, "Bearer")
	}
}

// AnswerFor returns what a client may be told of an error, or nil if it is Earshot's own fault.
func AnswerFor(err error) *Error {
	if answer, ok := errors.AsType[*Error](err); ok {
		return answer
	}
	if refused := refusal.As(err); refused != nil {
		return NewError(refused.Status(), string(refused.Code), refused.Message)
	}
	if invalid, ok := errors.AsType[*protocol.ValidationError](err); ok {
		return &Error{Status: http.StatusBadRequest, Code: "validation_failed", Message: invalid.Error(), Fields: invalid.Fields}
	}
	if syntax, ok := errors.AsType[*protocol.SyntaxError](err); ok {
		return InvalidJSON(syntax.Error())
	}
	if store.IsUnavailable(err) {
		return Unavailable("The database does not answer, or has no room. Try again: repeating a command is harmless.")
	}
	if fromEcho, ok := errors.AsType[*echo.HTTPError](err); ok && fromEcho.Code != http.StatusInternalServerError {
		name := http.StatusText(fromEcho.Code)
		message, ok := fromEcho.Message.(string)
		if !ok {
			message = name
		}
		return NewError(fromEcho.Code, strings.ReplaceAll(strings.ToLower(name), " ", "_"), message)
	}
	return nil
}
