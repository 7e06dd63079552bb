package agent

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
)

// logs is a member of a request: pieces of evidence of the largest size.
func logs(pieces int, mark string) string {
	const line = `GET /v1/orders?page=2 -> 500 token refresh failed for cus_NffrFeUfNV2Hib\n`
	piece := `{"type": "log_excerpt", "content": "` + mark + strings.Repeat(line, protocol.MaxEvidenceBytes/len(line)) + `"}`
	return `"evidence": [` + strings.Repeat(piece+",", pieces-1) + piece + `]`
}

func reportWith(evidence string) string {
	return strings.TrimSuffix(report, "}") + ", " + evidence + "}"
}

var largestReport = reportWith(logs(domain.MaxEvidence, ""))

func attachTo(a answer) string {
	return "POST /api/v1/feedback/" + a.text("receipt.feedback_id") + "/attachments"
}

func TestASourceThatHasSpentItsBytesCanStillRetryAndSendSmallReports(t *testing.T) {
	t.Parallel()
	s := setup(t, config.Default())
	small := s.expect(201, postReport, report)
	first := s.expect(201, postReport, largestReport, "Idempotency-Key: one")
	s.expect(201, postReport, largestReport)
	s.expect(201, postReport, largestReport)
	attached := s.expect(201, attachTo(small), "{"+logs(6, "a")+"}")

	refused := s.expect(429, postReport, largestReport, "Idempotency-Key: two")
	assert.Contains(t, refused.text("message"), "70 MB a day")
	assert.NotEmpty(t, refused.header.Get("Retry-After"))
	s.expect(429, postReport, reportWith(`"evidence": [{"type": "other", "content": "`+strings.Repeat("x ", 2000)+`"}]`))
	s.expect(429, attachTo(small), "{"+logs(1, "b")+"}")

	assert.Equal(t, first.body, s.expect(201, postReport, largestReport, "Idempotency-Key: one").body)
	assert.Equal(t, attached.body, s.expect(201, attachTo(small), "{"+logs(6, "a")+"}").body)
	s.expect(409, postReport, reportWith(logs(2, "c")), "Idempotency-Key: one")
	s.expect(201, postReport, report)
	chunked := newRequest(postReport, report)
	chunked.ContentLength = -1
	assert.Equal(t, http.StatusCreated, s.serve(chunked).Code)

	s.exec("UPDATE budgets SET bytes_at = bytes_at - interval '1 hour'")
	s.expect(201, attachTo(small), "{"+logs(1, "b")+"}")
}

func TestAnAttachmentFromBeforeHashesWereKeptCanBeRepeated(t *testing.T) {
	t.Parallel()
	s := setup(t, config.Default())
	target, body := attachTo(s.expect(201, postReport, report)), "{"+logs(6, "")+"}"
	attached := s.expect(201, target, body)
	assert.Equal(t, attached.body, s.expect(201, target, " "+body).body, "spelt another way")
	s.exec("UPDATE reports SET attachments = NULL")
	assert.Equal(t, attached.body, s.expect(201, target, body).body)
}

// refusals are the ways in which a large request can be turned down. Each sets a server up for it.
var refusals = map[string]struct {
	status  int
	prepare func(*server, *config.Config) (line, body string)
}{
	"reports spent": {429, func(s *server, _ *config.Config) (string, string) {
		s.exec("UPDATE budgets SET submissions = 1000000")
		return postReport, largestReport
	}},
	"bytes spent": {429, func(s *server, _ *config.Config) (string, string) {
		s.exec("UPDATE budgets SET bytes = 1e12")
		return postReport, largestReport
	}},
	"attachment, bytes spent": {429, func(s *server, _ *config.Config) (string, string) {
		line := attachTo(s.expect(201, postReport, report))
		s.exec("UPDATE budgets SET bytes = 1e12")
		return line, "{" + logs(domain.MaxEvidence, "") + "}"
	}},
	"attachment, no such report": {404, func(*server, *config.Config) (string, string) {
		id := domain.NewID(domain.ReportPrefix, time.Now())
		return "POST /api/v1/feedback/" + id + "/attachments", "{" + logs(domain.MaxEvidence, "") + "}"
	}},
	"token required": {401, func(_ *server, cfg *config.Config) (string, string) {
		cfg.Workspaces[0].RequireToken = true
		return postReport, largestReport
	}},
}

// meter returns by how much a counter grows for each of n requests.
func (s *server) meter(read func() float64, n, status int, line, body string) float64 {
	before := read()
	for i := range n {
		response := s.serve(newRequest(line, body, fmt.Sprintf("Idempotency-Key: %d-%d", status, i)))
		require.Equal(s.t, status, response.Code, response.Body.String())
	}
	return (read() - before) / float64(n)
}

// BenchmarkRefusal gives the CPU time of refusing the largest request, as a share of that of accepting it.
// Postgres's own time is in neither.
func BenchmarkRefusal(b *testing.B) {
	cpu := func() float64 {
		var usage syscall.Rusage
		require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return float64(usage.Utime.Nano()+usage.Stime.Nano()) / float64(time.Millisecond)
	}
	for name, refusal := range refusals {
		b.Run(name, func(b *testing.B) {
			cfg := config.Default()
			cfg.Limits.MegabytesPerDay = 1000
			s := setup(b, cfg)
			s.expect(http.StatusCreated, postReport, wordyReport)
			accepting := s.meter(cpu, 5, http.StatusCreated, postReport, largestReport)
			line, body := refusal.prepare(s, cfg)
			b.ResetTimer()
			refusing := s.meter(cpu, b.N, refusal.status, line, body)
			b.ReportMetric(accepting, "cpu-ms/acceptance")
			b.ReportMetric(refusing, "cpu-ms/refusal")
			b.ReportMetric(100*refusing/accepting, "%")
		})
	}
}

// A pattern that does not compile makes any use of the redactor panic, which the server answers with a 500.
func TestLargeRequestsAreRefusedBeforeTheyAreRedacted(t *testing.T) {
	t.Parallel()
	for name, refusal := range refusals {
		t.Run(name, func(t *testing.T) {
			cfg := config.Default()
			s := setup(t, cfg)
			s.expect(201, postReport, report)
			line, body := refusal.prepare(s, cfg)
			cfg.Redact.Patterns = []string{"("}
			s.expect(refusal.status, line, body)
		})
	}
}

func TestAnHoursBudgetOfOrdinarySubmissionsFitsTheStorageAllowance(t *testing.T) {
	t.Parallel()
	cfg := config.Default()
	s := setup(t, cfg)
	for range cfg.Limits.ObservationsPerHour {
		require.Equal(t, 201, s.serve(newRequest("POST /api/v1/observations", observation)).Code)
	}
	for range cfg.Limits.SubmissionsPerHour {
		require.Equal(t, 201, s.serve(newRequest(postReport, wordyReport)).Code)
	}
}

func TestASubmissionThatWaitsTakesOneOfItsSourcesPlaces(t *testing.T) {
	t.Parallel()
	s := setup(t, config.Default())
	takePlace := func() (taken bool, leave func()) {
		wait, leave := s.intake.ReserveWait("ip:192.0.2.1", time.Second)
		return wait > 0, leave
	}
	var leaveLast func()
	for taken, leave := takePlace(); taken; taken, leave = takePlace() {
		leaveLast = leave
	}
	leaveLast()

	ctx, stop := context.WithCancel(t.Context())
	var submitting sync.WaitGroup
	defer submitting.Wait()
	defer stop()
	submitting.Go(func() {
		// It is sent again if it came while the check below held the place.
		for ctx.Err() == nil {
			s.serve(newRequest(postReport+"?wait=30", report, "Idempotency-Key: one").WithContext(ctx))
		}
	})
	require.Eventually(t, func() bool {
		taken, leave := takePlace()
		leave()
		return !taken
	}, 20*time.Second, 10*time.Millisecond)
}
