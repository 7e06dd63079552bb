package config

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"
)

// Files are polled, since change notices miss the symlink swaps and bind mounts of containers.
const pollInterval = 250 * time.Millisecond

// Live is the configuration now in force. Take one Config from it for each piece of work.
type Live struct {
	current atomic.Pointer[Config]
	failure atomic.Pointer[error]
}

// NewLive starts with the given configuration.
func NewLive(c *Config) *Live {
	l := &Live{}
	l.current.Store(c)
	return l
}

// Get returns the configuration now in force.
func (l *Live) Get() *Config { return l.current.Load() }

// Err returns why the latest reload was refused, or nil if it was not.
func (l *Live) Err() error {
	if err := l.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Watch reloads on SIGHUP, and when the file or an OpenAPI file that it names has changed. It returns
// when the context ends. A configuration that does not load leaves the old one in force.
func (l *Live) Watch(ctx context.Context, load func() (*Config, error)) {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	loaded := l.Get().files
	previous := loaded
	for {
		select {
		case <-ctx.Done():
			return
		case <-hangups:
			loaded = l.reload(load, loaded)
		case <-ticker.C:
			now := loaded.again()
			if !maps.Equal(now, loaded) && now.settled(previous, l.Get().Env.ConfigPath) {
				loaded = l.reload(load, now)
			}
			previous = now
		}
	}
}

// reload returns the files to watch from now on. After a failure they are the failed attempt's, so
// that supplying a file that it lacked is a change too.
func (l *Live) reload(load func() (*Config, error), watched stamps) stamps {
	next, err := load()
	if err != nil {
		l.failure.Store(&err)
		slog.Error("configuration not reloaded; the previous one stays in force", "error", err)
		if invalid, ok := errors.AsType[*Error](err); ok {
			return invalid.files
		}
		return watched
	}
	next.Env = l.Get().Env
	l.current.Store(next)
	l.failure.Store(nil)
	slog.Info("configuration reloaded")
	for _, warning := range next.warnings {
		slog.Warn(warning)
	}
	return next.files
}

// stamp tells one version of a file from another. It is zero for a missing file.
type stamp struct {
	size, modified int64
	inode          uint64
	mode           os.FileMode
}

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	s := stamp{size: info.Size(), modified: info.ModTime().UnixNano(), mode: info.Mode()}
	if sys, ok := info.Sys().(*syscall.Stat_t); ok {
		s.inode = sys.Ino
	}
	return s
}

type stamps map[string]stamp

// settled is false in the middle of a write: while any file still changes, or the main one has been emptied.
func (s stamps) settled(previous stamps, main string) bool {
	return maps.Equal(s, previous) && (s[main].size > 0 || s[main] == stamp{})
}

func (s stamps) again() stamps {
	now := make(stamps, len(s))
	for path := range s {
		now[path] = stampOf(path)
	}
	return now
}
