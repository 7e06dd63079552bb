package github

import (
	"context"
	"log/slog"
	"net/http"
	"strconv"
	"sync"
	"time"

	"earshot/integrations/internal/outbound"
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
	backoff time.Duration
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

func (l *rateLimiter) resetBackoff() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.backoff = 0
}

// limit starts the wait that a refusal asks for, here and in the other processes.
func (l *rateLimiter) limit(ctx context.Context, header http.Header) *domain.Failure {
	wait, named := namedWait(header)
	l.mu.Lock()
	if !named {
		l.backoff = min(max(2*l.backoff, firstWait), longestWait)
		wait = l.backoff
	}
	wait = min(max(wait, time.Second, time.Until(l.until)), longestWait)
	l.until = time.Now().Add(wait)
	l.mu.Unlock()

	if l.shared != nil {
		if err := l.shared.Extend(ctx, wait); err != nil {
			slog.Warn("other processes will not know of GitHub's rate limit", "error", err)
		}
	}
	return throttled(wait)
}

func namedWait(header http.Header) (time.Duration, bool) {
	if wait := outbound.RetryAfter(header); wait > 0 || header.Get("Retry-After") == "0" {
		return wait, true
	}
	reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
	return time.Until(time.Unix(reset, 0)), err == nil && header.Get("X-RateLimit-Remaining") == "0"
}
