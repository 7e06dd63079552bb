package embedding

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"earshot/internal/dedupe/match"
)

// serveHub stands in for the hub, with the files that `make model` fetched, and counts the requests.
func serveHub(t *testing.T, damaged string) *atomic.Int32 {
	source, requests := CacheDir(), new(atomic.Int32)
	require.NoError(t, Verify(source), "run `make model` first")
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		switch dir, name := path.Split(r.URL.Path); {
		case dir != "/"+Name+"/resolve/"+revision+"/":
			http.NotFound(w, r)
		case name == damaged:
			fmt.Fprint(w, "something else")
		default:
			http.ServeFile(w, r, filepath.Join(source, name))
		}
	}))
	t.Cleanup(hub.Close)
	t.Setenv("HF_ENDPOINT", hub.URL)
	t.Setenv("HF_HUB_OFFLINE", "")
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	return requests
}

func TestTheModelIsFetchedOnceAndReadsMeaning(t *testing.T) {
	requests := serveHub(t, "")
	m := New("")
	_, err := m.Embed(t.Context(), Request{Text: "too soon"})
	require.ErrorIs(t, err, ErrNotReady)
	require.NoError(t, m.Load(t.Context()))
	require.Equal(t, Ready, m.Status().State)
	require.NoError(t, Fetch(t.Context(), CacheDir(), nil))
	require.EqualValues(t, len(files), requests.Load())

	embed := func(text string) *match.Vector {
		embedding, err := m.Embed(t.Context(), Request{Text: text})
		require.NoError(t, err)
		require.Equal(t, embedding, m.Cached(text))
		return match.VectorOf(embedding)
	}
	charged := embed("The customer was charged twice")
	require.Greater(t, charged.Dot(embed("Double billing of a buyer")), 2*charged.Dot(embed("Labels print upside down")))
	for _, odd := range []string{"", "\x00\xff", "🎉🎉", strings.Repeat("長い word ", 500)} {
		require.InDelta(t, 1, embed(odd).Dot(embed(odd)), 1e-4)
	}
}

func TestAFileWithAnotherChecksumIsNeverKept(t *testing.T) {
	serveHub(t, "tokenizer.json")
	m := New("")
	require.ErrorContains(t, m.Load(t.Context()), "checksum")
	require.Equal(t, Missing, m.Status().State)
	left, err := filepath.Glob(filepath.Join(CacheDir(), "tokenizer*"))
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestAFolderIsCheckedAndTheHubLeftAlone(t *testing.T) {
	requests, dir := serveHub(t, ""), t.TempDir()
	require.ErrorIs(t, New(dir).Load(t.Context()), os.ErrNotExist)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "config.json"), []byte("{}"), 0o600))
	require.ErrorContains(t, New(dir).Load(t.Context()), "checksum")
	require.Zero(t, requests.Load())
}

func TestOneSourcesFloodHoldsUpAnotherByOneText(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const perText = 20 * time.Millisecond
		queue := newFairQueue(1)
		work := func(ctx context.Context, source string) {
			if leave, err := queue.enter(ctx, source); err == nil {
				time.Sleep(perText)
				leave()
			}
		}
		ctx, cancel := context.WithCancel(t.Context())
		for range 500 {
			go work(ctx, "flood")
		}
		synctest.Wait()
		start := time.Now()
		work(ctx, "other")
		require.Equal(t, 2*perText, time.Since(start))

		cancel()
		time.Sleep(2 * perText)
		synctest.Wait()
		require.Empty(t, queue.sources)
	})
}
