package config_test

import (
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/apispec/surface"
	"earshot/internal/config"
)

func watch(t *testing.T, e env) *config.Live {
	t.Helper()
	load := func() (*config.Config, error) { return config.Load(e.get) }
	cfg, err := load()
	require.NoError(t, err)
	cfg.Env.AdminToken = "made at start"
	live := config.NewLive(cfg)
	var watcher sync.WaitGroup
	watcher.Go(func() { live.Watch(t.Context(), load) })
	t.Cleanup(watcher.Wait)
	return live
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 10*time.Millisecond)
}

func TestBadReloadKeepsTheOldSettings(t *testing.T) {
	t.Parallel()
	e := withFile(t, "retention_days: 1")
	live := watch(t, e)

	write(t, e["EARSHOT_CONFIG"], "retention_days: 2\nworkspaces: {openapi: later.yaml}")
	eventually(t, func() bool { return live.Err() != nil })
	assert.ErrorContains(t, live.Err(), "later.yaml")
	assert.Equal(t, 1, live.Get().RetentionDays)

	write(t, filepath.Join(filepath.Dir(e["EARSHOT_CONFIG"]), "later.yaml"), read(t, "testdata/openapi.yaml"))
	eventually(t, func() bool { return live.Err() == nil })
	assert.Equal(t, 2, live.Get().RetentionDays)
	assert.Equal(t, config.Secret("made at start"), live.Get().Env.AdminToken)
}

func TestChangedOpenAPIFileIsReloaded(t *testing.T) {
	t.Parallel()
	e := withFile(t, "workspaces: {openapi: openapi.yaml}")
	live := watch(t, e)
	path := filepath.Join(filepath.Dir(e["EARSHOT_CONFIG"]), "openapi.yaml")
	write(t, path, strings.ReplaceAll(read(t, path), "getPayment", "readPayment"))
	eventually(t, func() bool { return surface.Parse("readPayment", live.Get().Workspaces[0].Templates()).Path != "" })
}

func TestHangupReloads(t *testing.T) {
	// Until the watcher has subscribed, the signal would end the test.
	held := make(chan os.Signal, 1)
	signal.Notify(held, syscall.SIGHUP)
	live := watch(t, withFile(t, "retention_days: 1"))
	first := live.Get()
	eventually(t, func() bool { return syscall.Kill(os.Getpid(), syscall.SIGHUP) == nil && live.Get() != first })
}
