package otlp

import (
	"testing"

	"github.com/stretchr/testify/require"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"earshot/bench/workload"
)

// Whatever protobuf's own decoder reads, the one that goes span by span reads alike or refuses.
func FuzzDecode(f *testing.F) {
	batch, err := workload.NewSpans(1, 2).Next()
	require.NoError(f, err)
	f.Add(batch)
	f.Add(batch[:len(batch)/2])
	f.Add([]byte(`{"resourceSpans": [{"scopeSpans": [{"spans": [{"kind": 2, "endTimeUnixNano": 1e9}, null]}]}]}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		accept := func(*tracepb.Span) error { return nil }
		_ = (&decoder{add: accept}).decode(formatJSON, body) // It only has to end.

		d := decoder{add: accept}
		var whole tracepb.TracesData
		if d.decode(formatProtobuf, body) != nil || proto.Unmarshal(body, &whole) != nil {
			return
		}
		count := 0
		for _, resource := range whole.ResourceSpans {
			for _, scope := range resource.ScopeSpans {
				count += len(scope.Spans)
			}
		}
		require.Equal(t, count, d.seen)
	})
}
