package githubsync

import (
	"context"
	"errors"
	"fmt"

	"earshot/internal/store"
	"earshot/internal/store/notify"
)

// RefreshRepositories stores each configured repository's visibility, files and CODEOWNERS, for routing to read.
// A repository that cannot be read keeps what was stored, and holds up no other.
func (s *Syncer) RefreshRepositories(ctx context.Context) error {
	if s.client == nil {
		return nil
	}
	var failures []error
	for _, repo := range s.cfg.Get().Repos() {
		failures = append(failures, s.refresh(ctx, repo))
	}
	return errors.Join(failures...)
}

func (s *Syncer) refresh(ctx context.Context, repo string) error {
	settings, err := s.client.Repository(ctx, repo)
	if err != nil {
		return err
	}
	etag, err := s.db.SetRepositorySettings(ctx, repo, settings.Name, settings.Public)
	if err != nil {
		return fmt.Errorf("store the settings of %s: %w", repo, err)
	}
	ownership, err := s.client.Ownership(ctx, settings.Name, settings.Branch, etag)
	if ownership == nil || err != nil {
		return err
	}
	changed, err := s.db.SetRepositoryOwnership(ctx, store.SetRepositoryOwnershipParams{
		Name: repo, Etag: ownership.ETag, Codeowners: ownership.Codeowners, Files: ownership.Files,
	})
	if err != nil {
		return fmt.Errorf("store the owners of %s: %w", repo, err)
	}
	if !changed {
		return nil
	}
	return errors.Join(s.db.RerouteRecentIssues(ctx, settings.Name), s.db.Notify(ctx, []string{notify.Deliveries}))
}
