package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"earshot/internal/config"
)

const workspaceCheckTimeout = 10 * time.Second

// reload reads the settings again, and refuses those that would strand a workspace's data.
func (s *server) reload(ctx context.Context) (*config.Config, error) {
	next, err := s.load()
	if err != nil {
		return nil, err
	}
	if now := s.cfg.Get(); slices.Equal(next.WorkspaceNames(), now.WorkspaceNames()) &&
		slices.Equal(next.WebhookIDs(), now.WebhookIDs()) {
		return next, nil
	}
	return next, s.recordWorkspaces(ctx, next)
}

// recordWorkspaces notes the settings' workspaces and their webhooks, unless a workspace with stored data has gone.
// Its tokens would stop working, its alerts would become previews, and its known problems would get second
// issues.
func (s *server) recordWorkspaces(ctx context.Context, cfg *config.Config) error {
	ctx, cancel := context.WithTimeout(ctx, workspaceCheckTimeout)
	defer cancel()
	names := cfg.WorkspaceNames()
	stranded, err := s.db.StrandedWorkspaces(ctx, slices.Concat(names, cfg.RetiredWorkspaces))
	if err != nil {
		return fmt.Errorf("look for the data of former workspaces (save the file again to retry): %w", err)
	}
	if len(stranded) > 0 {
		return fmt.Errorf("the settings no longer have the workspace %[1]q, whose reports, problems or tokens are "+
			"stored under that name. To keep them, give a workspace `name: %[1]s` again. To start afresh without "+
			"them, add `retired_workspaces: [%[2]s]` to the file", stranded[0], strings.Join(stranded, ", "))
	}
	if err := s.db.SetConfiguredWorkspaces(ctx, names); err != nil {
		return fmt.Errorf("note the workspaces: %w", err)
	}
	if err := s.db.SetConfiguredWebhooks(ctx, cfg.WebhookIDs()); err != nil {
		return fmt.Errorf("note the webhooks: %w", err)
	}
	return nil
}
