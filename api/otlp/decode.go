package otlp

import (
	"errors"
	"fmt"

	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

const (
	maxSpans     = 50_000
	maxSpanBytes = 256 << 10
	// maxDepth is how deeply the messages of one span may nest.
	maxDepth = 32
)

var (
	errTooMany    = errors.New("too many spans")
	errSpanTooBig = fmt.Errorf("it is larger than %d bytes", maxSpanBytes)
)

// decoder hands on a request's spans one at a time. Decoded whole, a request of empty messages would take a hundred
// times its size in memory.
type decoder struct {
	add func(*tracepb.Span) error

	seen, rejected int
	// firstRejected counts from 1.
	firstRejected int
	firstCause    error
}

func (d *decoder) decode(f format, body []byte) error {
	walk, unmarshal, name := walkJSON, unmarshalJSON, "OTLP/JSON"
	if f == formatProtobuf {
		walk, unmarshal, name = walkProtobuf, unmarshalProtobuf, "OTLP protobuf"
	}
	// The first pass only counts, so that a request which is refused uses up no allowance.
	count := 0
	err := walk(body, func([]byte) error {
		if count++; count > maxSpans {
			return errTooMany
		}
		return nil
	})
	if err == nil {
		err = walk(body, func(encoded []byte) error {
			d.take(encoded, unmarshal)
			return nil
		})
	}
	if errors.Is(err, errTooMany) {
		return tooLarge("A request may hold at most %d spans.", maxSpans)
	}
	if err != nil {
		return malformed(name, err)
	}
	return nil
}

// take rejects a span that cannot be used, which costs the request's other spans nothing.
func (d *decoder) take(encoded []byte, unmarshal func([]byte, *tracepb.Span) error) {
	d.seen++
	var span tracepb.Span
	cause := errSpanTooBig
	if len(encoded) <= maxSpanBytes {
		if cause = unmarshal(encoded, &span); cause != nil {
			cause = fmt.Errorf("it cannot be decoded: %.200q", cause.Error())
		}
	}
	if cause == nil {
		cause = d.add(&span)
	}
	if cause == nil {
		return
	}
	if d.rejected++; d.rejected == 1 {
		d.firstRejected, d.firstCause = d.seen, cause
	}
}

func unmarshalProtobuf(encoded []byte, span *tracepb.Span) error {
	return proto.UnmarshalOptions{DiscardUnknown: true, RecursionLimit: maxDepth}.Unmarshal(encoded, span)
}

func walkProtobuf(request []byte, visit func([]byte) error) error {
	const resourceSpans, scopeSpans, spans = 1, 2, 2
	return eachField(request, []protowire.Number{resourceSpans, scopeSpans, spans}, visit)
}

// eachField visits the messages at the end of a path of field numbers.
func eachField(message []byte, path []protowire.Number, visit func([]byte) error) error {
	if len(path) == 0 {
		return visit(message)
	}
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			return protowire.ParseError(size)
		}
		if number == path[0] {
			if kind != protowire.BytesType {
				return fmt.Errorf("field %d is not a message", number)
			}
			_, _, tagSize := protowire.ConsumeTag(message)
			inner, _ := protowire.ConsumeBytes(message[tagSize:])
			if err := eachField(inner, path[1:], visit); err != nil {
				return err
			}
		}
		message = message[size:]
	}
	return nil
}
