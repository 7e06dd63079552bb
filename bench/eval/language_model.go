package main

import (
	"context"
	"os"
	"sync"

	"earshot/integrations/llm"
	"earshot/integrations/llm/llmtest"
	"earshot/internal/domain"
)

// judge is a language model that is asked about each sample.
type judge struct {
	name   string
	client *llm.Client
	// labels is nil for a real model.
	labels *labels
}

// measureJudges streams a product past a stand-in that answers from the labels, which measures the shortlist and
// the plumbing, not a model. If EARSHOT_LLM_URL is set, it streams it past that model too.
func (e evaluation) measureJudges(ctx context.Context, p product) ([]figure, error) {
	server := llmtest.Start()
	defer server.Close()
	standIn := judge{
		name:   "with a stand-in that answers from the labels (not a model)",
		client: llm.New(llm.Options{URL: server.URL, Model: llmtest.Model, APIKey: llmtest.APIKey}),
		labels: &labels{groups: map[domain.Excerpt]string{}},
	}
	server.Behave(llmtest.Behaviour{Answer: standIn.labels.answer})
	want := floor{0.98, 0.95}
	if p.name == "mailwren" {
		want = floor{0.97, 0.90}
	}
	figures, err := e.measureJudge(ctx, p, standIn, want)
	if err != nil || os.Getenv("EARSHOT_LLM_URL") == "" {
		return figures, err
	}
	options := llm.Options{URL: os.Getenv("EARSHOT_LLM_URL"), Model: os.Getenv("EARSHOT_LLM_MODEL"), APIKey: os.Getenv("EARSHOT_LLM_API_KEY")}
	// Calls cost money, so one order has to do.
	e.orders = 1
	more, err := e.measureJudge(ctx, p, judge{name: "with " + options.Model, client: llm.New(options)}, floor{})
	return append(figures, more...), err
}

func (e evaluation) measureJudge(ctx context.Context, p product, j judge, want floor) ([]figure, error) {
	figures := []figure{
		{data: p.name, measure: j.name + ": precision", target: want.precision},
		{data: p.name, measure: j.name + ": recall", target: want.recall},
		{data: p.name, measure: j.name + ": share answered"},
	}
	for seed := range e.orders {
		t, err := e.stream(ctx, p.shuffled(seed), &j)
		if err != nil {
			return nil, err
		}
		for i, value := range []float64{t.precision(), t.recall(), ratio(t.answered, t.asked)} {
			figures[i].value += value / float64(e.orders)
		}
	}
	return figures, nil
}

// labels answers as a model that makes no mistake would. It knows a candidate only by the text that it is shown.
type labels struct {
	mu      sync.Mutex
	current sample
	groups  map[domain.Excerpt]string
}

// expect says which sample the next question is about.
func (l *labels) expect(s sample) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.current = s
}

func (l *labels) answer(q domain.Question) domain.Answer {
	l.mu.Lock()
	defer l.mu.Unlock()
	// A report is cut shorter when it is shown as a candidate.
	opening := func(e domain.Excerpt) domain.Excerpt {
		return domain.Excerpt{Operation: e.Operation, Text: domain.Shorten(e.Text, 400)}
	}
	l.groups[opening(q.Report)] = l.current.group
	answer := domain.Answer{Critical: l.current.critical}
	for _, c := range q.Candidates {
		if l.groups[opening(c.Reports[0])] == l.current.group {
			answer.SameAs = append(answer.SameAs, c.Key)
		}
	}
	return answer
}
