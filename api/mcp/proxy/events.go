package proxy

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"earshot/api/mcp/upstream"
)

// event is one server-sent event, as its lines without their endings.
type event [][]byte

// field returns the values of a field, joined as a client would join them.
func (e event) field(name string) []byte {
	var values [][]byte
	for _, line := range e {
		if key, value, _ := bytes.Cut(line, []byte(":")); string(key) == name {
			values = append(values, bytes.TrimPrefix(value, []byte(" ")))
		}
	}
	return bytes.Join(values, []byte("\n"))
}

// withData replaces the data, which must be one line, and keeps every other field.
func (e event) withData(data []byte) event {
	var changed event
	for _, line := range e {
		if key, _, _ := bytes.Cut(line, []byte(":")); string(key) != "data" {
			changed = append(changed, line)
		}
	}
	return append(changed, append([]byte("data: "), data...))
}

func (e event) bytes() []byte { return append(bytes.Join(e, []byte("\n")), "\n\n"...) }

// eventReader yields each event as soon as it is whole, however it was cut up on the way.
type eventReader struct {
	lines *bufio.Scanner
	// searched is how much of the next line is known to hold no ending, which keeps a long line from being rescanned.
	searched int
	afterCR  bool
}

func newEventReader(stream io.Reader) *eventReader {
	r := &eventReader{lines: bufio.NewScanner(stream)}
	r.lines.Buffer(nil, upstream.MaxReplyBytes)
	r.lines.Split(r.split)
	return r
}

// split ends a line at CR, LF or both. It does not wait to see whether an LF follows a CR.
func (r *eventReader) split(data []byte, _ bool) (int, []byte, error) {
	start := 0
	if r.afterCR && bytes.HasPrefix(data, []byte("\n")) {
		start = 1
	}
	from := max(start, r.searched)
	end := bytes.IndexAny(data[from:], "\r\n")
	if end < 0 {
		r.searched = len(data)
		return 0, nil, nil
	}
	end += from
	r.searched, r.afterCR = 0, data[end] == '\r'
	return end + 1, data[start:end], nil
}

// next returns io.EOF when the stream has ended cleanly. An unfinished event is dropped, as a client would drop it.
func (r *eventReader) next() (event, error) {
	var lines event
	size := 0
	for r.lines.Scan() {
		line := bytes.TrimPrefix(r.lines.Bytes(), []byte("\uFEFF"))
		if len(line) == 0 {
			if lines != nil {
				return lines, nil
			}
			continue
		}
		if size += len(line) + 1; size > upstream.MaxReplyBytes {
			return nil, upstream.ErrTooLarge
		}
		lines = append(lines, bytes.Clone(line))
		if len(lines) == 1 && line[0] == ':' {
			// A comment that keeps the connection alive need not be followed by a blank line.
			return lines, nil
		}
	}
	switch err := r.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, upstream.ErrTooLarge
	case err != nil:
		return nil, err
	default:
		return nil, io.EOF
	}
}
