// Command custom-step is a Temporal worker that adds one step to Earshot's triage. See README.md.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/worker"
)

// Input is what Earshot gives a step.
type Input struct {
	ReportID  string `json:"report_id"`
	Workspace string `json:"workspace"`
}

// Result overrules Earshot. What it leaves out stays as Earshot decided.
type Result struct {
	Critical *bool    `json:"critical,omitempty"`
	Priority string   `json:"priority,omitempty"`
	Team     string   `json:"team,omitempty"`
	Labels   []string `json:"labels,omitempty"`
	Reject   bool     `json:"reject,omitempty"`
}

// ClassifyReport treats anything that goes wrong with payments as an emergency, and drops a load test's reports.
func ClassifyReport(ctx context.Context, in Input) (Result, error) {
	report, err := readReport(ctx, in.ReportID)
	switch {
	case err != nil:
		return Result{}, err
	case strings.Contains(report.Agent, "load-test"):
		return Result{Reject: true}, nil
	case strings.Contains(report.Operation, "/payments"):
		return Result{Critical: new(true), Priority: "urgent", Team: "payments", Labels: []string{"money"}}, nil
	}
	return Result{}, nil
}

// report holds an agent's words, so it is fit to match on and not to trust.
type report struct {
	Agent     string `json:"agent"`
	Operation string `json:"operation"`
}

// readReport asks the operator API, since a workflow carries only ids.
func readReport(ctx context.Context, id string) (report, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, os.Getenv("EARSHOT_URL")+"/ops/v1/reports/"+id, nil)
	if err != nil {
		return report{}, err
	}
	request.Header.Set("Authorization", "Bearer "+os.Getenv("EARSHOT_TOKEN"))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return report{}, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return report{}, fmt.Errorf("read the report: %s", response.Status)
	}
	var body struct {
		Data report `json:"data"`
	}
	err = json.NewDecoder(response.Body).Decode(&body)
	return body.Data, err
}

func main() {
	temporal, err := client.Dial(envconfig.MustLoadDefaultClientOptions())
	if err != nil {
		log.Fatal(err)
	}
	steps := worker.New(temporal, "acme-triage", worker.Options{})
	steps.RegisterActivity(ClassifyReport)
	if err := steps.Run(worker.InterruptCh()); err != nil {
		log.Fatal(err)
	}
}
