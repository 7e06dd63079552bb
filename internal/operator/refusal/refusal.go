// Package refusal holds the errors that an operator is meant to read. Any other error is Earshot's
// own fault, and is logged rather than shown.
package refusal

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"earshot/internal/domain"
	"earshot/internal/store"
)

// Code names a kind of refusal, as the operator API spells it.
type Code string

// The kinds of refusal.
const (
	CodeInvalid   Code = "validation_failed"
	CodeForbidden Code = "forbidden"
	CodeNotFound  Code = "not_found"
	CodeConflict  Code = "conflict"
)

// Error says why a request was not carried out. Nothing was changed.
type Error struct {
	Code    Code   `json:"error"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Status returns the HTTP status that goes with the refusal.
func (e *Error) Status() int {
	switch e.Code {
	case CodeForbidden:
		return http.StatusForbidden
	case CodeNotFound:
		return http.StatusNotFound
	case CodeConflict:
		return http.StatusConflict
	default:
		return http.StatusBadRequest
	}
}

// As returns the refusal in an error's chain, or nil.
func As(err error) *Error {
	refused, _ := errors.AsType[*Error](err)
	return refused
}

// Invalid refuses a request that could never be right.
func Invalid(format string, args ...any) error {
	return &Error{CodeInvalid, fmt.Sprintf(format, args...)}
}

// Forbidden refuses someone whose role is too low.
func Forbidden(format string, args ...any) error {
	return &Error{CodeForbidden, fmt.Sprintf(format, args...)}
}

// NotFound is the answer both for what does not exist and for what belongs to another workspace.
func NotFound(what string) error { return &Error{CodeNotFound, "there is no such " + what} }

// Conflict refuses a request that does not fit how things now stand.
func Conflict(format string, args ...any) error {
	return &Error{CodeConflict, fmt.Sprintf(format, args...)}
}

// Find reads what an operator named by an id with that prefix, such as a problem. It refuses an id that names nothing.
func Find[T any](ctx context.Context, what, prefix, id string, read func(context.Context, string) (T, error)) (found T, err error) {
	if !domain.IsID(prefix, id) {
		return found, NotFound(what)
	}
	found, err = read(ctx, id)
	if store.IsNotFound(err) {
		return found, NotFound(what)
	}
	if err != nil {
		return found, fmt.Errorf("read %s: %w", what, err)
	}
	return found, nil
}
