package github

import (
	"context"
	"log/slog"
	"net/http"
	"strconv"
	"sync"
	"time"

	"earshot/internal/domain"
)

// The wait when GitHub names none starts at firstWait, and doubles while the limit lasts.
const (
	firstWait   = time.Minute
	longestWait = time.Hour
)

// rateLimiter holds back every call while a rate limit lasts. GitHub bans clients that keep calling.
type rateLimiter struct {
	shared Throttle

	mu      sync.Mutex
	until   time.Time
	unnamed time.Duration
}

func throttled(wait time.Duration) *domain.Failure {
	return &domain.Failure{Class: domain.FailureThrottled, RetryAfter: wait, Cause: "GitHub's rate limit was reached"}
}

func (b *rateLimiter) check(ctx context.Context) (err error) {
	b.mu.Lock()
	wait := time.Until(b.until)
	b.mu.Unlock()
	if wait <= 0 && b.shared != nil {
		if wait, err = b.shared.Remaining(ctx); err != nil {
			return &domain.Failure{Class: domain.FailureRetry, Cause: "Earshot cannot tell whether GitHub's rate limit was reached: " + err.Error()}
		}
	}
	if wait > 0 {
		return throttled(wait)
	}
	return nil
}

// share tells the other processes of a throttle, which it returns.
func (b *rateLimiter) share(ctx context.Context, f *domain.Failure) *domain.Failure {
	if b.shared != nil {
		if err := b.shared.Extend(ctx, f.RetryAfter); err != nil {
			slog.Warn("other processes will not know of GitHub's rate limit", "error", err)
		}
	}
	return f
}

func (b *rateLimiter) release() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.unnamed = 0
}

func (b *rateLimiter) apply(header http.Header) *domain.Failure {
	b.mu.Lock()
	defer b.mu.Unlock()
	wait, named := namedWait(header)
	if !named {
		b.unnamed = min(max(2*b.unnamed, firstWait), longestWait)
		wait = b.unnamed
	}
	wait = min(max(wait, time.Second, time.Until(b.until)), longestWait)
	b.until = time.Now().Add(wait)
	return throttled(wait)
}

func namedWait(header http.Header) (time.Duration, bool) {
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
	return time.Until(time.Unix(reset, 0)), err == nil && header.Get("X-RateLimit-Remaining") == "0"
}
