package mcp

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"earshot/internal/config"
	"earshot/internal/domain"
)

// Check tells doctor whether clients can use the deployments of those workspaces.
func (g *Gateway) Check(ctx context.Context, workspaces []*config.Workspace) []domain.Finding {
	built := g.current()
	var deployments []*deployment
	for _, workspace := range workspaces {
		for _, settings := range workspace.Deployments {
			// A reload may have come between the two.
			if d := built[settings.Name]; d != nil && d.scope.Workspace == workspace.Name {
				deployments = append(deployments, d)
			}
		}
	}
	findings := make([][]domain.Finding, len(deployments))
	var checking sync.WaitGroup
	for i, d := range deployments {
		checking.Go(func() { findings[i] = d.check(ctx) })
	}
	checking.Wait()
	return slices.Concat(findings...)
}

func (d *deployment) check(ctx context.Context) []domain.Finding {
	name := "MCP deployment " + d.settings.Name
	if d.proxy != nil {
		if err := d.proxy.Check(ctx); err != nil {
			return []domain.Finding{domain.Failed(name, "Calls fail, because "+err.Error()+".",
				"Check that the server runs, and that mcp (or --mcp) is its Streamable HTTP endpoint.")}
		}
		return []domain.Finding{domain.Passed(name, "Its server answers.")}
	}
	var findings []domain.Finding
	for _, warning := range d.warnings {
		fix := warning.Fix + " `earshot tools` shows what takes the room."
		findings = append(findings, domain.Failed(name, warning.Detail, fix))
	}
	if findings == nil {
		detail := fmt.Sprintf("Its list is %s. Tools in it: %d.", d.size, d.size.Tools)
		return []domain.Finding{domain.Passed(name, detail)}
	}
	return findings
}
