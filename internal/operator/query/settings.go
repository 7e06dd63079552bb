package query

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/store"
)

// Release is a deploy of a workspace's API.
type Release struct {
	ID          int64     `json:"id"`
	Workspace   string    `json:"workspace"`
	Version     string    `json:"version"`
	Commit      string    `json:"commit"`
	Environment string    `json:"environment"`
	ReleasedAt  time.Time `json:"released_at"`
}

// Token describes a token. Role is one of auth.TokenRoles.
type Token struct {
	ID        string     `json:"id"`
	Workspace string     `json:"workspace"`
	Name      string     `json:"name"`
	Role      string     `json:"role"`
	CreatedAt time.Time  `json:"created_at"`
	RevokedAt *time.Time `json:"revoked_at"`
	// Secret is set only in the answer that creates the token.
	Secret string `json:"token,omitempty"`
}

// TokenOf describes a stored token.
func TokenOf(t store.Token) Token {
	return Token{ID: t.ID, Workspace: t.Workspace, Name: t.Name, Role: t.Role, CreatedAt: t.CreatedAt, RevokedAt: t.RevokedAt}
}

// Block is a source whose submissions are rejected.
type Block struct {
	Workspace string        `json:"workspace"`
	Source    domain.Source `json:"source"`
	Reason    string        `json:"reason"`
	BlockedAt time.Time     `json:"blocked_at"`
}

// Releases lists releases, last recorded first. It reads the filter's Workspace, From, To, Limit and Cursor.
func (s *Service) Releases(ctx context.Context, p auth.Principal, f Filter) (Page[Release], error) {
	workspaces, err := scope(p, f.Workspace, domain.RoleViewer)
	if err != nil {
		return Page[Release]{}, err
	}
	args := store.ListReleasesParams{Workspaces: workspaces, Since: f.From, MaxRows: int32(f.limit() + 1)}
	if args.Before, err = serialCursor(f.Cursor); err != nil {
		return Page[Release]{}, err
	}
	if !f.To.IsZero() {
		args.Until = &f.To
	}
	rows, err := s.db.ListReleases(ctx, args)
	if err != nil {
		return Page[Release]{}, fmt.Errorf("list releases: %w", err)
	}
	releases := convert(rows, func(row store.Release) Release { return Release(row) })
	return pageOf(releases, f.limit(), func(last Release) string { return strconv.FormatInt(last.ID, 10) }), nil
}

// Tokens lists the tokens of a workspace, or with "" of all where the principal is an admin.
func (s *Service) Tokens(ctx context.Context, p auth.Principal, workspace string) ([]Token, error) {
	workspaces, err := scope(p, workspace, domain.RoleAdmin)
	if err != nil {
		return nil, err
	}
	rows, err := s.db.ListTokens(ctx, workspaces)
	if err != nil {
		return nil, fmt.Errorf("list tokens: %w", err)
	}
	return convert(rows, TokenOf), nil
}

// Blocks lists the sources that are blocked in a workspace, or with "" in any that the principal can view.
func (s *Service) Blocks(ctx context.Context, p auth.Principal, workspace string) ([]Block, error) {
	workspaces, err := scope(p, workspace, domain.RoleViewer)
	if err != nil {
		return nil, err
	}
	rows, err := s.db.ListBlocks(ctx, workspaces)
	if err != nil {
		return nil, fmt.Errorf("list blocked sources: %w", err)
	}
	return convert(rows, func(row store.BlockedSource) Block { return Block(row) }), nil
}
