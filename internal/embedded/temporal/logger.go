package temporal

import (
	"context"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"go.temporal.io/server/common/log/tag"
)

// errorInterval spaces out errors: while Postgres is away, Temporal reports each of its many retries.
const errorInterval = 5 * time.Second

// serverLogger passes on only what an operator could act on. The rest goes out at debug level or not at all.
type serverLogger struct {
	log *slog.Logger
	// stopping is set once the services' complaints about each other are expected.
	stopping  atomic.Bool
	lastError atomic.Int64
}

func (*serverLogger) Debug(string, ...tag.Tag)             {}
func (*serverLogger) Info(string, ...tag.Tag)              {}
func (l *serverLogger) Warn(msg string, tags ...tag.Tag)   { l.write(slog.LevelDebug, msg, tags) }
func (l *serverLogger) DPanic(msg string, tags ...tag.Tag) { l.Error(msg, tags...) }

// Error logs a warning: the server retries by itself, and what it cannot fix shows in the backlog.
func (l *serverLogger) Error(msg string, tags ...tag.Tag) {
	level := slog.LevelDebug
	now, last := time.Now().UnixNano(), l.lastError.Load()
	if !l.stopping.Load() && now-last > int64(errorInterval) && l.lastError.CompareAndSwap(last, now) {
		level = slog.LevelWarn
	}
	l.write(level, msg, tags)
}

// Panic must not return.
func (l *serverLogger) Panic(msg string, tags ...tag.Tag) {
	l.write(slog.LevelError, msg, tags)
	panic(msg)
}

// Fatal must not return.
func (l *serverLogger) Fatal(msg string, tags ...tag.Tag) {
	l.write(slog.LevelError, msg, tags)
	os.Exit(1)
}

func (l *serverLogger) write(level slog.Level, msg string, tags []tag.Tag) {
	ctx := context.Background()
	if !l.log.Enabled(ctx, level) {
		return
	}
	attrs := make([]slog.Attr, len(tags))
	for i, t := range tags {
		attrs[i] = slog.Any(t.Key(), t.Value())
	}
	l.log.LogAttrs(ctx, level, msg, attrs...)
}
