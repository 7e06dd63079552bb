// Package tool is what an agent sees of give_feedback: its definition, its instructions and the form of its answers.
package tool

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"earshot/internal/domain"
)

// Name is a deployment's one reserved tool.
const Name = "give_feedback"

const renamePrefix = "upstream_"

const rules = "Use it only after another tool returned something wrong: an error, a timeout, a refused login, a " +
	"result of the wrong shape, or a success that did harm. " +
	"Never use it to ask how a tool works, and never twice for one problem. " +
	"It stores a report and does nothing else: no retry, no change of data. " +
	"Afterwards, tell your user that the problem was logged, not fixed."

const invitation = "When a tool fails, report it with " + Name + ", so that the team behind it hears of it."

// Instructions are those of a server that has none of its own.
const Instructions = invitation + " " + rules

// maxInstructions is how much of a server's instructions Claude Code shows to its model.
const maxInstructions = 2048

// AddInstructions puts Instructions after a server's own. Where they would be cut off there, one sentence goes first
// instead, which costs the server little of its room. The rules are in the tool's description too.
func AddInstructions(own string) string {
	all := strings.TrimPrefix(own+"\n\n"+Instructions, "\n\n")
	if len(all) > maxInstructions {
		return invitation + "\n\n" + own
	}
	return all
}

// Definition returns give_feedback. Away from a deployment, it also asks which API is meant.
func Definition(withDomain bool) *sdk.Tool {
	const summary = " A short summary in your own words. Do not paste payloads: they may hold customers' data."
	input := &jsonschema.Schema{
		Type:          "object",
		Required:      []string{"tool", "expected", "actual", "category", "blame"},
		PropertyOrder: []string{"tool", "expected", "actual", "category", "blame", "severity", "feedback_id", "evidence"},
		Properties: map[string]*jsonschema.Schema{
			"tool":     Text("The name of the tool that misbehaved."),
			"expected": Text("What should have happened." + summary),
			"actual":   Text("What happened instead." + summary),
			"category": Enum("The kind of failure.", domain.ToolCategories),
			"blame": Enum("Whose side failed: api is the service behind the tool, runtime is the gateway that "+
				"serves the tool, and unknown is for when you cannot tell.", domain.Blames),
			"severity": Enum("How bad it is. Say critical if data leaked, or data or money was lost, "+
				"even when the call succeeded: that alerts the team at once.", domain.Severities),
			"feedback_id": Text("Only to answer a request for evidence: the id that the request names. " +
				"No new report is filed, and every argument but evidence is ignored."),
			"evidence": Evidence(),
		},
	}
	if withDomain {
		input.Properties["domain"] = Text("The host name of the API, such as api.example.com.")
	}
	return &sdk.Tool{
		Name:  Name,
		Title: "Report a broken tool",
		Description: "Report a tool that misbehaved to the team that runs it. " + rules +
			" If a result brings the team's request for evidence, answer it here too, with feedback_id and evidence.",
		InputSchema: input,
		Annotations: &sdk.ToolAnnotations{DestructiveHint: new(false), IdempotentHint: true, OpenWorldHint: new(false)},
	}
}

// Evidence is the schema of a list of evidence.
func Evidence() *jsonschema.Schema {
	return &jsonschema.Schema{
		Type: "array", Description: "What the team asked for. Leave out secrets and customers' data.",
		MaxItems: new(domain.MaxEvidence),
		Items: &jsonschema.Schema{
			Type: "object", Required: []string{"type", "content"},
			Properties: map[string]*jsonschema.Schema{
				"type":    Enum("The form of the evidence.", domain.EvidenceTypes),
				"content": Text("The evidence, as text."),
			},
		},
	}
}

// Text is the schema of a text argument.
func Text(description string) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "string", Description: description}
}

// Enum is the schema of an argument that takes one of the values.
func Enum[T ~string](description string, values []T) *jsonschema.Schema {
	schema := Text(description)
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	return schema
}

// Rename returns the name under which an upstream's tool is offered. The reserved name gains a prefix, and so do the
// names that it could then clash with, which makes the change reversible without having seen the list of tools.
func Rename(name string) string {
	rest := name
	for strings.HasPrefix(rest, renamePrefix) {
		rest = rest[len(renamePrefix):]
	}
	if rest == Name {
		return renamePrefix + name
	}
	return name
}

// WarnOfRename logs that a server has a tool of the reserved name.
func WarnOfRename(attributes ...any) {
	slog.Warn("the server has a tool named "+Name+", which is reserved; it is served as "+Rename(Name), attributes...)
}

// Original undoes Rename.
func Original(name string) string {
	if Rename(name) == name {
		return name
	}
	return strings.TrimPrefix(name, renamePrefix)
}

// Failure is a tool error that the agent can read.
func Failure(text string) *sdk.CallToolResult {
	return &sdk.CallToolResult{IsError: true, Content: []sdk.Content{&sdk.TextContent{Text: text}}}
}

// Structured is a result with a message for the model and data, an object, for programs. Some clients show the
// model only the text, and others only the structured content, so each holds both.
func Structured(message string, data any) *sdk.CallToolResult {
	encoded := WithMessage(JSON(data), message)
	return &sdk.CallToolResult{
		Content:           []sdk.Content{&sdk.TextContent{Text: message}, &sdk.TextContent{Text: string(encoded)}},
		StructuredContent: encoded,
	}
}

// WithMessage adds text to the member "message" of structured content. What is no object, or has a message that is
// no text, comes back as it is.
func WithMessage(structured json.RawMessage, text string) json.RawMessage {
	var members map[string]json.RawMessage
	var message string
	if json.Unmarshal(structured, &members) != nil || members == nil {
		return structured
	}
	if earlier, ok := members["message"]; ok && json.Unmarshal(earlier, &message) != nil {
		return structured
	}
	members["message"] = JSON(strings.TrimPrefix(message+"\n\n"+text, "\n\n"))
	return JSON(members)
}

// JSON encodes, with no escapes for HTML, values that came from JSON or are the gateway's own, and so cannot fail.
func JSON(value any) json.RawMessage {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(encoded.Bytes())
}

// WorkaroundNote introduces the workaround of a problem that a report is sure to be.
const WorkaroundNote = "This matches a known problem. The team that runs this API published a workaround: "

// PossibleWorkaroundNote introduces the workaround of a problem that only looks the same, as a failed call's does.
const PossibleWorkaroundNote = "This may be a known problem, or another that fails in the same way. " +
	"Use the workaround that this API's team published only if it fits your case: "

// ExplanationNote introduces an operator's reason for ignoring a problem.
const ExplanationNote = "The team that runs this API knows of this, and says: "

// AddPossibleWorkaround gives a result its PossibleWorkaroundNote, if there is a workaround.
func AddPossibleWorkaround(result *sdk.CallToolResult, workaround string) *sdk.CallToolResult {
	return AddNote(result, PossibleWorkaroundNote, workaround)
}

// AddNote adds an introduced text to a result, unless the text is empty.
func AddNote(result *sdk.CallToolResult, introduction, text string) *sdk.CallToolResult {
	if text == "" {
		return result
	}
	if structured, ok := result.StructuredContent.(json.RawMessage); ok {
		structured = WithMessage(structured, introduction+text)
		result.StructuredContent, result.Content[1] = structured, &sdk.TextContent{Text: string(structured)}
	}
	result.Content = append(result.Content, &sdk.TextContent{Text: introduction + text})
	return result
}
