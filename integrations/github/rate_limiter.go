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

func (l *rateLimiter) check(ctx context.Context) (err error) {
	l.mu.Lock()
	wait := time.Until(l.until)
	l.mu.Unlock()
	if wait <= 0 && l.shared != nil {
		if wait, err = l.shared.Remaining(ctx); err != nil {
			return &domain.Failure{Class: domain.FailureRetry, Cause: "Earshot cannot tell whether GitHub's rate limit was reached: " + err.Error()}
		}
	}
	if wait > 0 {
		return throttled(wait)
	}
	return nil
}

// share tells the other processes of a throttle, which it returns.
func (l *rateLimiter) share(ctx context.Context, f *domain.Failure) *domain.Failure {
	if l.shared != nil {
		if err := l.shared.Extend(ctx, f.RetryAfter); err != nil {
			slog.Warn("other processes will not know of GitHub's rate limit", "error", err)
		}
	}
	return f
}

func (l *rateLimiter) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unnamed = 0
}

func (l *rateLimiter) apply(header http.Header) *domain.Failure {
	l.mu.Lock()
	defer l.mu.Unlock()
	wait, named := namedWait(header)
	if !named {
		l.unnamed = min(max(2*l.unnamed, firstWait), longestWait)
		wait = l.unnamed
	}
	wait = min(max(wait, time.Second, time.Until(l.until)), longestWait)
	l.until = time.Now().Add(wait)
	return throttled(wait)
}

func namedWait(header http.Header) (time.Duration, bool) {
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
	return time.Until(time.Unix(reset, 0)), err == nil && header.Get("X-RateLimit-Remaining") == "0"
}
