package httpx

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/labstack/echo/v4"
)

// smallBody is how much of each body is read without asking, so that large bodies cannot crowd out ordinary ones.
const smallBody = 32 << 10

// ReadBody returns the request's body, or an *Error if it is longer than limit bytes, compressed or too slow.
func ReadBody(c echo.Context, limit int64) ([]byte, error) {
	r := c.Request()
	if encoding := r.Header.Get(echo.HeaderContentEncoding); isCompression(encoding) {
		return nil, InvalidJSON("Compressed bodies are not accepted. Send plain JSON with no Content-Encoding.")
	}
	if r.ContentLength > limit {
		return nil, tooLarge(limit)
	}
	// A declared length reserves little: sending a header costs nothing.
	body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), smallBody)+bytes.MinRead))
	_, err := body.ReadFrom(http.MaxBytesReader(c.Response().Writer, r.Body, limit))
	if err == nil {
		return body.Bytes(), nil
	}
	if refusal, ok := errors.AsType[*Error](err); ok {
		return nil, refusal
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, tooLarge(limit)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil, NewError(http.StatusRequestTimeout, "request_timeout", "The body arrived too slowly.")
	}
	return nil, InvalidJSON("The body ended before its declared length.")
}

// isCompression lets pass the clients that name a character set in Content-Encoding.
func isCompression(encoding string) bool {
	return encoding != "" && !strings.EqualFold(encoding, "identity") && !strings.EqualFold(encoding, "utf-8")
}

func tooLarge(limit int64) *Error {
	return NewError(http.StatusRequestEntityTooLarge, "payload_too_large", fmt.Sprintf("The body must be at most %d bytes.", limit))
}
