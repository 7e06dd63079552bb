package main

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
)

// sample is a report and its label. Reports of one group describe one fault.
type sample struct {
	group string
	// critical says that the agent got nothing usable or, in some products, that data or money was leaked or lost.
	critical bool
	report   domain.Submission
	// toolArguments are those of a give_feedback call, and are nil for a report that came over HTTP.
	toolArguments json.RawMessage
}

// line is an agent's report, a call of give_feedback or a tracker's bug.
type line struct {
	Group        string          `json:"group"`
	Report       json.RawMessage `json:"report"`
	Critical     bool            `json:"critical"`
	GiveFeedback json.RawMessage `json:"give_feedback"`
	Title        string          `json:"title"`
	Summary      string          `json:"summary"`
}

// product is the labelled reports about one API.
type product struct {
	name    string
	samples []sample
}

func readProduct(path string) (product, error) {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	samples, err := readSamples(path)
	return product{name, samples}, err
}

func readSamples(path string) ([]sample, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var text io.Reader = file
	if filepath.Ext(path) == ".gz" {
		if text, err = gzip.NewReader(file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	var samples []sample
	for decoder := json.NewDecoder(text); decoder.More(); {
		var l line
		if err := decoder.Decode(&l); err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", path, len(samples)+1, err)
		}
		report, err := l.submission()
		if err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", path, len(samples)+1, err)
		}
		samples = append(samples, sample{l.Group, l.Critical, report, l.GiveFeedback})
	}
	return samples, nil
}

// submission gives every tracker bug the same surface and signal, so that only its text can tell it apart.
func (l line) submission() (domain.Submission, error) {
	if l.Report != nil {
		return protocol.ParseFeedback(l.Report)
	}
	if l.GiveFeedback != nil {
		sub, err := protocol.ParseToolFeedback(l.GiveFeedback)
		if err == nil {
			sub.Surface = sub.Tool.Name
		}
		return sub, err
	}
	title := []rune(strings.TrimSpace(l.Title))
	return domain.Submission{
		Agent: domain.Agent{Vendor: "eval", Product: "tracker"}, Surface: "tracker", Domain: "tracker.example", Kind: domain.KindOther,
		Category: domain.CategoryBug, Severity: domain.SeverityMedium, Confidence: 0.5, Blame: domain.BlameAPI,
		Title: string(title[:min(len(title), protocol.MaxTitle)]), Summary: l.Summary,
	}, nil
}
