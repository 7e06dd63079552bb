package e2e

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgerrcode"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/api/mcp/mcptest"
	"earshot/e2e/rig"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/store"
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
	rig.Slow(t, "load")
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

// storedBytes is what Earshot's and Temporal's tables take, with their indexes and without dead rows.
func (w *world) storedBytes() int {
	w.idle()
	var tables string
	require.NoError(w.t, w.db.QueryRow(w.t.Context(),
		"SELECT string_agg(relid::regclass::text, ',') FROM pg_stat_user_tables WHERE pg_relation_size(relid) > 0").Scan(&tables))
	// A full vacuum beside running writers has been seen to fail with "missing chunk", and then to succeed.
	w.await("a full vacuum", func() bool {
		_, err := w.db.Exec(w.t.Context(), "VACUUM FULL "+tables)
		if store.ErrorCode(err) == pgerrcode.DataCorrupted {
			w.t.Log(err)
			return false
		}
		require.NoError(w.t, err)
		return true
	})
	return w.count("SELECT sum(pg_total_relation_size(relid))::bigint FROM pg_stat_user_tables")
}

// noise is short words that neither repeat nor compress.
func noise(bytes int) string {
	text := []byte(strings.ToLower(rand.Text()))
	for len(text) < bytes {
		text = append(text, strings.ToLower(rand.Text())...)
	}
	for i := 5; i < bytes; i += 6 {
		text[i] = ' '
	}
	return string(text[:bytes])
}

// Each kind of request is sent in its costliest way: about a new fault each time, and with no workflow shared.
// A source can spend its day's allowance on the kind that stores most for its charge, and call the gateway too.
func TestOneAnonymousSourceStoresUnder100MBADay(t *testing.T) {
	rig.Slow(t, "load")
	const each = 30
	w := newWorld(t, setup{config: gatewayTo(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusInternalServerError)
	})})
	sent := 0
	var reportIDs []string
	report := func(summary string, evidence ...rig.Evidence) (string, any) {
		r := critical(sent)
		r.Content.Summary += summary
		r.Evidence = append(r.Evidence, evidence...)
		return "/api/v1/feedback", r
	}
	observation := func(summary string) (string, any) {
		return "/api/v1/observations", object{
			"surface": "GET /v1/" + rig.Word(sent), "domain": "api.acme.example",
			"agent_vendor": "acme", "agent_product": "bot", "summary": summary,
		}
	}
	log := func(bytes int) rig.Evidence { return rig.Evidence{Type: "log_excerpt", Content: noise(bytes)} }
	// growth returns the mean of what a request stores, and of what its source is charged.
	growth := func(times int, request func() (string, any)) (stored, charged float64) {
		source, before := from(sent), w.storedBytes()
		for range times {
			sent++
			path, body := request()
			reply, err := w.Do(http.MethodPost, path, body, source...)
			require.NoError(t, err)
			require.NotEqual(t, 4, reply.Status/100, "%s", reply.Body)
			if path == "/api/v1/feedback" {
				reportIDs = append(reportIDs, *field[domain.Receipt](t, reply, "receipt").FeedbackID)
			}
			w.await("triage", func() bool { return w.count("SELECT count(*) FROM outbox") == 0 })
		}
		bytes := w.count("SELECT coalesce(sum(bytes), 0)::bigint FROM budgets WHERE source = $1", "ip:"+source[1])
		return float64(w.storedBytes()-before) / float64(times), float64(bytes) / float64(times)
	}
	// These give each table and index its first pages.
	growth(5, func() (string, any) { return report(noise(3900), log(9000)) })
	growth(2, func() (string, any) { return observation("") })

	limits, worst := config.Default().Limits, 0.0
	for _, kind := range []struct {
		name    string
		request func() (string, any)
	}{
		{"short report", func() (string, any) { return report("") }},
		{"wordy report", func() (string, any) { return report(noise(3900)) }},
		{"report with a log", func() (string, any) { return report("", log(30_000)) }},
		{"observation", func() (string, any) { return observation(noise(500)) }},
	} {
		stored, charged := growth(each, kind.request)
		t.Logf("%s: stores %.0f bytes, is charged %.0f", kind.name, stored, charged)
		worst = max(worst, stored/charged)
	}
	// A report's source pays for its attachments.
	spent := func() int { return w.count("SELECT sum(bytes)::bigint FROM budgets") }
	w.exec("UPDATE budgets SET bytes_at = now() + interval '1 hour'")
	before := spent()
	stored, _ := growth(each, func() (string, any) {
		return "/api/v1/feedback/" + reportIDs[sent%each] + "/attachments", object{"evidence": []rig.Evidence{log(10)}}
	})
	t.Logf("attachment: stores %.0f bytes, is charged %d", stored, (spent()-before)/each)
	worst = max(worst, stored*each/float64(spent()-before))

	madeUp := func() string { return strings.ReplaceAll(noise(90), " ", "_") }
	failure, _ := growth(each, func() (string, any) { return "/mcp/tools", toolCall(madeUp(), "{}") })
	// So few rows fill no page, so they are measured, and doubled for their indexes.
	row := 2 * float64(w.count(`SELECT (SELECT max(pg_column_size(c.*)) FROM calls c) +
		(SELECT max(pg_column_size(h.*)) FROM call_hours h)`))
	t.Logf("failed call: stores %.0f bytes, and its record alone %.0f", failure, row)

	// The allowances start full. That of observations refills four times a day, and the two of calls each hour.
	day := worst*float64(limits.Megabytes())*1e6 + failure*float64(5*limits.ObservationsPerHour) + row*float64(2*25*limits.Calls())
	t.Logf("%.0f MB a day", day/1e6)
	assert.Less(t, day, 100e6)
}
