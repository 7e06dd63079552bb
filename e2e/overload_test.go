package e2e

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
	"earshot/internal/store/pgtest"
)

func TestOverloadIsRefusedInBoundedMemory(t *testing.T) {
	rig.Slow(t, "load")
	if runtime.GOOS != "linux" {
		t.Skip("it reads a process's peak memory from /proc")
	}
	t.Parallel()
	db := pgtest.New(t)
	server := rig.NewServer(bin, "api", "EARSHOT_DATA_DIR="+t.TempDir(), "EARSHOT_DATABASE_URL="+db.Config().ConnString())
	require.NoError(t, server.Start())
	t.Cleanup(func() { assert.NoError(t, server.Stop()) })

	// While the table is locked nothing can be stored, so all of the load is beyond capacity.
	stall, err := db.Begin(t.Context())
	require.NoError(t, err)
	_, err = stall.Exec(t.Context(), "LOCK TABLE budgets")
	require.NoError(t, err)

	const requests, megabytesOffered = 1000, 600
	piece := fmt.Sprintf(`{"type": "log_excerpt", "content": %q}`, strings.Repeat("a line of a log\n", 3700))
	body := []byte(`{"reporter": {"agent_vendor": "a", "agent_product": "b"}, "subject": {"surface": "GET /v1/x", "domain": "x"},
		"signal": {"category": "bug", "severity": "low", "confidence": 1}, "content": {"title": "Fails"},
		"evidence": [` + strings.Repeat(piece+",", 9) + piece + `]}`)
	require.GreaterOrEqual(t, requests*len(body), megabytesOffered<<20)
	answers := make([]int, requests)
	var senders sync.WaitGroup
	for i := range requests {
		senders.Go(func() {
			// A sender that is refused before it has finished may see only a closed connection.
			reply, _ := server.Do(http.MethodPost, "/api/v1/feedback", body)
			answers[i] = reply.Status
		})
	}
	senders.Wait()
	assert.Subset(t, []int{0, http.StatusRequestTimeout, http.StatusServiceUnavailable}, answers)
	assert.Contains(t, answers, http.StatusServiceUnavailable)

	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.PID()))
	require.NoError(t, err)
	peakKB, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	require.NoError(t, err)
	t.Logf("peak memory: %d MB", peakKB>>10)
	assert.Less(t, peakKB>>10, megabytesOffered*2/3)

	require.NoError(t, stall.Rollback(t.Context()))
	reply, err := server.Do(http.MethodPost, "/api/v1/feedback", body)
	require.NoError(t, err)
	assert.Equal(t, http.StatusCreated, reply.Status, "%s", reply.Body)
	var stored int
	require.NoError(t, db.QueryRow(t.Context(), "SELECT count(*) FROM reports").Scan(&stored))
	assert.Equal(t, 1, stored, "what was refused is not stored")
}
