package llm

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"

	"earshot/internal/domain"
)

//go:embed instructions.txt
var instructions string

func keysOf(question domain.Question) []string {
	keys := make([]string, len(question.Candidates))
	for i, candidate := range question.Candidates {
		keys[i] = candidate.Key
	}
	return keys
}

// answerSchema needs maxItems, or a small model repeats one key until its tokens run out.
const answerSchema = `{
	"type": "object",
	"properties": {
		"same_as": {"type": "array", "maxItems": %d, "items": {"type": "string", "enum": %s}},
		"critical": {"type": "boolean"},
		"callers_mistake": {"type": "boolean"}
	},
	"required": ["same_as", "critical", "callers_mistake"],
	"additionalProperties": false
}`

// answerFormat has the endpoint hold the model to an answer that parseAnswer can read.
func answerFormat(keys []string) *openai.ChatCompletionResponseFormat {
	// With no keys this lists the empty string, since an enum may not be empty.
	enum := `["` + strings.Join(keys, `", "`) + `"]`
	return &openai.ChatCompletionResponseFormat{
		Type: openai.ChatCompletionResponseFormatTypeJSONSchema,
		JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{
			Name: "answer", Strict: true, Schema: json.RawMessage(fmt.Sprintf(answerSchema, len(keys), enum)),
		},
	}
}

// parseAnswer allows for reasoning, prose or a code fence around the JSON. It refuses a key that was not offered.
func parseAnswer(content string, keys []string) (answer domain.Answer, ok bool) {
	if _, after, reasoned := strings.Cut(content, "</think>"); reasoned {
		content = after
	}
	start := strings.IndexByte(content, '{')
	var given domain.Answer
	if start < 0 || json.NewDecoder(strings.NewReader(content[start:])).Decode(&given) != nil || given.SameAs == nil {
		return answer, false
	}
	answer.Critical, answer.CallersMistake = given.Critical, given.CallersMistake
	for _, key := range given.SameAs {
		key = strings.ToUpper(strings.TrimSpace(key))
		switch {
		case key == "" || slices.Contains(answer.SameAs, key):
		case slices.Contains(keys, key):
			answer.SameAs = append(answer.SameAs, key)
		default:
			return domain.Answer{}, false
		}
	}
	return answer, true
}
