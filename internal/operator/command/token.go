package command

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
	"earshot/internal/operator/refusal"
	"earshot/internal/store"
	"earshot/internal/store/notify"
)

func (r *run) createToken(ctx context.Context) error {
	workspace, err := r.ownWorkspace()
	name, role := r.cmd.Name, r.cmd.Role
	switch {
	case err != nil:
		return err
	case name == "":
		return refusal.Invalid("name: say who or what will hold the token")
	case strings.EqualFold(name, auth.AdminName), strings.EqualFold(name, systemActor):
		return refusal.Invalid("name: in the audit log, %s is the installation's own token and %s is the program", auth.AdminName, systemActor)
	case !slices.Contains(auth.TokenRoles(), role):
		return refusal.Invalid("role: must be viewer, operator, admin, agent or service")
	}
	secret, hash := auth.NewToken(role)
	row, err := r.q.InsertToken(ctx, store.InsertTokenParams{
		ID: domain.NewID(domain.TokenPrefix, r.now), Workspace: workspace, Name: name, Role: role, Hash: hash,
	})
	if store.IsNotFound(err) {
		return refusal.Conflict("a token of that name is in use: revoke it, or choose another name")
	}
	if err != nil {
		return fmt.Errorf("store token: %w", err)
	}
	r.result.ID, r.result.Token = row.ID, new(query.TokenOf(row))
	r.result.Token.Secret = secret
	return r.audit(ctx, workspace, domain.EventAdministered, fmt.Sprintf("Created the %s token %q (%s).", role, name, row.ID))
}

func (r *run) revokeToken(ctx context.Context) error {
	token, err := refusal.Find(ctx, "token", domain.TokenPrefix, r.cmd.ID, r.q.TokenByID)
	if err != nil {
		return err
	}
	if err := r.who.Require(token.Workspace, r.role, "token"); err != nil {
		return err
	}
	r.result.ID, r.result.Workspace = token.ID, token.Workspace
	revoked, err := r.q.RevokeToken(ctx, token.ID)
	if err != nil {
		return fmt.Errorf("revoke token: %w", err)
	}
	if revoked == 0 {
		return nil
	}
	if err := r.audit(ctx, token.Workspace, domain.EventAdministered, fmt.Sprintf("Revoked the token %q (%s).", token.Name, token.ID)); err != nil {
		return err
	}
	return r.q.Notify(ctx, []string{notify.Tokens})
}
