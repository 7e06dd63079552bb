package llm_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/integrations/llm"
	"earshot/integrations/llm/llmtest"
	"earshot/internal/domain"
)

var question = domain.Question{
	Report:     domain.Excerpt{Operation: "POST /pay", Text: "zebra <fails>"},
	Candidates: []domain.Candidate{{Key: "A"}, {Key: "B"}},
}

func start(t *testing.T, b llmtest.Behaviour) (*llmtest.Server, *llm.Client) {
	t.Helper()
	server := llmtest.Start()
	t.Cleanup(server.Close)
	server.Behave(b)
	return server, llm.New(llm.Options{URL: server.URL + "/", Model: llmtest.Model, APIKey: llmtest.APIKey})
}

func TestAnswersAreReadAsModelsWriteThem(t *testing.T) {
	t.Parallel()
	const plain = `{"same_as": ["B"], "critical": true, "callers_mistake": false}`
	for _, content := range []string{
		plain, "```json\n" + plain + "\n```", `<think>{"same_as": ["A"]}?</think>` + plain, "Here you are: " + plain + " Bye {",
		`{"same_as": [" b", "B"], "critical": true, "why": "both fail"}`,
	} {
		server, client := start(t, llmtest.Behaviour{Content: content})
		answer, usage, err := client.Ask(t.Context(), question)
		require.NoError(t, err, content)
		assert.Equal(t, domain.Answer{SameAs: []string{"B"}, Critical: true}, answer, content)
		assert.Positive(t, usage.InputTokens)
		assert.Equal(t, []domain.Question{question}, server.Questions())
	}
}

func TestNonsenseIsRefusedWithoutRestingTheEndpoint(t *testing.T) {
	t.Parallel()
	server, client := start(t, llmtest.Behaviour{})
	for _, content := range []string{
		"zebra", "{}", `{"same_as": ["zebra"]}`, `{"same_as": "A"}`, `{"same_as": [], "critical": "yes"}`, `{"same_as": ["A"`,
		strings.Repeat("zebra", 1<<20),
	} {
		server.Behave(llmtest.Behaviour{Content: content})
		_, _, err := client.Ask(t.Context(), question)
		require.ErrorContains(t, err, "not in the form")
		assert.NotContains(t, err.Error(), "zebra")
	}
}

func TestAnEndpointThatRefusesSchemasIsAskedWithout(t *testing.T) {
	t.Parallel()
	server, client := start(t, llmtest.Behaviour{NoSchemas: true})
	for range 2 {
		_, _, err := client.Ask(t.Context(), question)
		require.NoError(t, err)
	}
	assert.Len(t, server.Questions(), 3, "only the first question is sent twice")
}

func TestAFailingEndpointIsRestedAndThenTriedAgain(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		behaviour llmtest.Behaviour
		calls     int
	}{
		"down":      {llmtest.Behaviour{Status: http.StatusBadGateway}, 3},
		"hanging":   {llmtest.Behaviour{Hang: true}, 3},
		"throttled": {llmtest.Behaviour{Status: http.StatusTooManyRequests, RetryAfter: "2"}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, client := start(t, c.behaviour)
			for range 20 {
				ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
				_, _, err := client.Ask(ctx, question)
				cancel()
				require.Error(t, err)
				assert.NotContains(t, err.Error(), "zebra")
			}
			assert.Len(t, server.Questions(), c.calls)
			server.Behave(llmtest.Behaviour{})
			require.Eventually(t, func() bool { return client.Available() == nil }, 20*time.Second, 50*time.Millisecond)
			for range 2 {
				_, _, err := client.Ask(t.Context(), question)
				require.NoError(t, err)
			}
		})
	}
}

func TestCheckNamesTheCauseAndNeverTheKey(t *testing.T) {
	t.Parallel()
	server, client := start(t, llmtest.Behaviour{})
	assert.True(t, client.Check(t.Context()).OK)
	for cause, o := range map[string]llm.Options{
		"does not accept the key": {URL: server.URL, Model: llmtest.Model, APIKey: "wrong-key"},
		"no such model":           {URL: server.URL, Model: "other", APIKey: llmtest.APIKey},
	} {
		finding := llm.New(o).Check(t.Context())
		assert.False(t, finding.OK)
		assert.Contains(t, finding.Detail, cause)
		assert.NotContains(t, finding.Detail, o.APIKey)
	}
}
