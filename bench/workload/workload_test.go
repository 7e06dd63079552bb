package workload_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/bench/workload"
	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
	"earshot/internal/score"
)

func TestStreamIsWhatTheBenchmarkClaims(t *testing.T) {
	const n = 2000
	stream := workload.NewStream(workload.API{}, 0, 1)
	var size, secrets, critical int
	summaries := map[string]bool{}
	for range n {
		fault := stream.Next()
		body, err := json.Marshal(stream.Report(fault))
		require.NoError(t, err)
		report, err := protocol.ParseFeedback(body)
		require.NoError(t, err)
		level, why := score.Criticality(report, nil)
		require.Equal(t, fault.Critical(), level != domain.NotCritical, "%s: %s", why, body)

		size, summaries[report.Summary] = size+len(body), true
		secrets += strings.Count(string(body), workload.SecretPrefix)
		if fault.Critical() {
			critical++
		}
		body, err = json.Marshal(stream.Observation(fault))
		require.NoError(t, err)
		_, err = protocol.ParseObservation(body)
		require.NoError(t, err)
	}
	assert.InEpsilon(t, 1024, size/n, 0.15, "bytes in a report")
	assert.InEpsilon(t, n/workload.NewOneIn, stream.Known, 0.25, "faults")
	assert.InEpsilon(t, n/10, secrets, 0.25, "secrets")
	assert.InEpsilon(t, n/10, critical, 0.6, "critical reports")
	assert.Greater(t, len(summaries), n*99/100, "distinct wordings")
}
