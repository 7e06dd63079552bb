package httpx

import (
	"context"
	"errors"

	"earshot/internal/auth"
	"earshot/internal/intake"
)

// Agent returns the holder of an agent's token, within the time that a submission gives the database.
// Its error is auth.ErrUnauthorized or a 503.
func Agent(ctx context.Context, tokens *auth.Service, token string) (auth.Agent, error) {
	return holderOf(ctx, tokens.Agent, token)
}

// Server is Agent for a service token.
func Server(ctx context.Context, tokens *auth.Service, token string) (auth.Agent, error) {
	return holderOf(ctx, tokens.Server, token)
}

func holderOf(ctx context.Context, find func(context.Context, string) (auth.Agent, error), token string) (auth.Agent, error) {
	ctx, cancel := context.WithTimeout(ctx, intake.StoreTimeout)
	defer cancel()
	agent, err := find(ctx, token)
	if err != nil && !errors.Is(err, auth.ErrUnauthorized) {
		return agent, Unavailable(intake.ErrUnavailable.Error())
	}
	return agent, err
}
