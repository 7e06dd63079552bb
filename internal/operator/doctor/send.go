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

// Probe checks a destination, or one of its targets.
type Probe struct {
	// Check writes nothing.
	Check func(context.Context) []domain.Finding
	// SendTest writes the message, or something else that is harmless. It is nil while the service is not set up.
	SendTest func(ctx context.Context, message domain.Digest) []domain.Finding
}

func (s *Service) probes(workspaces []*config.Workspace) []Probe {
	if s.Probes == nil {
		return nil
	}
	return s.Probes(s.Config.Get(), workspaces)
}

// SendTest is Check, and then writes a test to every target.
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
	var tests []func() []domain.Finding
	for _, probe := range s.probes(workspaces) {
		if probe.SendTest != nil {
			tests = append(tests, func() []domain.Finding { return probe.SendTest(ctx, test) })
		}
	}
	sent := runParallel(tests)
	if len(sent) == 0 {
		sent = append(sent, domain.Failed("Test", "There is nowhere to send one.", "Set up a destination first."))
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

// Tested is the finding of a test that was sent to a target. Done says what it did there.
func Tested(target, done string, err error) domain.Finding {
	if err != nil {
		return domain.Failed("Test in "+target, err.Error(),
			"Fix the cause, which the checks above may also name, and send the test again.")
	}
	return domain.Passed("Test in "+target, done)
}
