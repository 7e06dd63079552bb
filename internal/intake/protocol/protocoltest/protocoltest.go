// Package protocoltest holds a server's answers against examples of the feedback.now protocol.
package protocoltest

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/sharedtest"
)

//go:embed examples.json
var ownExamples []byte

// Server is what the examples are sent to.
type Server struct {
	// Send takes a line such as "GET /path", requires the status, and returns the decoded answer.
	Send func(status int, request string, body []byte) any
	// Triage returns once the report is triaged.
	Triage func(feedbackID, receiptID string)
}

type example struct {
	// Request may hold {feedback_id} and {id}, which stand for the latest report and its receipt.
	Request string
	Body    json.RawMessage
	// Status is 200 for a GET and 201 for a POST, unless it is given.
	Status int
	// The answer has every member of Response with the same type, and every member of Values with the same value.
	Response, Values map[string]any
}

// Run plays the project's own examples, and then those that the protocol's site publishes, if they are beside the
// checkout. Each set gets a server of its own.
func Run(t *testing.T, start func(*testing.T) Server) {
	t.Run("own examples", func(t *testing.T) { play(t, start(t), ownExamples) })
	t.Run("published examples", func(t *testing.T) {
		published, err := os.ReadFile(sharedtest.Path(t, "protocol-examples.json"))
		require.NoError(t, err)
		play(t, start(t), published)
	})
}

func play(t *testing.T, server Server, data []byte) {
	var file struct{ Examples []example }
	require.NoError(t, json.Unmarshal(data, &file))
	require.NotEmpty(t, file.Examples)
	var feedbackID, receiptID string
	for _, e := range file.Examples {
		status := http.StatusCreated
		if strings.HasPrefix(e.Request, http.MethodGet) {
			status = http.StatusOK
		}
		if strings.Contains(e.Request, "{id}") {
			server.Triage(feedbackID, receiptID)
		}
		request := strings.NewReplacer("{feedback_id}", feedbackID, "{id}", receiptID).Replace(e.Request)
		answer := server.Send(cmp.Or(e.Status, status), request, e.Body)
		sortErrors(answer)
		compare(t, e.Request+" ", e.Response, answer, false)
		compare(t, e.Request+" ", e.Values, answer, true)
		receipt, _ := answer.(map[string]any)["receipt"].(map[string]any)
		if id, ok := receipt["feedback_id"].(string); ok {
			feedbackID, receiptID = id, receipt["id"].(string)
		}
	}
}

// sortErrors orders a refusal's errors by field, since the protocol gives them no order.
func sortErrors(answer any) {
	faults, _ := answer.(map[string]any)["errors"].([]any)
	field := func(fault any) string { return fault.(map[string]any)["field"].(string) }
	slices.SortFunc(faults, func(a, b any) int { return cmp.Compare(field(a), field(b)) })
}

// compare lets the answer have more members than are wanted. A status is always compared by value.
func compare(t *testing.T, path string, want, got any, byValue bool) {
	t.Helper()
	if !assert.IsType(t, want, got, path) {
		return
	}
	switch want := want.(type) {
	case map[string]any:
		members := got.(map[string]any)
		for name, value := range want {
			if assert.Contains(t, members, name, path) {
				compare(t, path+"."+name, value, members[name], byValue || name == "status")
			}
		}
	case []any:
		if items := got.([]any); assert.Len(t, items, len(want), path) {
			for i := range want {
				compare(t, path+"[]", want[i], items[i], byValue)
			}
		}
	default:
		if byValue {
			assert.Equal(t, want, got, path)
		}
	}
}
