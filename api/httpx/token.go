package httpx

import (
	"context"
	"errors"

	"earshot/internal/auth"
	"earshot/internal/intake"
)

// TokenHolder finds who holds an agent's or a service's token, within the time that a submission gives the database.
// Its error is auth.ErrUnauthorized or a 503.
func TokenHolder(ctx context.Context, find func(context.Context, string) (auth.Agent, error), token string) (auth.Agent, error) {
	ctx, cancel := context.WithTimeout(ctx, intake.StoreTimeout)
	defer cancel()
	agent, err := find(ctx, token)
	if err != nil && !errors.Is(err, auth.ErrUnauthorized) {
		return agent, Unavailable(intake.ErrUnavailable.Error())
	}
	return agent, err
}
