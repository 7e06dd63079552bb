package activities

import (
	"errors"

	"go.temporal.io/sdk/temporal"

	"earshot/internal/store"
)

// outageType names the failure of a step that found the database away.
const outageType = "DatabaseUnavailable"

// markOutage lets a workflow tell such a failure from one that is the submission's own.
func markOutage[T any](result T, err error) (T, error) {
	if store.IsUnavailable(err) {
		err = temporal.NewApplicationErrorWithCause("the database is unavailable", outageType, err)
	}
	return result, err
}

// IsOutage reports whether a step failed for want of the database, which must not count towards parking its submission.
func IsOutage(err error) bool {
	failure, ok := errors.AsType[*temporal.ApplicationError](err)
	return ok && failure.Type() == outageType
}
