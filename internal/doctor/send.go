package doctor

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"earshot/integrations/github"
	"earshot/integrations/slack"
	"earshot/internal/auth"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/refusal"
	"earshot/internal/store"
)

const testFix = "Fix the cause, which the checks above may also name, and send the test again."

// SendTest is Check, and then posts a message to each channel and opens and closes an issue in each repository.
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
	test := domain.Bulletin{
		Marker: rand.Text(), Title: "Test from Earshot", URL: s.Config.Get().Env.PublicURL,
		Text: p.Name + " asked Earshot to prove that it can write here. Nothing is wrong.",
	}
	findings := checkup.Findings
	if s.Slack != nil {
		for _, channel := range targets(workspaces, (*config.Workspace).Channels) {
			findings = append(findings, s.testChannel(ctx, channel, test))
		}
	}
	if s.GitHub != nil {
		for _, repo := range targets(workspaces, (*config.Workspace).Repos) {
			findings = append(findings, s.testRepo(ctx, repo, test))
		}
	}
	if len(findings) == len(checkup.Findings) {
		findings = append(findings, failed("Test", "There is nowhere to send one.", "Set up Slack or GitHub first."))
	}
	return checkupOf(findings), nil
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

func (s *Service) testChannel(ctx context.Context, channel string, test domain.Bulletin) domain.Finding {
	check := "Test message to " + channel
	if _, err := s.Slack.Post(ctx, channel, "", slack.RenderBulletin(test)); err != nil {
		return failed(check, err.Error(), testFix)
	}
	return passed(check, "Posted.")
}

func (s *Service) testRepo(ctx context.Context, repo string, test domain.Bulletin) domain.Finding {
	check := "Test issue in " + repo
	s.paceGitHub(ctx)
	issue, err := s.GitHub.Create(ctx, repo, github.RenderBulletin(test))
	if err != nil {
		return failed(check, err.Error(), testFix)
	}
	s.paceGitHub(ctx)
	closed := github.Edit{State: &github.State{Closed: true, Reason: github.ReasonNotPlanned}}
	if _, err := s.GitHub.Update(ctx, issue.Repo, issue.Number, closed); err != nil {
		return failed(check, fmt.Sprintf("Opened %s, but could not close it: %v", issue.URL, err), testFix)
	}
	return passed(check, "Opened and closed "+issue.URL)
}

func (s *Service) paceGitHub(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(s.Config.Get().Publishing.GitHubInterval):
	}
}
