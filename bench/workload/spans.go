package workload

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

// failEvery is how many spans there are for each that failed.
const failEvery = 100

// Spans makes the bodies of an OTLP exporter's requests.
type Spans struct {
	random *rand.Rand
	size   int
	// successes is encoded once, since the exporter shares its cores with the server.
	successes []byte
}

// NewSpans returns a source of batches of that many HTTP server spans.
func NewSpans(seed, size int) *Spans {
	return &Spans{random: rand.New(rand.NewPCG(uint64(seed), 0)), size: size}
}

// Next returns a batch whose failures are new. Half of them are a 404, and half a 500.
func (s *Spans) Next() (body []byte, err error) {
	failures := s.size / failEvery
	if s.successes == nil {
		if s.successes, err = s.encode(s.size-failures, 200); err != nil {
			return nil, err
		}
	}
	body, err = s.encode(failures, 404, 500)
	// Two encoded messages, one after the other, are one message with the spans of both.
	return append(body, s.successes...), err
}

func (s *Spans) encode(n int, statuses ...int64) ([]byte, error) {
	spans := make([]*tracepb.Span, n)
	for i := range spans {
		spans[i] = s.span(statuses[s.random.IntN(len(statuses))])
	}
	return proto.Marshal(&tracepb.TracesData{
		ResourceSpans: []*tracepb.ResourceSpans{{ScopeSpans: []*tracepb.ScopeSpans{{Spans: spans}}}},
	})
}

// span has the attributes that OpenTelemetry's HTTP instrumentation writes, a request id and a customer.
func (s *Spans) span(status int64) *tracepb.Span {
	route := "/v1/" + resources[s.random.IntN(len(resources))] + "/{id}"
	id := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, s.random.Uint64()), s.random.Uint64())
	end := uint64(time.Now().UnixNano())
	span := &tracepb.Span{
		TraceId: id, SpanId: id[8:], Name: "GET " + route, Kind: tracepb.Span_SPAN_KIND_SERVER,
		StartTimeUnixNano: end - s.random.Uint64N(uint64(time.Second)), EndTimeUnixNano: end,
		Attributes: []*commonpb.KeyValue{{
			Key: "http.response.status_code", Value: &commonpb.AnyValue{Value: &commonpb.AnyValue_IntValue{IntValue: status}},
		}},
	}
	for _, attribute := range [][2]string{
		{"http.request.method", "GET"}, {"http.route", route}, {"url.scheme", "https"},
		{"url.path", strings.Replace(route, "{id}", fmt.Sprint(s.random.Uint32()), 1)},
		{"server.address", "api.acme.example"}, {"network.protocol.version", "1.1"},
		{"client.address", fmt.Sprint("198.18.0.", s.random.IntN(256))}, {"network.peer.address", "10.0.0.7"},
		{"user_agent.original", "example-agent/1.4 (linux; amd64)"},
		{"http.response.header.x-request-id", fmt.Sprintf("req_%x", id[:8])},
		{"enduser.id", fmt.Sprint("cus_", s.random.IntN(5000))},
	} {
		span.Attributes = append(span.Attributes, &commonpb.KeyValue{
			Key: attribute[0], Value: &commonpb.AnyValue{Value: &commonpb.AnyValue_StringValue{StringValue: attribute[1]}},
		})
	}
	return span
}
