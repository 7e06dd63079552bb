package store

import "earshot/internal/domain"

// Record returns the call as a report carries it.
func (c *Call) Record() domain.GatewayRecord {
	record := domain.GatewayRecord{
		Deployment: c.Deployment, Tool: c.Tool, Method: c.Method, Path: c.Path, Outcome: domain.Outcome(c.Outcome),
		LatencyMS: c.LatencyMs, Unverified: c.Unverified, NoCredential: c.NoCredential,
		RequestID: c.RequestID, TraceID: c.TraceID, ErrorCode: c.ErrorCode,
	}
	if c.StatusCode != nil {
		record.StatusCode = new(int(*c.StatusCode))
	}
	return record
}
