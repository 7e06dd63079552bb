package demo

import (
	_ "embed"
	"fmt"
	"time"

	"github.com/goccy/go-yaml"

	"earshot/internal/domain"
)

// Config is the demo's configuration file.
//
//go:embed earshot.yaml
var Config []byte

//go:embed week.yaml
var weekFile []byte

// week is the story. Its times are ages, so it always ends now.
type week struct {
	PublicRepositories []string `yaml:"public_repositories"`
	Releases           []release
	Faults             []*fault
}

type release struct {
	At                 time.Duration
	Workspace, Version string
}

// fault is one thing that is wrong with a product, and how agents and operators met it.
type fault struct {
	Workspace, Surface string
	Kind               domain.SurfaceKind
	Category           domain.Category
	Severity           domain.Severity
	Blame              domain.Blame
	Sources            int
	Bursts             []burst
	Decisions          []decision
	// Tool is set when agents also meet the fault through the gateway.
	Tool *tool
	// Wordings are pairs of a title and a summary.
	Wordings   [][2]string
	Hypothesis string
	Evidence   []domain.Evidence

	// first is its first report, through which decisions find its problem.
	first string
}

type burst struct {
	From, To              time.Duration
	Reports, Observations int
}

type decision struct {
	At time.Duration
	// Do is a verb of a problem's command, or "answer" for a request for evidence that the agent answers.
	Do      string
	Text    string
	FixedIn string `yaml:"fixed_in"`
}

type tool struct {
	Name     string
	Category domain.ToolCategory
	// Status is 0 when the call timed out.
	Status int
	// Calls is how many succeeded over the week.
	Calls int
}

func readWeek() (*week, error) {
	var w week
	if err := yaml.UnmarshalWithOptions(weekFile, &w, yaml.Strict()); err != nil {
		return nil, fmt.Errorf("read the demo's week: %w", err)
	}
	return &w, nil
}
