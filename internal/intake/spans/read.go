package spans

import (
	"cmp"
	"encoding/hex"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"

	"earshot/internal/domain"
	"earshot/internal/intake/callid"
)

// Why a span is rejected. The exporter is told.
var (
	errIDs    = errors.New("its trace id must be 16 bytes and its span id 8, in JSON as hex, and neither all zeros")
	errTimes  = errors.New("it ends before it starts")
	errStatus = errors.New("its HTTP status is not a number from 100 to 599")
)

// The attributes that are read, with the stable convention's name first and the older ones after it.
var (
	methodNames   = []string{"http.request.method", "http.method"}
	statusNames   = []string{"http.response.status_code", "http.status_code"}
	targetNames   = []string{"url.path", "http.target", "url.full", "http.url"}
	hostNames     = []string{"server.address", "net.host.name", "http.host", "http.server_name"}
	clientNames   = []string{"client.address", "http.client_ip", "net.sock.peer.addr", "net.peer.ip"}
	customerNames = []string{"customer.id", "tenant.id", "enduser.id", "user.id"}
	codeNames     = []string{"error.code", "error.type"}
	requestNames  = requestIDNames()
)

func requestIDNames() (names []string) {
	for _, side := range []string{"http.response.header.", "http.request.header."} {
		for _, header := range callid.RequestIDHeaders {
			names = append(names, side+header, side+strings.ReplaceAll(header, "-", "_"))
		}
	}
	// The last is Envoy's.
	return append(names, "http.request.id", "http.request_id", "request.id", "request_id", "guid:x-request-id")
}

// serverSpan is a span of a request that an HTTP server answered.
type serverSpan struct {
	*tracepb.Span
	method string
	// status is 0 when the server sent none.
	status int
}

// asServerSpan gives nil for any other kind of span.
func asServerSpan(span *tracepb.Span) (*serverSpan, error) {
	if span.GetKind() != tracepb.Span_SPAN_KIND_SERVER {
		return nil, nil
	}
	s := &serverSpan{Span: span}
	if s.method = strings.ToUpper(s.attribute(methodNames...)); s.method == "" {
		return nil, nil
	}
	if !slices.Contains(methods, s.method) {
		s.method = "_OTHER"
	}
	if !isID(span.TraceId, 16) || !isID(span.SpanId, 8) {
		return nil, errIDs
	}
	if span.EndTimeUnixNano < span.StartTimeUnixNano {
		return nil, errTimes
	}
	if text := s.attribute(statusNames...); text != "" && text != "0" {
		if s.status, _ = strconv.Atoi(text); s.status < 100 || s.status > 599 {
			return nil, errStatus
		}
	}
	return s, nil
}

var methods = []string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "QUERY", "CONNECT", "TRACE"}

func isID(id []byte, size int) bool {
	return len(id) == size && slices.ContainsFunc(id, func(b byte) bool { return b != 0 })
}

// attribute returns the value of the first of the names that the span has.
func (s *serverSpan) attribute(names ...string) string { return first(s.Attributes, names...) }

func first(attributes []*commonpb.KeyValue, names ...string) string {
	for _, name := range names {
		for _, attribute := range attributes {
			if attribute.GetKey() != name || name == "" {
				continue
			}
			if text := textOf(attribute.GetValue()); text != "" {
				return text
			}
		}
	}
	return ""
}

func textOf(value *commonpb.AnyValue) string {
	switch v := value.GetValue().(type) {
	case *commonpb.AnyValue_IntValue:
		return strconv.FormatInt(v.IntValue, 10)
	case *commonpb.AnyValue_DoubleValue:
		return strconv.FormatFloat(v.DoubleValue, 'f', -1, 64)
	case *commonpb.AnyValue_ArrayValue:
		// Headers are lists.
		if values := v.ArrayValue.GetValues(); len(values) > 0 {
			value = values[0]
		}
	}
	return strings.TrimSpace(value.GetStringValue())
}

func (s *serverSpan) outcome() domain.Outcome {
	const clientClosedRequest = 499 // As nginx and gRPC's gateways have it.
	switch {
	case s.status == clientClosedRequest:
		return domain.OutcomeHungUp
	case s.status >= 400:
		return domain.OutcomeHTTPError
	case s.status > 0 || s.GetStatus().GetCode() != tracepb.Status_STATUS_CODE_ERROR && s.errorCode() == "":
		return domain.OutcomeOK
	}
	switch cause := strings.ToLower(s.errorCode() + " " + s.GetStatus().GetMessage()); {
	case strings.Contains(cause, "timeout") || strings.Contains(cause, "timed out") || strings.Contains(cause, "deadline"):
		return domain.OutcomeTimeout
	case strings.Contains(cause, "cancel") || strings.Contains(cause, "abort"):
		return domain.OutcomeHungUp
	}
	return domain.OutcomeUnreachable
}

// errorCode leaves out what the conventions put in error.type when they know nothing more than the status.
func (s *serverSpan) errorCode() string {
	if code := s.attribute(codeNames...); code != "" && code != "_OTHER" && code != strconv.Itoa(s.status) {
		return code
	}
	for _, event := range slices.Backward(s.Events) {
		if event.GetName() == "exception" {
			return first(event.GetAttributes(), "exception.type")
		}
	}
	return ""
}

func (s *serverSpan) latencyMS() int64 {
	if s.StartTimeUnixNano == 0 {
		return 0
	}
	return int64((s.EndTimeUnixNano - s.StartTimeUnixNano) / uint64(time.Millisecond))
}

// endedAt stays within the last hour, so that a wrong clock neither dates a failure ahead nor keeps it from verifying.
func (s *serverSpan) endedAt(now time.Time) time.Time {
	end := cmp.Or(s.EndTimeUnixNano, uint64(now.UnixNano()))
	return time.Unix(0, int64(max(min(end, uint64(now.UnixNano())), uint64(now.Add(-time.Hour).UnixNano()))))
}

func (s *serverSpan) ids() (trace, span string) {
	return hex.EncodeToString(s.TraceId), hex.EncodeToString(s.SpanId)
}
