package match_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"earshot/bench/workload"
	"earshot/internal/dedupe/match"
	"earshot/internal/intake/protocol"
)

// BenchmarkFind searches 50,000 problems for new wordings. The embeddings are random, which costs the same.
func BenchmarkFind(b *testing.B) {
	const problems = 50_000
	for name, api := range map[string]workload.API{"spread": {}, "one surface": {OneSurface: true}} {
		b.Run(name, func(b *testing.B) {
			stream, random := workload.NewStream(api, problems, 1), rand.NewChaCha8([32]byte{})
			describe := func(fault workload.Fault) *match.Doc {
				sent, err := json.Marshal(stream.Report(fault))
				require.NoError(b, err)
				sub, err := protocol.ParseFeedback(sent)
				require.NoError(b, err)
				doc := match.Describe(sub, nil, nil)
				doc.Embedding = make([]byte, match.Dimensions)
				_, _ = random.Read(doc.Embedding)
				return doc
			}
			corpus := match.NewCorpus(match.Fitted())
			for n := range problems {
				doc := describe(api.Fault(n))
				e := match.Exemplar{ID: int64(n + 1), ProblemID: fmt.Sprint(n), Fingerprint: doc.Fingerprint, Profile: doc.Profile}
				corpus.Put(corpus.Prepare(e, doc.Embedding))
			}
			var took []time.Duration
			for b.Loop() {
				doc, start := describe(stream.Next()), time.Now()
				corpus.Find(doc, match.Scope{})
				took = append(took, time.Since(start))
			}
			slices.Sort(took)
			b.ReportMetric(took[len(took)*95/100].Seconds()*1000, "p95-ms")
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.HeapAlloc)/1e6, "heap-MB")
			runtime.KeepAlive(corpus)
		})
	}
}
