package hooks

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"

	"earshot/integrations/slack"
	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/operator/refusal"
	"earshot/internal/store"
)

var buttons = map[slack.Action]command.Command{
	slack.ActionAccept:  {Action: command.AcceptProblem},
	slack.ActionResolve: {Action: command.Resolve},
	slack.ActionIgnore:  {Action: command.Ignore},
	slack.ActionTake:    {Action: command.Assign, Assignee: domain.Me},
	slack.ActionReopen:  {Action: command.Reopen},
	slack.ActionSnooze:  {Action: command.Snooze, Until: "24h", UntilSpike: true},
}

var errNotOurs = refusal.Conflict("this message no longer stands for a problem: find the problem in Earshot")

// request is one interaction. Every one that Slack sends has a payload of its own, so equal payloads are replays.
type request struct {
	slack.Interaction
	payload []byte
}

// serve does the work, and tells the person if it came to nothing: in the form while that is still
// open, and otherwise in private. answer reports whether it was in time to be Slack's answer.
func (h *Slack) serve(ctx context.Context, r request, answer func(*slack.Reply) bool) {
	err := h.act(ctx, &r)
	if err == nil {
		answer(nil)
		return
	}
	text := explain(err)
	var reply *slack.Reply
	if r.Form != nil {
		reply = slack.FormError(text)
	}
	if answer(reply) && reply != nil || r.Message.Channel == "" {
		return
	}
	// The work may have failed for lack of time. The client has a timeout of its own.
	if err := h.client.PostEphemeral(context.WithoutCancel(ctx), r.Message.Channel, r.UserID, text); err != nil {
		slog.Warn("tell a Slack user that a click failed", "error", err)
	}
}

func explain(err error) string {
	if refused := refusal.As(err); refused != nil {
		return "Nothing was changed: " + refused.Message + "."
	}
	if failure, ok := errors.AsType[*domain.Failure](err); ok {
		slog.Warn("a click in Slack failed", "error", err)
		return "Nothing was changed. Earshot " + failure.Cause + "."
	}
	slog.Error("a click in Slack failed", "error", err)
	return "Earshot failed, and its log has the cause. Try again."
}

func (h *Slack) act(ctx context.Context, r *request) (err error) {
	cmd, known := buttons[r.Action]
	switch {
	case r.Form != nil:
		cmd = command.Command{Action: command.AskProblem, Message: r.Form.Message, Types: r.Form.Types}
		if r.Message, r.Version, err = h.readFormToken(r.Form.Token, r.UserID); err != nil {
			return err
		}
	case !known && r.Action != slack.ActionRequestEvidence:
		return nil
	}
	member, err := h.client.Member(ctx, r.UserID)
	if err != nil {
		return err
	}
	if member.Membership != slack.FullMember {
		return refusal.Forbidden("only full members of this Slack workspace can act on a problem, and you are %s", member.Membership)
	}
	alert, err := h.db.SlackAlertAt(ctx, r.Message.Channel, r.Message.TS)
	if store.IsNotFound(err) {
		return errNotOurs
	}
	if err != nil {
		return fmt.Errorf("find the message's problem: %w", err)
	}
	if r.Action == slack.ActionRequestEvidence {
		return h.openForm(ctx, r, alert.RoutedFor)
	}
	// The role is in the workspace that posted the message, so its buttons stop working once the problem is handed over.
	cmd.ID, cmd.Version, cmd.Extent = alert.SubjectID, r.Version, domain.ExtentExcerpt
	return h.run(ctx, r, auth.Grant(member.Name+domain.SlackActorSuffix, alert.RoutedFor, domain.RoleOperator), alert.RoutedFor, cmd)
}

func (h *Slack) openForm(ctx context.Context, r *request, workspace string) error {
	first, err := recordInteraction(ctx, h.db.Queries, r, workspace)
	if !first {
		return err
	}
	return h.client.OpenEvidenceForm(ctx, r.Trigger, h.formToken(r.Message, r.Version, r.UserID), command.MaxText)
}

// run records the interaction even when the command is refused, or a replay could succeed once things have changed.
func (h *Slack) run(ctx context.Context, r *request, who auth.Principal, workspace string, cmd command.Command) error {
	var refused *refusal.Error
	err := h.db.InTx(ctx, func(q *store.Queries) error {
		first, err := recordInteraction(ctx, q, r, workspace)
		if !first {
			return err
		}
		err = h.commands.RunIn(ctx, q, who, cmd)
		if refused = refusal.As(err); refused == nil {
			return err
		}
		return nil
	})
	switch {
	case err != nil || refused == nil:
		return err
	case refused.Code == refusal.CodeNotFound:
		return errNotOurs
	}
	return refused
}

// recordInteraction reports whether no process had recorded the interaction before.
func recordInteraction(ctx context.Context, q *store.Queries, r *request, workspace string) (first bool, err error) {
	hash := sha256.Sum256(r.payload)
	added, err := q.ClaimSlackInteraction(ctx, hash[:], workspace)
	if err != nil {
		return false, fmt.Errorf("record the interaction: %w", err)
	}
	return added == 1, nil
}
