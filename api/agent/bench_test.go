package agent

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"earshot/internal/config"
)

// A report of 1 KB that talks about keys and tokens, which is redaction's costly case.
var wordyReport = strings.Replace(report, `"Paging repeats"}`, `"Refreshing a token gives 500", "summary": "`+
	strings.Repeat("The API key is valid, but the access token for cus_NffrFeUfNV2Hib expires early. ", 6)+
	`"}, "evidence": [{"type": "http_summary", "content": "POST /v1/oauth/token -> 500 {\"error\":{\"code\":\"internal_error\",`+
	`\"message\":\"could not rotate the key\"},\"request_id\":\"3f2b8c1e-5d4a-4b6f-9e7d-1a2b3c4d5e6f\"}"}]`, 1)

// The benchmarks are for profiles. They skip the network and fsync, so their rates say nothing of a server's.
func benchmark(b *testing.B, s *server, status int, line, body string) {
	b.ReportAllocs()
	b.SetParallelism(32)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			assert.Equal(b, status, s.serve(newRequest(line, body)).Code)
		}
	})
}

func BenchmarkSubmit(b *testing.B) {
	cfg := config.Default()
	cfg.Limits.SubmissionsPerHour = b.N
	benchmark(b, setup(b, cfg), 201, postReport, wordyReport)
}

func BenchmarkPoll(b *testing.B) {
	s := setup(b, config.Default())
	benchmark(b, s, 200, "GET "+s.expect(201, postReport, wordyReport).header.Get("Location"), "")
}
