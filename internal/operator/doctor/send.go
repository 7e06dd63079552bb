package doctor

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"earshot/internal/auth"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/operator/refusal"
	"earshot/internal/store"
)

// SendTest is Check, and then posts a message to each channel and opens and closes an issue in each repository.
// Each probe sends its own test.
func (s *Service) SendTest(ctx context.Context, p auth.Principal) (Checkup, error) {
	workspaces, err := s.administered(p)
	if err != nil {
		return Checkup{}, err
	}
	if err := s.admitTest(ctx, p, workspaces); err != nil {
		return Checkup{}, err
	}
	checkup, err := s.Check(ctx, p)
	if err != nil {
		return Checkup{}, err
	}
	test := domain.Digest{
		Marker: rand.Text(), Title: "Test from Earshot", URL: s.Config.Get().Env.PublicURL,
		Text: p.Name + " asked Earshot to prove that it can write here. Nothing is wrong.",
	}
	sent := append(sendTests(ctx, s.Slack, targets(workspaces, (*config.Workspace).Channels), test),
		sendTests(ctx, s.GitHub, targets(workspaces, (*config.Workspace).Repos), test)...)
	sent = append(sent, s.testProbes(ctx, workspaces)...)
	if len(sent) == 0 {
		sent = append(sent, failed("Test", "There is nowhere to send one.", "Set up Slack or GitHub first."))
	}
	return checkupOf(append(checkup.Findings, sent...)), nil
}

// admitTest honours a pause, and puts the test in the audit log.
func (s *Service) admitTest(ctx context.Context, p auth.Principal, workspaces []*config.Workspace) error {
	for _, w := range workspaces {
		paused, err := s.DB.IsPaused(ctx, w.Name)
		if err != nil {
			return fmt.Errorf("look for a pause: %w", err)
		}
		if paused {
			return refusal.Conflict("outbound writes are paused for workspace %s, so no test is sent", w.Name)
		}
	}
	for _, workspace := range p.Workspaces(domain.RoleAdmin) {
		if err := s.DB.AddEvent(ctx, store.AddEventParams{
			Workspace: workspace, At: time.Now(), Kind: domain.EventAdministered, Actor: p.Name, Detail: "Asked for a test message and issue.",
		}); err != nil {
			return fmt.Errorf("write the audit log: %w", err)
		}
	}
	return nil
}

func sendTests(ctx context.Context, client Client, targets []string, test domain.Digest) []domain.Finding {
	if client == nil {
		return nil
	}
	var findings []domain.Finding
	for _, target := range targets {
		done, err := client.SendTest(ctx, target, test)
		findings = append(findings, tested(target, done, err))
	}
	return findings
}

func tested(target, done string, err error) domain.Finding {
	if err != nil {
		return failed("Test in "+target, err.Error(),
			"Fix the cause, which the checks above may also name, and send the test again.")
	}
	return passed("Test in "+target, done)
}
