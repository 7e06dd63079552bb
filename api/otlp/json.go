package otlp

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
)

// OTLP/JSON writes ids in hex where protobuf's own JSON has base64, so protojson cannot read it. These types hold
// the parts of a span that Earshot uses.

type jsonSpan struct {
	TraceID    string         `json:"traceId"`
	SpanID     string         `json:"spanId"`
	Name       string         `json:"name"`
	Kind       scalar         `json:"kind"`
	Start      scalar         `json:"startTimeUnixNano"`
	End        scalar         `json:"endTimeUnixNano"`
	Attributes jsonAttributes `json:"attributes"`
	Events     []struct {
		Name       string         `json:"name"`
		Attributes jsonAttributes `json:"attributes"`
	} `json:"events"`
	Status struct {
		Code    scalar `json:"code"`
		Message string `json:"message"`
	} `json:"status"`
}

type jsonAttributes []struct {
	Key   string `json:"key"`
	Value struct {
		jsonValue
		Array struct {
			Values []jsonValue `json:"values"`
		} `json:"arrayValue"`
	} `json:"value"`
}

type jsonValue struct {
	String scalar `json:"stringValue"`
	Int    scalar `json:"intValue"`
	Double scalar `json:"doubleValue"`
}

// scalar is a string or a number, as text. A 64-bit number may be written either way.
type scalar string

func (s *scalar) UnmarshalJSON(value []byte) error {
	switch jsontext.Value(value).Kind() {
	case '0':
		*s = scalar(value)
		return nil
	default:
		return json.Unmarshal(value, (*string)(s))
	}
}

// enum also reads a value's name, which the specification forbids but protobuf's own JSON writes.
func (s scalar) enum(names map[string]int32) int32 {
	if number, err := strconv.ParseInt(string(s), 10, 32); err == nil {
		return int32(number)
	}
	return names[string(s)]
}

func (s scalar) nanoseconds() (uint64, error) {
	if s == "" {
		return 0, nil
	}
	if !strings.ContainsAny(string(s), ".eE") {
		return strconv.ParseUint(string(s), 10, 64)
	}
	number, err := strconv.ParseFloat(string(s), 64)
	return uint64(number), err
}

func (a jsonAttributes) proto() []*commonpb.KeyValue {
	attributes := make([]*commonpb.KeyValue, len(a))
	for i, attribute := range a {
		value := attribute.Value.jsonValue
		if values := attribute.Value.Array.Values; len(values) > 0 {
			value = values[0]
		}
		text := &commonpb.AnyValue_StringValue{StringValue: string(value.String + value.Int + value.Double)}
		attributes[i] = &commonpb.KeyValue{Key: attribute.Key, Value: &commonpb.AnyValue{Value: text}}
	}
	return attributes
}

func unmarshalJSON(encoded []byte, span *tracepb.Span) error {
	var s jsonSpan
	if err := json.Unmarshal(encoded, &s); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return fmt.Errorf("it has a JSON %s in the wrong place: %s", wrong.Value, wrong.Field)
		}
		return err
	}
	span.Kind = tracepb.Span_SpanKind(s.Kind.enum(tracepb.Span_SpanKind_value))
	span.Name, span.Attributes = s.Name, s.Attributes.proto()
	span.Status = &tracepb.Status{
		Code: tracepb.Status_StatusCode(s.Status.Code.enum(tracepb.Status_StatusCode_value)), Message: s.Status.Message,
	}
	for _, event := range s.Events {
		span.Events = append(span.Events, &tracepb.Span_Event{Name: event.Name, Attributes: event.Attributes.proto()})
	}
	var badTrace, badSpan, badStart, badEnd error
	span.TraceId, badTrace = hex.DecodeString(s.TraceID)
	span.SpanId, badSpan = hex.DecodeString(s.SpanID)
	if badTrace != nil || badSpan != nil {
		return errors.New("traceId and spanId must be hex, not base64")
	}
	span.StartTimeUnixNano, badStart = s.Start.nanoseconds()
	span.EndTimeUnixNano, badEnd = s.End.nanoseconds()
	if badStart != nil || badEnd != nil {
		return errors.New("its times must be nanoseconds since 1970")
	}
	return nil
}

func walkJSON(request []byte, visit func([]byte) error) error {
	// The decoder reads a bytes.Buffer in place.
	d := jsontext.NewDecoder(bytes.NewBuffer(request), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err := eachMember(d, []string{"resourceSpans", "scopeSpans", "spans"}, visit); err != nil {
		return err
	}
	if _, err := d.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.New("there is more after the request's object")
	}
	return nil
}

// eachMember visits the elements at the end of a path of arrays within objects.
func eachMember(d *jsontext.Decoder, path []string, visit func([]byte) error) error {
	if len(path) == 0 {
		element, err := d.ReadValue()
		if err != nil {
			return err
		}
		return visit(element)
	}
	return within(d, '{', "an object", func() error {
		name, err := d.ReadToken()
		if err != nil {
			return err
		}
		if name.String() != path[0] || d.PeekKind() == 'n' {
			return d.SkipValue()
		}
		return within(d, '[', "an array", func() error { return eachMember(d, path[1:], visit) })
	})
}

// within reads an object or an array, and calls next for as long as it has more.
func within(d *jsontext.Decoder, opening jsontext.Kind, what string, next func() error) error {
	token, err := d.ReadToken()
	if err != nil {
		return err
	}
	if token.Kind() != opening {
		return fmt.Errorf("expected %s before byte %d", what, d.InputOffset())
	}
	for d.PeekKind() != '}' && d.PeekKind() != ']' {
		if err := next(); err != nil {
			return err
		}
	}
	_, err = d.ReadToken()
	return err
}
