package slack

import (
	"cmp"
	"context"
	"slices"
	"strings"

	slackapi "github.com/slack-go/slack"

	"earshot/internal/domain"
)

// Scopes are those of the app's manifest.
var Scopes = []string{"chat:write", "channels:history", "channels:read", "groups:history", "groups:read", "users:read"}

// Check tests the token, its scopes and each channel, and writes nothing.
func (c *Client) Check(ctx context.Context, channels []string) []domain.Finding {
	self, err := c.api.AuthTestContext(ctx)
	if err == nil && self.BotID == "" {
		return []domain.Finding{domain.Failed("Slack token", "the token is not a bot's", fixToken)}
	}
	if err != nil {
		return []domain.Finding{failed("Slack token", err)}
	}
	findings := []domain.Finding{
		domain.Passed("Slack token", self.User+" in "+self.Team),
		checkScopes(self.Header.Get("X-OAuth-Scopes")),
	}
	for _, channel := range slices.Compact(slices.Sorted(slices.Values(channels))) {
		name := "Slack channel " + channel
		if err := c.checkChannel(ctx, channel); err != nil {
			findings = append(findings, failed(name, err))
			continue
		}
		findings = append(findings, domain.Passed(name, "the app is a member"))
	}
	return findings
}

// CheckButtons says how clicks reach Earshot, and tests the app token if there is one. It opens no socket.
func (c *Client) CheckButtons(ctx context.Context, appToken string, signed bool) domain.Finding {
	finding := domain.Finding{Check: "Slack buttons", OK: true}
	switch {
	case appToken != "":
		finding.Detail = "by Socket Mode"
		if _, _, err := c.options.connect(slackapi.OptionAppLevelToken(appToken)).StartSocketModeContext(ctx); err != nil {
			finding = failed(finding.Check, err)
			if refusalCode(err) != "" {
				finding.Fix = fixAppToken
			}
		}
	case signed:
		finding.Detail = "by signed callback; only a click can show that Slack reaches /hooks/slack"
	default:
		// Alerts alone are a fair way to run, so this is no failure.
		finding.Detail = "off until EARSHOT_SLACK_APP_TOKEN or EARSHOT_SLACK_SIGNING_SECRET is set"
	}
	return finding
}

func checkScopes(header string) domain.Finding {
	granted := strings.Fields(strings.ReplaceAll(header, ",", " "))
	missing := slices.DeleteFunc(slices.Clone(Scopes), func(scope string) bool { return slices.Contains(granted, scope) })
	if len(missing) > 0 {
		return domain.Failed("Slack scopes", "missing "+strings.Join(missing, ", "), fixScopes)
	}
	return domain.Passed("Slack scopes", strings.Join(Scopes, ", "))
}

func (c *Client) checkChannel(ctx context.Context, channel string) error {
	id, err := c.channelID(ctx, channel)
	if err != nil {
		return err
	}
	info, err := c.api.GetConversationInfoContext(ctx, &slackapi.GetConversationInfoInput{ChannelID: id})
	switch {
	case err != nil:
		return err
	case info.IsArchived:
		return slackapi.SlackErrorResponse{Err: "is_archived"}
	case !info.IsMember:
		return slackapi.SlackErrorResponse{Err: "not_in_channel"}
	}
	return nil
}

func failed(check string, err error) domain.Finding {
	d := diagnose(err)
	return domain.Failed(check, d.what, cmp.Or(d.fix, "try again in a minute"))
}

// SendTest posts the digest, to prove the path to a channel.
func (c *Client) SendTest(ctx context.Context, channel string, test domain.Digest) (string, error) {
	if _, err := c.Post(ctx, channel, "", RenderDigest(test)); err != nil {
		return "", err
	}
	return "Posted a message.", nil
}
