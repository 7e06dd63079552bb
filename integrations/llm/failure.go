package llm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"earshot/integrations/internal/outbound"
	"earshot/internal/domain"
)

const (
	maxResponseBytes = 1 << 20
	// After failuresToPause failures in a row no call is made for shortestPause, which doubles up to longestPause.
	failuresToPause = 3
	shortestPause   = 2 * time.Second
	longestPause    = time.Minute
)

var (
	errBusy       = &domain.Failure{Class: domain.FailureRetry, Cause: "too many reports were waiting for it"}
	errBadRequest = &domain.Failure{Class: domain.FailureOperator, Cause: "the endpoint refused the request as malformed or too long"}
	errNonsense   = &domain.Failure{Class: domain.FailureRetry, Cause: "its answer was not in the form that was asked for"}
)

// transport turns a status into a failure, because go-openai drops Retry-After and quotes the body, which may
// echo a report or the key.
type transport struct{}

func (transport) Do(request *http.Request) (*http.Response, error) {
	response, err := outbound.Client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		response.Body = http.MaxBytesReader(nil, response.Body, maxResponseBytes)
		return response, nil
	}
	defer response.Body.Close()
	failure := &domain.Failure{Class: domain.FailureRetry, Cause: fmt.Sprintf("the endpoint answered HTTP %d", response.StatusCode)}
	switch response.StatusCode {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return nil, errBadRequest
	case http.StatusUnauthorized, http.StatusForbidden:
		failure.Cause += ", so it does not accept the key"
	case http.StatusNotFound:
		failure.Cause += ", so it has no such model or path"
	case http.StatusTooManyRequests:
		failure.Class, failure.RetryAfter = domain.FailureThrottled, outbound.RetryAfter(response.Header)
		failure.Cause += ", so its rate limit or quota is used up"
	}
	return nil, failure
}

func classify(ctx context.Context, err error) *domain.Failure {
	if failure, ok := errors.AsType[*domain.Failure](err); ok {
		return failure
	}
	if ctx.Err() != nil {
		return &domain.Failure{Class: domain.FailureRetry, Cause: "it did not answer in time"}
	}
	if _, ok := errors.AsType[*url.Error](err); ok {
		return &domain.Failure{Class: domain.FailureRetry, Cause: "the endpoint could not be reached"}
	}
	return errNonsense
}

// breaker is a circuit breaker: it spares reports the wait for an endpoint that keeps failing.
type breaker struct {
	mu       sync.Mutex
	failures int
	pause    time.Duration
	until    time.Time
	cause    string
}

func (b *breaker) err() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.errLocked()
}

func (b *breaker) errLocked() error {
	if time.Now().After(b.until) {
		return nil
	}
	return &domain.Failure{Class: domain.FailureRetry, Cause: "it is being left alone for a moment, because " + b.cause}
}

// admit lets one call through after each pause, to see whether the endpoint is back.
func (b *breaker) admit() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.errLocked(); err != nil {
		return err
	}
	if b.failures >= failuresToPause {
		b.pause = min(2*b.pause, longestPause)
		b.until = time.Now().Add(longestPause)
	}
	return nil
}

func (b *breaker) record(failure *domain.Failure) {
	b.mu.Lock()
	defer b.mu.Unlock()
	// These two may be one report's doing, and the endpoint did answer.
	if failure == nil || failure == errNonsense || failure == errBadRequest {
		b.failures, b.pause, b.until = 0, 0, time.Time{}
		return
	}
	b.failures++
	b.cause = failure.Cause
	pause := min(failure.RetryAfter, longestPause)
	if b.failures >= failuresToPause {
		b.pause = max(b.pause, shortestPause)
		pause = max(pause, b.pause)
	}
	if pause > 0 {
		b.until = time.Now().Add(pause)
	}
}
