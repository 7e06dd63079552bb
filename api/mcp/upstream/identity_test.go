package upstream_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"earshot/api/mcp/upstream"
)

func TestTheErrorCodeIsFoundInTheUsualFormats(t *testing.T) {
	for body, want := range map[string]string{
		`{"error": "invalid_grant", "error_description": "It has expired"}`:                 "invalid_grant",
		`{"error": {"type": "card_error", "code": "card_declined"}}`:                        "card_declined",
		`{"type": "error", "error": {"type": "overloaded_error"}}`:                          "overloaded_error",
		`{"error": {"code": 403, "status": "PERMISSION_DENIED"}}`:                           "PERMISSION_DENIED",
		`{"errors": [{"status": "422", "code": "too_long"}, {"code": "other"}]}`:            "too_long",
		`{"errors": [{"message": "No", "extensions": {"code": "UNAUTHENTICATED"}}]}`:        "UNAUTHENTICATED",
		`{"type": "https:\/\/acme.example/problems/out-of-credit", "status": 403}`:          "out-of-credit",
		`{"code": 20404, "errors": {"name": "is wrong"}}`:                                   "20404",
		`{"ErrorCode": "E1001", "error": true}`:                                             "E1001",
		`{"error": "No card for ann@acme.example", "code": 500, "status": "error"}`:         "",
		`{"type": "about:blank", "error": null, "errors": [null], "code": {"inner": true}}`: "",
		`{"jsonrpc": "2.0", "error": {"code": -32603}}`:                                     "",
		`<html>Bad gateway</html>`:                                                          "",
	} {
		assert.Equal(t, want, upstream.Identify(nil, []byte(body)).ErrorCode, body)
	}
}

func TestAHeadersIDComesBeforeTheBodys(t *testing.T) {
	const trace = "5b8efff798038103d269b633813fc60c"
	body := []byte(`{"error": {"requestId": "req_2", "code": "locked"}}`)
	header := http.Header{"Request-Id": {"req_1"}, "Traceresponse": {"00-" + trace + "-eee19b7ec3c1b174-01"}}
	assert.Equal(t, upstream.Identity{RequestID: "req_1", TraceID: trace, ErrorCode: "locked"}, upstream.Identify(header, body))
	assert.Equal(t, "req_2", upstream.Identify(nil, body).RequestID)
}
