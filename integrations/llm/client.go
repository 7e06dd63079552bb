// Package llm asks a language model about a report, through any endpoint that is compatible with OpenAI's.
package llm

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync/atomic"

	"github.com/sashabaranov/go-openai"
	"golang.org/x/sync/semaphore"

	"earshot/internal/domain"
)

const (
	// callsAtOnce is how many calls are open at a time. Beyond callsWaiting a question is turned away, so that a
	// slow endpoint cannot tie up the worker.
	callsAtOnce  = 8
	callsWaiting = 64
	// maxOutputTokens leaves room for a model that reasons before it answers.
	maxOutputTokens = 2000
)

// Options say which endpoint and model to use. The key may be empty.
type Options struct {
	URL, Model, APIKey string
}

// Client asks one model. Every error that it returns is a *domain.Failure that quotes nothing the endpoint sent.
type Client struct {
	api     *openai.Client
	model   string
	breaker breaker
	calls   *semaphore.Weighted
	waiting atomic.Int32
	// plain is set once the endpoint has answered a request only without its optional fields.
	plain atomic.Bool
}

// New returns a client. It makes no call.
func New(o Options) *Client {
	config := openai.DefaultConfig(o.APIKey)
	config.BaseURL = strings.TrimSuffix(strings.TrimRight(o.URL, "/"), "/chat/completions")
	config.HTTPClient = transport{}
	return &Client{api: openai.NewClientWithConfig(config), model: o.Model, calls: semaphore.NewWeighted(callsAtOnce)}
}

// Available returns the reason why a question would be turned away now with no call, if there is one.
func (c *Client) Available() error {
	if c.waiting.Load() >= callsWaiting {
		return errBusy
	}
	return c.breaker.err()
}

// Ask puts a question. Tokens may have been used even if it fails.
func (c *Client) Ask(ctx context.Context, question domain.Question) (domain.Answer, domain.Usage, error) {
	c.waiting.Add(1)
	err := c.calls.Acquire(ctx, 1)
	c.waiting.Add(-1)
	if err != nil {
		return domain.Answer{}, domain.Usage{}, errBusy
	}
	defer c.calls.Release(1)
	if err := c.breaker.admit(); err != nil {
		return domain.Answer{}, domain.Usage{}, err
	}
	answer, usage, failure := c.ask(ctx, question)
	c.breaker.record(failure)
	if failure != nil {
		return domain.Answer{}, usage, failure
	}
	return answer, usage, nil
}

func (c *Client) ask(ctx context.Context, question domain.Question) (domain.Answer, domain.Usage, *domain.Failure) {
	plain := c.plain.Load()
	response, err := c.api.CreateChatCompletion(ctx, c.request(question, plain))
	if errors.Is(err, errBadRequest) && !plain {
		// Some endpoints refuse a JSON schema or a limit on tokens, and none says so in a standard way.
		response, err = c.api.CreateChatCompletion(ctx, c.request(question, true))
		c.plain.Store(err == nil)
	}
	if err != nil {
		return domain.Answer{}, domain.Usage{}, classify(ctx, err)
	}
	usage := domain.Usage{
		InputTokens:  tokens(response.Usage.PromptTokens),
		OutputTokens: tokens(response.Usage.CompletionTokens),
	}
	if len(response.Choices) == 0 {
		return domain.Answer{}, usage, errNonsense
	}
	answer, ok := parseAnswer(response.Choices[0].Message.Content, keysOf(question))
	if !ok {
		return domain.Answer{}, usage, errNonsense
	}
	return answer, usage, nil
}

// tokens keeps an absurd count from breaking the sums.
func tokens(count int) int64 { return int64(min(max(count, 0), 10_000_000)) }

// request sets no temperature, which models that reason refuse.
func (c *Client) request(question domain.Question, plain bool) openai.ChatCompletionRequest {
	var content strings.Builder
	encoder := json.NewEncoder(&content)
	encoder.SetEscapeHTML(false)
	// A question is only strings, which always encode.
	_ = encoder.Encode(question)
	request := openai.ChatCompletionRequest{Model: c.model, Messages: []openai.ChatCompletionMessage{
		{Role: openai.ChatMessageRoleSystem, Content: instructions},
		{Role: openai.ChatMessageRoleUser, Content: strings.TrimSpace(content.String())},
	}}
	if !plain {
		request.MaxCompletionTokens = maxOutputTokens
		request.ResponseFormat = answerFormat(keysOf(question))
	}
	return request
}

// Check asks about an invented report, and says whether the answer could be used.
func (c *Client) Check(ctx context.Context) domain.Finding {
	example := domain.Excerpt{Operation: "POST /v1/orders", Text: "Creating an order returns 500 when the note has an emoji."}
	question := domain.Question{Report: example, Candidates: []domain.Candidate{{Key: "A", Reports: []domain.Excerpt{example}}}}
	finding := domain.Passed("Language model", c.model+" answers in the form that is asked for.")
	if _, _, failure := c.ask(ctx, question); failure != nil {
		finding.OK, finding.Detail = false, failure.Cause
		finding.Fix = "Check EARSHOT_LLM_URL, EARSHOT_LLM_MODEL and EARSHOT_LLM_API_KEY. Reports are triaged without it meanwhile."
	}
	return finding
}
