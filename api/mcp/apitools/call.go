package apitools

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/getkin/kin-openapi/openapi3"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"earshot/api/mcp/tool"
	"earshot/api/mcp/upstream"
	"earshot/internal/domain"
)

// maxErrorText keeps an error page from filling the agent's context.
const maxErrorText = 16_000

// usefulHeaders are those that an agent needs in order to go on: to the next page, the new record, or later.
var usefulHeaders = []string{"Link", "Location", "Retry-After"}

// Reply is how a call went.
type Reply struct {
	Result *sdk.CallToolResult
	Record domain.GatewayRecord
	// Sent is false when the arguments were refused, and the API was not called.
	Sent bool
}

// Call sends the operation to the upstream, with the caller's own credentials from among its headers.
func (t *Tool) Call(ctx context.Context, target upstream.Target, raw json.RawMessage, caller http.Header) Reply {
	ctx, cancel := context.WithTimeoutCause(ctx, target.Timeout, upstream.ErrTimeout)
	defer cancel()
	reply := Reply{Record: t.Record(domain.OutcomeToolError)}
	args, err := t.readArguments(raw)
	var request *http.Request
	if err == nil {
		request, err = t.request(ctx, target.URL, args, caller)
	}
	if err != nil {
		reply.Result = tool.Failure("Nothing was sent: " + err.Error() + ".")
		return reply
	}
	began := time.Now()
	response, err := target.Do(request)
	var body []byte
	if err == nil {
		defer response.Body.Close()
		body, err = upstream.ReadReply(response.Body)
	}
	reply.Sent, reply.Record.LatencyMS = true, time.Since(began).Milliseconds()
	if err != nil {
		outcome, reason := upstream.Explain(ctx, err)
		reply.Record.Outcome = outcome
		reply.Result = tool.Failure(fmt.Sprintf("%s %s failed: %s.", t.Method, t.template, reason))
		return reply
	}
	reply.Record.StatusCode = &response.StatusCode
	var failure []byte
	if response.StatusCode >= http.StatusBadRequest {
		failure = body
	}
	identity := upstream.Identify(response.Header, failure)
	identity.AddTo(&reply.Record)
	reply.Record.Outcome, reply.Result = t.read(response, body, target, identity)
	return reply
}

// Record starts the record of a call of the tool.
func (t *Tool) Record(outcome domain.Outcome) domain.GatewayRecord {
	return domain.GatewayRecord{Tool: t.FullName, Method: t.Method, Path: t.Path, Outcome: outcome}
}

func (t *Tool) read(
	response *http.Response, body []byte, target upstream.Target, identity upstream.Identity,
) (domain.Outcome, *sdk.CallToolResult) {
	contentType := response.Header.Get("Content-Type")
	body = asUTF8(contentType, body)
	status := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode)))
	var headers string
	for _, name := range usefulHeaders {
		if values := response.Header.Values(name); len(values) > 0 {
			headers += "\n" + name + ": " + target.Conceal(strings.Join(values, ", "))
		}
	}
	if response.StatusCode >= http.StatusMultipleChoices && response.StatusCode != http.StatusNotModified {
		if response.StatusCode < http.StatusBadRequest {
			status += ", a redirect that the gateway does not follow"
		}
		said := domain.Shorten(target.Conceal(string(body)), maxErrorText)
		message := fmt.Sprintf("%s %s answered %s%s\n\n%s", t.Method, t.template, status, headers+identity.Note(), said)
		return domain.OutcomeHTTPError, tool.Failure(strings.TrimSpace(message))
	}
	outcome := domain.OutcomeOK
	if !t.fitsSchema(response.StatusCode, contentType, body) {
		outcome, headers = domain.OutcomeWrongShape, headers+identity.Note()
	}
	result := &sdk.CallToolResult{}
	if len(body) > 0 {
		result.Content = append(result.Content, t.content(contentType, target.ConcealInData(body)))
	}
	if len(body) == 0 || headers != "" {
		result.Content = append(result.Content, &sdk.TextContent{Text: status + headers})
	}
	return outcome, result
}

func (t *Tool) content(contentType string, body []byte) sdk.Content {
	switch base := baseType(contentType); {
	case slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, base):
		return &sdk.ImageContent{MIMEType: base, Data: body}
	case strings.HasPrefix(base, "audio/"):
		return &sdk.AudioContent{MIMEType: base, Data: body}
	case utf8.Valid(body) || isText(base) || isJSON(base):
		return &sdk.TextContent{Text: string(body)}
	default:
		uri := "earshot://reply/" + t.FullName
		return &sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: uri, MIMEType: base, Blob: body}}
	}
}

// fitsSchema checks a reply against the JSON schema that the description gives for its status, if it gives one.
func (t *Tool) fitsSchema(status int, contentType string, body []byte) bool {
	bodiless := t.Method == http.MethodHead || status == http.StatusNoContent || status == http.StatusNotModified
	if t.responses == nil || bodiless {
		return true
	}
	described := t.responses.Status(status)
	if described == nil && t.responses.Len() == 1 {
		// Beside other statuses, the default describes errors.
		described = t.responses.Default()
	}
	if described == nil || described.Value == nil {
		return true
	}
	media := described.Value.Content.Get(contentType)
	if media == nil {
		// Servers mislabel their JSON, and an HTML page in place of it must not pass.
		media, contentType = described.Value.Content.Get(mediaJSON), mediaJSON
	}
	if media == nil || valueOf(media.Schema) == nil || !isJSON(contentType) {
		return true
	}
	var value any
	return json.Unmarshal(body, &value) == nil &&
		media.Schema.Value.VisitJSON(value,
			openapi3.FailFast(), openapi3.VisitAsResponse(), openapi3.DisablePatternValidation()) == nil
}

// acceptOf asks for JSON, in the operation's own media type if it has one, and takes anything.
func acceptOf(responses *openapi3.Responses) string {
	preferred := mediaJSON
	for _, status := range []int{http.StatusOK, http.StatusCreated} {
		if responses == nil || responses.Status(status) == nil || responses.Status(status).Value == nil {
			continue
		}
		content := responses.Status(status).Value.Content
		own := slices.DeleteFunc(slices.Sorted(maps.Keys(content)), func(name string) bool { return !isJSON(name) })
		if len(own) > 0 && content[mediaJSON] == nil {
			preferred = own[0]
		}
	}
	return preferred + ", */*;q=0.5"
}
