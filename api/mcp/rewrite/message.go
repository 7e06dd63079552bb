package rewrite

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"earshot/api/mcp/tool"
)

// object is a JSON object whose members stay as they were sent. Unlike a struct it keeps unknown members, and tells
// "name" from "Name" as servers do: otherwise the gateway and the server could read two different calls in one message.
type object map[string]json.RawMessage

// member decodes one member, or returns the zero value if it is absent or of another type.
func member[T any](o object, name string) T {
	var value, zero T
	if raw := o[name]; raw == nil || json.Unmarshal(raw, &value) != nil {
		return zero
	}
	return value
}

func (o object) has(name string) bool { return o[name] != nil && string(o[name]) != "null" }

// key identifies a request, whichever way its id is spelt. It is nil for a message with no usable id.
func (o object) key(name string) any {
	switch id := member[any](o, name).(type) {
	case string, float64:
		return id
	default:
		return nil
	}
}

// ErrNotJSON means that a client sent something other than a message or a batch of them.
var ErrNotJSON = errors.New("the body is not a JSON-RPC message")

// parse reads one message, or a batch of them as the revision of March 2025 allows.
func parse(data []byte) (messages []object, batch bool, err error) {
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\uFEFF")))
	if batch = bytes.HasPrefix(data, []byte("[")); batch {
		err = json.Unmarshal(data, &messages)
	} else {
		messages = make([]object, 1)
		err = json.Unmarshal(data, &messages[0])
	}
	if err != nil {
		return nil, false, ErrNotJSON
	}
	return messages, batch, nil
}

// Join makes one body of messages and batches: a batch, or else the only message. It returns nil for none.
func Join(batch bool, parts ...[]byte) []byte {
	var messages [][]byte
	for _, part := range parts {
		part = bytes.TrimSpace(part)
		if bytes.HasPrefix(part, []byte("[")) {
			part = bytes.TrimSpace(bytes.TrimSuffix(part[1:], []byte("]")))
		}
		if len(part) > 0 {
			messages = append(messages, part)
		}
	}
	joined := bytes.Join(messages, []byte(","))
	switch {
	case len(messages) == 0:
		return nil
	case batch:
		return slices.Concat([]byte("["), joined, []byte("]"))
	default:
		return joined
	}
}

type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// ErrorAnswer is a JSON-RPC error. A nil id stands for a request whose id is unknown.
func ErrorAnswer(id json.RawMessage, code int, message string) []byte {
	return tool.JSON(object{"jsonrpc": tool.JSON("2.0"), "id": id, "error": tool.JSON(rpcError{code, message})})
}
