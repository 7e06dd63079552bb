package upstream

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"strings"

	"earshot/internal/domain"
	"earshot/internal/intake/callid"
)

// maxErrorBytes is the longest error that is searched for its code.
const maxErrorBytes = 64 << 10

var (
	traceHeaders = []string{"Traceresponse", "Traceparent", "X-Trace-Id", "Trace-Id", "X-B3-Traceid"}
	// nameForm tells a code from a message.
	nameForm = regexp.MustCompile(`^[\w.:/-]{1,100}$`)
	// generalCode is an HTTP status or one of JSON-RPC's own codes, which many faults share.
	generalCode = regexp.MustCompile(`^([1-5]\d\d|-32\d\d\d)$`)
)

// Identity is what a server calls one of its replies.
type Identity struct{ RequestID, TraceID, ErrorCode string }

// Identify reads a reply's headers and, if it is an error, its JSON. Either may be nil.
func Identify(header http.Header, failure []byte) (id Identity) {
	for _, name := range callid.RequestIDHeaders {
		id.RequestID = cmp.Or(id.RequestID, header.Get(name))
	}
	for _, name := range traceHeaders {
		id.TraceID = cmp.Or(id.TraceID, callid.Key(header.Get(name)))
	}
	if len(failure) > 0 && len(failure) <= maxErrorBytes {
		var body errorBody
		// A member of another type is left out, and the others are still read.
		_ = json.Unmarshal(failure, &body)
		id = id.Or(body.identity(true))
	}
	return id
}

// Or fills in what the identity lacks from another.
func (id Identity) Or(other Identity) Identity {
	return Identity{
		cmp.Or(id.RequestID, other.RequestID), cmp.Or(id.TraceID, other.TraceID), cmp.Or(id.ErrorCode, other.ErrorCode),
	}
}

// AddTo puts the identity in a call's record. What is not fit to store is dropped when the record is.
func (id Identity) AddTo(record *domain.GatewayRecord) {
	record.RequestID, record.TraceID, record.ErrorCode = id.RequestID, id.TraceID, id.ErrorCode
}

// Note tells an agent the id to quote, on a line of its own. It is empty if there is none.
func (id Identity) Note() string {
	const longest = 200
	switch {
	case id.RequestID != "":
		return "\nRequest id: " + domain.Shorten(id.RequestID, longest)
	case id.TraceID != "":
		return "\nTrace id: " + domain.Shorten(id.TraceID, longest)
	}
	return ""
}

// errorBody has the places where the usual formats of errors name them: OAuth's, RFC 9457's, JSON:API's,
// GraphQL's, Google's and Stripe's.
type errorBody struct {
	ErrorCode      word `json:"error_code"`
	ErrorCodeCamel word `json:"errorCode"`
	Code           word `json:"code"`
	Reason         word `json:"reason"`
	Type           word `json:"type"`
	Status         word `json:"status"`

	RequestID      word `json:"request_id"`
	RequestIDCamel word `json:"requestId"`
	TraceID        word `json:"trace_id"`
	TraceIDCamel   word `json:"traceId"`

	// Error is a code, a message or an object.
	Error      json.RawMessage   `json:"error"`
	Errors     []json.RawMessage `json:"errors"`
	Extensions struct {
		Code word `json:"code"`
	} `json:"extensions"`
}

func (b errorBody) identity(outermost bool) Identity {
	id := Identity{
		RequestID: string(cmp.Or(b.RequestID, b.RequestIDCamel)),
		TraceID:   callid.Key(string(cmp.Or(b.TraceID, b.TraceIDCamel))),
		ErrorCode: firstCode(b.ErrorCode, b.ErrorCodeCamel, b.Code, b.Extensions.Code),
	}
	if !outermost {
		return id.Or(Identity{ErrorCode: firstCode(b.Reason, b.Type, b.Status)})
	}
	for _, raw := range append([]json.RawMessage{b.Error}, b.Errors[:min(len(b.Errors), 1)]...) {
		var inner errorBody
		if json.Unmarshal(raw, &inner.Code) != nil || inner.Code == "" {
			_ = json.Unmarshal(raw, &inner) // As above.
		}
		id = id.Or(inner.identity(false))
	}
	// RFC 9457's type is a URI that ends in the code.
	if last := strings.LastIndexByte(string(b.Type), '/'); last >= 0 {
		id = id.Or(Identity{ErrorCode: firstCode(b.Type[last+1:])})
	}
	return id
}

func firstCode(candidates ...word) string {
	for _, code := range candidates {
		if code != "" && !generalCode.MatchString(string(code)) {
			return string(code)
		}
	}
	return ""
}

// word is a JSON string or number that has the form of a name. Any other value leaves it empty.
type word string

func (w *word) UnmarshalJSON(value []byte) error {
	text := string(value)
	if value[0] == '"' {
		if err := json.Unmarshal(value, &text); err != nil {
			return err
		}
	} else if value[0] > '9' {
		return nil
	}
	if nameForm.MatchString(text) {
		*w = word(text)
	}
	return nil
}
