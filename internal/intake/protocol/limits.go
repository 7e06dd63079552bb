// Package protocol reads and checks what agents send.
package protocol

import "time"

// Limits of text fields, in characters.
const (
	MaxAgentName    = 128
	MaxAgentVersion = 64
	MaxSurface      = 512
	MaxDomain       = 256
	MaxProduct      = 128
	MaxTitle        = 256
	MaxSummary      = 4096
	MaxHypothesis   = 2048
)

// Limits of a request.
const (
	MaxBodyBytes     = 1 << 20
	MaxEvidenceBytes = 64 << 10
	// MaxDepth is how deeply a body's objects and arrays may nest.
	MaxDepth = 64
	MaxWait  = 30 * time.Second

	MinConfidence = 0
	MaxConfidence = 1
)

// Paths of the six endpoints.
const (
	DiscoveryPath    = "/.well-known/agent-feedback.json"
	PolicyPath       = "/api/v1/policy"
	ObservationsPath = "/api/v1/observations"
	FeedbackPath     = "/api/v1/feedback"
	AttachmentsPath  = FeedbackPath + "/{id}/attachments"
	ReceiptsPath     = "/api/v1/receipts"
	ReceiptPath      = ReceiptsPath + "/{id}"
)

// KnownIssuesPath lists the problems that operators have made public.
const KnownIssuesPath = "/api/v1/known-issues"

// OpenAPIPath is where the endpoints' description is served.
const OpenAPIPath = "/openapi.json"
