package surface_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"earshot/internal/apispec/surface"
	"earshot/internal/domain"
)

func TestStatusIsTheOneReceived(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]int{
		"POST /pay returned 401":                             401,
		`{"area_code": 510} -> 422`:                          422,
		`{"area_code": 510, "status_code": 422}`:             422,
		"500 on checkout":                                    500,
		"Checkout 500s when the cart is empty":               500,
		"Expected 200, got 503":                              503,
		"Expected a 404 but received 200 OK":                 200,
		"Returns 200 instead of 404":                         200,
		"Instead of a 404 it answers 500":                    500,
		"It should return 401. It returns 200 with no body.": 200,
		"The docs say it returns 429":                        0,
		"The documented call returns 422":                    422,
		"This is not a 500, just slow":                       0,
		"HTTP/1.1 502 Bad Gateway":                           502,
		`{"status_code": 504}`:                               504,
		"GET /a -> 200\nGET /b -> 409 conflict":              409,
		"01:17:37Z export 500 trace=tr-1":                    500,
		"Every attempt yields 500 server.internal":           500,
		"502 card.processor_error, three times":              502,
		"It is 503 fx/rate-unavailable all day":              503,
		"put logs/.keep 500 internal-error":                  500,
		"We would generate 500 single-use codes":             0,
		"It holds 500 contacts. All are stale.":              0,
		"GET /orders/500 is slow":                            0,
		"Order 503 has the wrong total":                      0,
		"The lookup fails for order 503":                     0,
		"Takes 500 ms for 404 items":                         0,
		"Only returns 500 rows":                              0,
		"A limit of 500 is ignored":                          0,
		`Sent {"amount": 500} and limit=400`:                 0,
		"Charged $500 twice, then 1,500.":                    0,
	} {
		assert.Equal(t, want, surface.Status(domain.Submission{Summary: text}), text)
	}
}

func TestStatusPrefersWhatTheReportLeadsWith(t *testing.T) {
	t.Parallel()
	log := []domain.Evidence{{Content: "POST /a -> 201\nGET /a/1 -> 404"}}
	assert.Equal(t, 201, surface.Status(domain.Submission{Title: "Returns 201 and stores nothing", Evidence: log}))
	assert.Equal(t, 404, surface.Status(domain.Submission{Title: "Nothing is stored", Evidence: log}))
	assert.Equal(t, 200, surface.Status(domain.Submission{Tool: &domain.ToolFeedback{Expected: "HTTP 404", Actual: "HTTP 200"}}))
	assert.Zero(t, surface.Status(domain.Submission{
		Summary: "Expected: HTTP 404\nActual: an empty list", Tool: &domain.ToolFeedback{Expected: "HTTP 404", Actual: "an empty list"},
	}))
}
