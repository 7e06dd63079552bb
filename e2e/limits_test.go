package e2e

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/api/mcp/mcptest"
	"earshot/e2e/rig"
)

// gatewayTo serves the stand-in shop's description at /mcp/api, in front of the given API.
func gatewayTo(t *testing.T, api http.HandlerFunc) string {
	upstream := httptest.NewServer(api)
	t.Cleanup(upstream.Close)
	return fmt.Sprintf("workspaces: [{name: default, slack: {channel: %s}, github: {repo: %s}, "+
		"deployments: [{name: api, openapi: %q, upstream: %q}, {name: tools, mcp: %[4]q, timeout: 5m}]}]",
		channel, repo, mcptest.DescriptionFile(t), upstream.URL)
}

func toolCall(name, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": %q, "arguments": %s}}`,
		name, arguments)
}

func TestOneSourcesLargeGatewayCallsKeepNobodyElseOut(t *testing.T) {
	var waiting, refused atomic.Int32
	release := make(chan struct{})
	w := newWorld(t, setup{config: gatewayTo(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		waiting.Add(1)
		<-release
	})})
	var callers sync.WaitGroup
	defer callers.Wait()
	defer close(release)
	call := func(source, bytes int) {
		before := waiting.Load() + refused.Load()
		callers.Go(func() {
			body := toolCall("upload", `{"file": "`+strings.Repeat("x", bytes)+`"}`)
			_, _ = w.Do(http.MethodPost, "/mcp/tools", body, from(source)...)
			refused.Add(1)
		})
		w.await("the call to wait or be refused", func() bool { return waiting.Load()+refused.Load() > before })
	}
	for _, bytes := range []int{3_400_000, 3_400_000, 3_400_000, 3_400_000, 3_000_000, 250_000, 90_000, 3_400_000} {
		call(1, bytes)
	}
	require.Positive(t, refused.Load(), "the source has used up its share")

	others := waiting.Load()
	call(2, 3_400_000)
	assert.Equal(t, others+1, waiting.Load(), "another source's call")
	large := critical(1)
	for range 2 {
		large.Evidence = append(large.Evidence, rig.Evidence{Type: "log_excerpt", Content: strings.Repeat("a log\n", 9000)})
	}
	w.file(large, from(1)...)
	w.alerts(1)
}

// tableSizes returns what each table of Earshot's and of Temporal's takes, with its indexes and without dead rows.
func (w *world) tableSizes() map[string]int {
	w.idle()
	require.NoError(w.t, w.Stop())
	w.ddl("VACUUM FULL")
	rows, err := w.db.Query(w.t.Context(), "SELECT relid::regclass::text, pg_total_relation_size(relid) FROM pg_stat_user_tables")
	require.NoError(w.t, err)
	sizes := map[string]int{}
	var table string
	var size int
	_, err = pgx.ForEachRow(rows, []any{&table, &size}, func() error {
		sizes[table] = size
		return nil
	})
	require.NoError(w.t, err)
	return sizes
}

// noise is words that neither repeat nor compress.
func noise(random *rand.Rand, bytes int) string {
	text := make([]byte, bytes)
	for i := range text {
		text[i] = byte('a' + random.IntN(26))
		if i%8 == 7 {
			text[i] = ' '
		}
	}
	return string(text)
}

// spendEverything sends each kind of request, about a new fault each time, until it is refused or has been sent
// most times. It waits for triage after each, so that no two share a workflow.
func (w *world) spendEverything(random *rand.Rand, source []string, most int) {
	untilRefused := func(path string, body func() any) (accepted []rig.Reply) {
		for range most {
			reply, err := w.Do(http.MethodPost, path, body(), source...)
			require.NoError(w.t, err)
			if reply.Status == http.StatusTooManyRequests {
				break
			}
			require.NotEqual(w.t, 4, reply.Status/100, "%s", reply.Body)
			accepted = append(accepted, reply)
			for w.count("SELECT count(*) FROM outbox") > 0 {
				w.exec("SELECT pg_sleep(0.003)")
			}
		}
		return accepted
	}
	report := func(summaryBytes, pieces int) any {
		r := critical(random.IntN(1 << 30))
		r.Content.Summary += noise(random, summaryBytes)
		for range pieces {
			r.Evidence = append(r.Evidence, rig.Evidence{Type: "log_excerpt", Content: noise(random, 64<<10)})
		}
		return r
	}
	// Summaries cost most, since they are indexed. The largest report comes last, to overshoot the limit of bytes.
	sent := 0
	untilRefused("/api/v1/feedback", func() any {
		if sent++; sent == 100 {
			return report(3900, 9)
		}
		return report(3900, 0)
	})
	untilRefused("/api/v1/observations", func() any {
		return map[string]string{
			"surface": "GET /v1/" + rig.Word(random.IntN(1<<30)), "domain": "api.acme.example",
			"agent_vendor": "acme", "agent_product": "bot", "summary": noise(random, 1700),
		}
	})
	untilRefused("/mcp/tools", func() any { return toolCall(strings.ReplaceAll(noise(random, 60), " ", "_"), "{}") })
	untilRefused("/mcp/api", func() any { return toolCall("getOrder", `{"wrong": 1}`) })
}

func TestOneAnonymousSourceStoresUnder100MBADay(t *testing.T) {
	w := newWorld(t, setup{config: gatewayTo(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusInternalServerError)
	})})
	random := rand.New(rand.NewPCG(1, 1))
	// This gives each table and index its first pages.
	w.spendEverything(random, from(1), 3)
	before := w.tableSizes()
	require.NoError(t, w.Start())
	w.spendEverything(random, from(2), 400)
	grown, total := w.tableSizes(), 0
	for table := range grown {
		grown[table] -= before[table]
		total += grown[table]
	}
	for _, table := range slices.SortedFunc(maps.Keys(grown), func(a, b string) int { return cmp.Compare(grown[b], grown[a]) })[:16] {
		t.Logf("%s: %d KB an hour", table, grown[table]/1000)
	}
	t.Logf("%d MB a day", total*24/1e6)
	assert.Less(t, total*24, int(100e6))
}
