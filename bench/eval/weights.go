package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"earshot/bench/eval/fit"
	"earshot/internal/config"
	"earshot/internal/dedupe/embedding"
	"earshot/internal/dedupe/match"
	"earshot/internal/domain"
	"earshot/internal/intake"
)

// training is the products that weights are fitted to.
type training struct {
	names    []string
	products []fit.Product
}

func readTraining(ctx context.Context, model *embedding.Model, paths []string) (t training, err error) {
	for _, path := range paths {
		p, err := readProduct(path)
		if err != nil {
			return t, err
		}
		described, err := describe(ctx, model, p)
		if err != nil {
			return t, fmt.Errorf("%s: %w", p.name, err)
		}
		t.names, t.products = append(t.names, p.name), append(t.products, described)
	}
	return t, nil
}

// describe reads a product's reports as triage would, after redaction.
func describe(ctx context.Context, model *embedding.Model, p product) (described fit.Product, err error) {
	submissions := intake.New(nil, config.NewLive(config.Default()), nil)
	for _, s := range p.samples {
		if tool := s.report.Tool; tool != nil {
			// Intake wants these, and the matcher does not read them.
			s.report.Agent, s.report.Title = domain.Agent{Vendor: "eval", Product: "tool"}, tool.Name
			s.report.Category, s.report.Severity = domain.CategoryBug, domain.SeverityMedium
		}
		draft, err := submissions.Preview(intake.Request{Submission: s.report})
		if err != nil {
			return nil, err
		}
		doc := match.Describe(draft.Submission, nil, nil)
		if doc.Embedding, err = model.Embed(ctx, embedding.Request{Text: doc.Passage()}); err != nil {
			return nil, err
		}
		described = append(described, fit.Report{Fault: s.group, Doc: doc})
	}
	return described, nil
}

// weightsFor returns weights that have not seen a product: the shipped ones, unless it is among those fitted to.
func (t training) weightsFor(name string) *match.Weights {
	var others []fit.Product
	for i, p := range t.products {
		if t.names[i] != name {
			others = append(others, p)
		}
	}
	if len(others) == len(t.products) {
		return match.Fitted()
	}
	return fit.Weights(others)
}

// write fits weights to all of the products.
func (t training) write(path string) error {
	data, err := json.MarshalIndent(fit.Calibrated(t.products), "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(data, '\n'), 0o644)
}
