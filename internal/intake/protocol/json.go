package protocol

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// value is a member of a request that is not yet known to have the right type.
// Reading by way of it finds every fault, where a typed decoding stops at the first.
type value = json.RawMessage

// decode reads a body, which must be one JSON object, into a struct of values.
func decode(body []byte, into any) error {
	body, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), body)
	if err != nil {
		return &SyntaxError{"is not text"}
	}
	body = bytes.TrimSpace(bytes.ReplaceAll(body, []byte{0}, []byte(replacement)))
	if !bytes.HasPrefix(body, []byte("{")) {
		return &SyntaxError{"must be a JSON object"}
	}
	if nestsTooDeeply(body) {
		return &SyntaxError{fmt.Sprintf("must nest at most %d levels deep", MaxDepth)}
	}
	err = json.Unmarshal(body, into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return &SyntaxError{fmt.Sprintf("is not valid JSON: %s, at byte %d", syntax, syntax.Offset)}
	}
	return err
}

func nestsTooDeeply(body []byte) bool {
	depth, quoted := 0, false
	for i := 0; i < len(body) && depth <= MaxDepth; i++ {
		switch c := body[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
			if c == '\\' {
				i++
			}
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return depth > MaxDepth
}

func absent(v value) bool { return len(v) == 0 || string(v) == "null" }

// object reads an object into a struct of values. If it is absent, its required members are reported instead.
func (f *faults) object(field string, v value, into any) {
	if !absent(v) && json.Unmarshal(v, into) != nil {
		f.add(field, CodeInvalidType, "must be an object")
	}
}

func (f *faults) text(field string, v value) string {
	if absent(v) {
		return ""
	}
	if v[0] == '"' && bytes.IndexByte(v, '\\') < 0 {
		return string(v[1 : len(v)-1])
	}
	var text string
	if json.Unmarshal(v, &text) != nil {
		f.add(field, CodeInvalidType, "must be a string")
	}
	return text
}

// version also takes a number, as written: 1.10 is not 1.1.
func (f *faults) version(field string, v value) string {
	if len(v) > 0 && v[0] >= '0' && v[0] <= '9' {
		return string(v)
	}
	return f.text(field, v)
}

// number also takes a number in a string.
func (f *faults) number(field string, v value) (n float64, given bool) {
	text := string(v)
	if absent(v) || v[0] == '"' {
		text = strings.TrimSpace(f.text(field, v))
	}
	if text == "" {
		return 0, false
	}
	n, err := strconv.ParseFloat(text, 64)
	if errors.Is(err, strconv.ErrSyntax) || math.IsNaN(n) {
		f.add(field, CodeInvalidType, "must be a number")
		return 0, true
	}
	return n, true
}

// escapedNUL skips escaped backslashes, so that it finds only true \u0000 escapes.
var escapedNUL = strings.NewReplacer(`\\`, `\\`, `\u0000`, replacement)

// content also takes an object or an array, as compact JSON text with its members in their order.
func (f *faults) content(field string, v value) string {
	var compact bytes.Buffer
	if len(v) > 0 && (v[0] == '{' || v[0] == '[') && json.Compact(&compact, v) == nil {
		return escapedNUL.Replace(compact.String())
	}
	return f.text(field, v)
}
