package destinations

import (
	"context"
	"strings"
	"time"

	"earshot/activities/delivery"
	"earshot/integrations/slack"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/operator/doctor"
	"earshot/internal/publish"
)

// slackAlerts gives a problem one message, and tells its news in that message's thread.
type slackAlerts struct{ client *slack.Client }

func (s slackAlerts) Describe() delivery.Description {
	return delivery.Description{
		Name: domain.Slack, Title: "Slack", Connected: s.client != nil,
		Activities: map[delivery.Action]string{
			delivery.Create: "PostSlackAlert", delivery.Edit: "UpdateSlackAlert", delivery.Notify: "ReplyToSlackAlert",
			delivery.DropDuplicate: "DeleteDuplicateSlackAlert", delivery.DeleteQuote: "DeleteSlackReply",
		},
		RateLimit:    slackLimit,
		EditInterval: func(p config.Publishing) time.Duration { return p.SlackEditInterval },
	}
}

// slackLimit follows Slack, which limits each method apart: posts by channel, and the others to 50 a minute in all.
// So neither edits in many channels nor a throttled search can hold up an alert.
func slackLimit(p config.Publishing, action delivery.Action, channel string) delivery.RateLimit {
	switch action {
	case delivery.Create, delivery.Notify:
		return delivery.RateLimit{Name: "slack posts", Scope: channel, Interval: p.SlackInterval}
	case delivery.Edit:
		return delivery.RateLimit{Name: "slack edits", Interval: p.SlackInterval * 60 / 50}
	default:
		return delivery.RateLimit{Name: "slack searches", Interval: p.SlackInterval * 60 / 50}
	}
}

func (slackAlerts) Targets(s *delivery.Subject) map[string]string {
	return map[string]string{"": s.Route.Channel}
}

func (slackAlerts) Want(ctx context.Context, v *delivery.View) (want delivery.Want, err error) {
	issueURL := v.Delivery(domain.GitHub).URL
	if v.Digest != nil {
		body := v.Body
		body.IssueURL = issueURL
		// A summary of nothing, or a warning of what has passed, is not worth a message.
		want.Write = len(body.Sections) > 0 || v.Digest.Kind == domain.DigestWarning && v.Digest.EndedAt == nil
		if v.Row.Ref == "" && isStoppedByItsCause(v) {
			want.Write, want.Reason = false, stoppedByItsCause
		}
		want.Content, want.Outline = slack.RenderDigest(body), slack.RenderDigest(publish.DigestOutline(body))
		return want, nil
	}
	want.Decision, err = v.Gate.PlanAlert(ctx, v.Row)
	if want.Write || v.Row.Ref != "" || v.Row.Intent != nil {
		v.Card.IssueURL = issueURL
		want.Content, want.Outline = slack.RenderCard(v.Card), slack.RenderCard(publish.Outline(v.Card))
		want.Notices = publish.Replies(v.News, v.Row.Announced)
		want.MayQuote = !v.Leaving
	}
	return want, err
}

const stoppedByItsCause = "The fault that it warns of stops it too."

// isStoppedByItsCause finds a warning that could only arrive once its fault is over, such as one about Slack's token.
func isStoppedByItsCause(v *delivery.View) bool {
	reason := v.Row.Reason
	return v.Digest.Kind == domain.DigestWarning &&
		(reason == stoppedByItsCause || reason != "" && strings.HasSuffix(v.Digest.Text, reason))
}

func (s slackAlerts) Send(ctx context.Context, call *delivery.Call) (delivery.Post, error) {
	thread, message := "", call.Content.(slack.Message)
	if call.Notice != nil {
		thread, message = call.Row.Ref, slack.RenderNotice(*call.Notice)
	}
	posted, err := s.client.Post(ctx, call.Row.Target, thread, message)
	return slackPost(posted.Channel, posted.TS), err
}

func (s slackAlerts) Edit(ctx context.Context, call *delivery.Call) (delivery.Post, error) {
	row := &call.Row
	return slackPost(row.Target, row.Ref), s.client.Update(ctx, row.Target, row.Ref, call.Content.(slack.Message))
}

func (s slackAlerts) Find(ctx context.Context, call *delivery.Call, marker string, since time.Time) (posts []delivery.Post, err error) {
	thread := ""
	if call.Notice != nil {
		thread = call.Row.Ref
	}
	found, err := s.client.Find(ctx, call.Row.Target, thread, marker, since)
	for _, posted := range found {
		posts = append(posts, slackPost(posted.Channel, posted.TS))
	}
	return posts, err
}

func (s slackAlerts) Drop(ctx context.Context, _ *delivery.Call, duplicate delivery.Post) error {
	return s.client.Delete(ctx, duplicate.Target, duplicate.Ref)
}

func (s slackAlerts) DeleteNotice(ctx context.Context, reply delivery.Post) error {
	return unlessGone(s.client.Delete(ctx, reply.Target, reply.Ref))
}

// slackPost gives a link that Slack redirects to the reader's own organisation.
func slackPost(channel, ts string) delivery.Post {
	return delivery.Post{Target: channel, Ref: ts, URL: "https://slack.com/archives/" + channel + "/p" + strings.ReplaceAll(ts, ".", "")}
}

func (s slackAlerts) probes(cfg *config.Config, workspaces []*config.Workspace) []doctor.Probe {
	if s.client == nil {
		return []doctor.Probe{settingsProbe(domain.Skipped("Slack",
			"Not set up, so alerts are previews. Set EARSHOT_SLACK_BOT_TOKEN and EARSHOT_SLACK_CHANNEL to send them."))}
	}
	env, channels := cfg.Env.Slack, doctor.Targets(workspaces, (*config.Workspace).Channels)
	buttons := func(ctx context.Context) []domain.Finding {
		return []domain.Finding{s.client.CheckButtons(ctx, string(env.AppToken), env.SigningSecret != "")}
	}
	probes := []doctor.Probe{clientProbe(s.client, channels), {Check: buttons}}
	if len(channels) == 0 {
		return append(probes, settingsProbe(domain.Failed("Slack channel", "None is set, so alerts are previews.",
			"Set EARSHOT_SLACK_CHANNEL, or the workspace's slack.channel.")))
	}
	return probes
}
