package otlp

import (
	"fmt"
	"mime"
	"net/http"

	"github.com/labstack/echo/v4"
	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"earshot/api/httpx"
)

// format is the content type of a request, and so of its answer.
type format string

const (
	formatProtobuf format = "application/x-protobuf"
	formatJSON     format = "application/json"
)

// formatOf gives JSON for a type that it does not know, so that a person can read the refusal.
func formatOf(r *http.Request) (f format, known bool) {
	name, _, _ := mime.ParseMediaType(r.Header.Get(echo.HeaderContentType))
	if format(name) == formatProtobuf || name == "application/protobuf" {
		return formatProtobuf, true
	}
	return formatJSON, format(name) == formatJSON
}

func (f format) reply(c echo.Context, status int, message proto.Message) error {
	marshal := protojson.Marshal
	if f == formatProtobuf {
		marshal = proto.Marshal
	}
	body, err := marshal(message)
	if err != nil {
		return fmt.Errorf("encode the answer: %w", err)
	}
	return c.Blob(status, string(f), body)
}

// refuse answers with a google.rpc.Status, as OTLP requires.
func (f format) refuse(c echo.Context, refusal *httpx.Error) error {
	httpx.BeginRefusal(c, refusal)
	return f.reply(c, refusal.Status, &statuspb.Status{Message: refusal.Message})
}

func malformed(what string, cause error) error {
	return httpx.NewError(http.StatusBadRequest, "malformed",
		fmt.Sprintf("Nothing was stored: the body is not valid %s: %.200q.", what, cause))
}

func tooLarge(message string, limit int) error {
	return httpx.NewError(http.StatusRequestEntityTooLarge, "payload_too_large",
		fmt.Sprintf(message, limit)+" Nothing was stored; send smaller batches.")
}

func unsupported(message string) error {
	return httpx.NewError(http.StatusUnsupportedMediaType, "unsupported_media_type", message)
}
