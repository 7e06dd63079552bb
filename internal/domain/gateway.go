package domain

// Outcome is how a tool call ended, as the gateway saw it.
type Outcome string

// The outcomes of a call.
const (
	OutcomeOK           Outcome = "ok"
	OutcomeHTTPError    Outcome = "http_error"
	OutcomeTimeout      Outcome = "timeout"
	OutcomeHungUp       Outcome = "caller_hung_up"
	OutcomeUnreachable  Outcome = "unreachable"
	OutcomeToolError    Outcome = "is_error"
	OutcomeRPCError     Outcome = "rpc_error"
	OutcomeWrongShape   Outcome = "wrong_shape"
	OutcomeGatewayError Outcome = "gateway_error"
)

// SpansDeployment stands in a record for the API's own spans. No real deployment can have this name.
const SpansDeployment = "(spans)"

// GatewayRecord is the account of a call that the gateway gave, or the API's own span of it.
type GatewayRecord struct {
	Deployment string  `json:"deployment"`
	Tool       string  `json:"tool"`
	Method     string  `json:"method,omitempty"`
	Path       string  `json:"path,omitempty"`
	Outcome    Outcome `json:"outcome"`
	// StatusCode is nil when no HTTP status describes the call.
	StatusCode *int  `json:"status_code"`
	LatencyMS  int64 `json:"latency_ms"`
	// Unverified marks a record sent by `earshot wrap` with no token: it is only a claim.
	Unverified bool `json:"unverified,omitempty"`
	// NoCredential marks a call that reached the upstream with no credential, so that a refusal proves nothing.
	NoCredential bool `json:"no_credential,omitempty"`
	// RequestID and TraceID are what the API's own logs and traces know the call by.
	RequestID string `json:"request_id,omitempty"`
	TraceID   string `json:"trace_id,omitempty"`
	// ErrorCode is the API's own name for the failure, such as card_declined.
	ErrorCode string `json:"error_code,omitempty"`
}

// FromSpan reports whether the record came from the API's own traces.
func (g *GatewayRecord) FromSpan() bool { return g != nil && g.Deployment == SpansDeployment }

// Recorder names who recorded the call, for the middle of a sentence.
func (g *GatewayRecord) Recorder() string {
	if g.FromSpan() {
		return "the API"
	}
	return "the gateway"
}

// Code returns the error code, or "" when there is none or no record.
func (g *GatewayRecord) Code() string {
	if g == nil {
		return ""
	}
	return g.ErrorCode
}

// Status returns the HTTP status, or 0 when there is none or no record.
func (g *GatewayRecord) Status() int {
	if g == nil || g.StatusCode == nil {
		return 0
	}
	return *g.StatusCode
}

// IsAuthStatus reports whether an HTTP status is a 401 or a 403.
func IsAuthStatus(status int) bool { return status == 401 || status == 403 }

// IsOutage reports whether the gateway itself saw a 5xx or got no answer. A caller can cause an
// authentication failure at will, but not these, so only these are exempt from the caps on writes.
func (g *GatewayRecord) IsOutage() bool {
	return g != nil && !g.Unverified && (g.Status() >= 500 || g.Unanswered())
}

// Unanswered reports whether there is a record, of a call that timed out or did not reach the server.
func (g *GatewayRecord) Unanswered() bool {
	return g != nil && (g.Outcome == OutcomeTimeout || g.Outcome == OutcomeUnreachable)
}

// Blame returns the side that failed. Where the agent cannot tell, a failure recorded from the upstream is the API's.
func (g *GatewayRecord) Blame(said Blame) Blame {
	if g == nil || said != BlameUnknown {
		return said
	}
	switch g.Outcome {
	case OutcomeHTTPError, OutcomeTimeout, OutcomeUnreachable, OutcomeRPCError, OutcomeWrongShape:
		return BlameAPI
	case OutcomeToolError:
		// For an HTTP operation, this means that the gateway refused the arguments and sent nothing.
		if g.Method == "" {
			return BlameAPI
		}
	}
	return said
}
