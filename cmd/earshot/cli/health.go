package cli

import (
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/operator/doctor"
	"earshot/internal/operator/query"
)

// overview is a command that prints one answer about a workspace, or about all.
func overview[T any](a *app, name, summary string, draw func(*sheet, T)) *cobra.Command {
	only := filters{"workspace"}
	cmd := &cobra.Command{Use: name, Short: summary, RunE: func(cmd *cobra.Command, _ []string) error {
		params, err := only.read(cmd)
		if err != nil {
			return err
		}
		return show(cmd, a, http.MethodGet, "/"+name+"?"+params.Encode(), nil, draw)
	}}
	only.addTo(cmd)
	return cmd
}

func (a *app) status() *cobra.Command {
	return overview(a, "status", "Show the backlog, waiting deliveries and pauses", func(s *sheet, status query.Status) {
		s.row("Awaiting triage", status.Backlog)
		s.row("Oldest wait", fmt.Sprintf("%.0f s", status.OldestSeconds))
		s.row("Deliveries pending", status.DeliveriesPending)
		s.row("Deliveries held", status.DeliveriesHeld)
		s.row("Deliveries parked", status.DeliveriesParked)
		s.row("Jobs parked", status.JobsParked)
		s.row("Local model", status.Model)
		for _, usage := range status.LanguageModel {
			s.row("Language model", usage)
		}
		for _, pause := range status.Pauses {
			s.row("Paused", fmt.Sprintf("workspace %s, by %s, since %s", pause.Workspace, pause.Actor, clock(pause.PausedAt)))
		}
	})
}

func (a *app) parked() *cobra.Command {
	return overview(a, "parked", "List the deliveries and jobs that cannot go on, with their causes", func(s *sheet, parked query.Parked) {
		s.row("SUBJECT", "WORKSPACE", "WORK", "CAUSE")
		for _, d := range parked.Deliveries {
			s.row(d.SubjectID, d.Workspace, fmt.Sprint(d.Destination, " ", d.Target), d.Reason)
		}
		for _, job := range parked.Jobs {
			s.row(job.SubjectID, job.Workspace, job.Job, job.Error)
		}
	})
}

func (a *app) doctor() *cobra.Command {
	var sendTest bool
	cmd := &cobra.Command{Use: "doctor", Short: "Check the database, Temporal and the destinations, and say how to fix each"}
	cmd.Flags().BoolVar(&sendTest, "send-test", false, "Also post a message to each channel, and open and close an issue in each repository")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		method, path := http.MethodGet, "/doctor"
		if sendTest {
			method, path = http.MethodPost, "/doctor/send-test"
		}
		checkup, err := fetch[doctor.Checkup](cmd.Context(), a, method, path, nil)
		switch {
		case ExitCode(err) == exitUnavailable:
			checkup, err = a.withoutServer(err), fail(exitUnavailable, "the other checks need the running server")
		case err != nil:
			return err
		case !checkup.OK:
			err = fail(exitFailed, "some checks failed")
		}
		if err := a.print(cmd, checkup, func(s *sheet) { drawFindings(s, checkup.Findings) }); err != nil {
			return err
		}
		return err
	}
	return cmd
}

// withoutServer checks what it can from here: a server that will not start usually has a fault in its settings.
func (a *app) withoutServer(cause error) doctor.Checkup {
	settings := domain.Passed("Settings in this shell", "A server could start with them.")
	if _, err := config.Load(a.getenv); err != nil {
		settings = domain.Failed(settings.Check, err.Error(), "Correct them: a server would not start.")
	}
	server := domain.Failed("Server", cause.Error(), "If it should be running, its log says why it stopped.")
	return doctor.Checkup{Findings: []domain.Finding{server, settings}}
}

func drawFindings(s *sheet, findings []domain.Finding) {
	for _, f := range findings {
		switch {
		case f.Skipped:
			s.row("skip", f.Check, f.Detail)
		case f.OK:
			s.row("ok", f.Check, f.Detail)
		default:
			s.row("FAIL", f.Check, f.Detail)
			s.row("", "to fix", f.Fix)
		}
	}
}
