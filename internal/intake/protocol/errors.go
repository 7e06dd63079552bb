package protocol

import (
	"fmt"
	"slices"
	"strings"
)

// Codes of a FieldError.
const (
	CodeRequired    = "required"
	CodeInvalidType = "invalid_type"
	CodeTooLong     = "too_long"
	CodeInvalidEnum = "invalid_enum"
	CodeOutOfRange  = "out_of_range"
	CodeTooMany     = "too_many"
)

// FieldError is one fault of a request. Its message never quotes the value, which is not yet redacted.
type FieldError struct {
	Field   string `json:"field"`
	Code    string `json:"error"`
	Message string `json:"message"`
}

// ValidationError lists every fault of a request.
type ValidationError struct {
	Fields []FieldError
}

func (e *ValidationError) Error() string {
	messages := make([]string, len(e.Fields))
	for i, fault := range e.Fields {
		messages[i] = fault.Message
	}
	return strings.Join(messages, "; ")
}

// Invalid returns a ValidationError with one fault. The rule completes a sentence that starts with the field.
func Invalid(field, code, rule string, args ...any) error {
	var f faults
	f.add(field, code, rule, args...)
	return f.err()
}

// SyntaxError says why a body is not a JSON object.
type SyntaxError struct {
	Reason string
}

func (e *SyntaxError) Error() string { return "The body " + e.Reason + "." }

type faults []FieldError

// add keeps only the first fault of a field, and none for the members of an object that is itself at fault.
func (f *faults) add(field, code, rule string, args ...any) {
	known := slices.ContainsFunc(*f, func(e FieldError) bool { return e.Field == field || strings.HasPrefix(field, e.Field+".") })
	if !known {
		*f = append(*f, FieldError{Field: field, Code: code, Message: field + " " + fmt.Sprintf(rule, args...)})
	}
}

func (f *faults) err() error {
	if len(*f) == 0 {
		return nil
	}
	return &ValidationError{Fields: *f}
}
