package doctor

import (
	"context"
	"sync"

	"earshot/internal/config"
	"earshot/internal/domain"
)

// Probe is a target that cannot be asked anything without writing to it, such as a webhook.
type Probe struct {
	// Finding is what the settings alone say of it.
	Finding domain.Finding
	// SendTest writes something harmless there, and says what it did.
	SendTest func(context.Context) (string, error)
}

func (s *Service) probes(workspaces []*config.Workspace) (probes []Probe) {
	if s.Probes == nil {
		return nil
	}
	for _, w := range workspaces {
		probes = append(probes, s.Probes(s.Config.Get(), w)...)
	}
	return probes
}

func (s *Service) checkProbes(workspaces []*config.Workspace) (findings []domain.Finding) {
	for _, probe := range s.probes(workspaces) {
		findings = append(findings, probe.Finding)
	}
	return findings
}

func (s *Service) testProbes(ctx context.Context, workspaces []*config.Workspace) []domain.Finding {
	ctx, cancel := context.WithTimeout(ctx, s.Config.Get().Publishing.Timeout)
	defer cancel()
	probes := s.probes(workspaces)
	findings := make([]domain.Finding, len(probes))
	var group sync.WaitGroup
	for i, probe := range probes {
		group.Go(func() {
			done, err := probe.SendTest(ctx)
			findings[i] = tested(probe.Finding.Check, done, err)
		})
	}
	group.Wait()
	return findings
}
