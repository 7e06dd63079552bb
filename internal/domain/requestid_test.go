package domain_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"earshot/internal/domain"
)

func TestRequestIDsAreFoundAsAgentsQuoteThem(t *testing.T) {
	const uuid = "7f3c2a10-9b4e-4d6a-8c21-0e5f6a7b8c9d"
	for text, want := range map[string][]string{
		"HTTP/1.1 500\r\nX-Request-Id: " + uuid + "\r\n":                  {uuid},
		`{"error": {"requestId":"a1b2c3d4"}}`:                             {"a1b2c3d4"},
		`{\"request_id\": \"req_8Kx2\"} and again req_8Kx2.`:              {"req_8Kx2"},
		"İİİ The request ID was `9F00AB12`, and req_TkqLmzPwRaXbYc next.": {"9F00AB12", "req_TkqLmzPwRaXbYc"},
		"<RequestId>4442587FB7D0A2F9</RequestId>":                         {"4442587FB7D0A2F9"},
		"X-Amzn-Trace-Id: Root=1-67891233-abcdef012345":                   {"Root=1-67891233-abcdef012345"},
		"CF-RAY: 8a1b2c3d4e5f6789-AMS; correlation_id=c-42":               {"c-42", "8a1b2c3d4e5f6789-AMS"},
		"The request id is missing from req_body. request_id: null":       nil,
		"request_id: [REDACTED:token], request identifier 12345":          nil,
		"request id: " + domain.NewID(domain.ReportPrefix, time.Now()):    nil,
		strings.Repeat("request id ", 100_000):                            nil,
	} {
		report := domain.Submission{Evidence: []domain.Evidence{{Content: text}}}
		assert.Equal(t, want, report.RequestIDs(), domain.Shorten(text, 80))
	}
}
