package slack

import (
	"cmp"
	"context"

	"earshot/internal/domain"
)

// Standing is what someone is to the organisation that installed the app.
type Standing string

// The standings, worded to follow "you are".
const (
	FullMember  Standing = "a full member"
	Guest       Standing = "a guest"
	Bot         Standing = "a bot"
	Outsider    Standing = "from another organisation"
	Deactivated Standing = "deactivated"
)

// Member is a Slack user.
type Member struct {
	// Name is the user name, which unlike a display name no one else in the workspace can have.
	Name     string
	Standing Standing
}

// Member asks Slack about a user afresh, so that a change of standing holds at once.
func (c *Client) Member(ctx context.Context, userID string) (Member, error) {
	self, err := c.identity(ctx)
	if err != nil {
		return Member{}, readFailure("identify the app", err)
	}
	user, err := c.api.GetUserInfoContext(ctx, userID)
	if code := refusalCode(err); code == "user_not_found" || code == "user_not_visible" {
		return Member{Name: userID, Standing: Outsider}, nil
	}
	if err != nil {
		return Member{}, readFailure("look the user up", err)
	}
	sameTeam := user.TeamID != "" && user.TeamID == self.TeamID
	sameEnterprise := self.EnterpriseID != "" && user.Enterprise.EnterpriseID == self.EnterpriseID
	member := Member{Name: domain.Shorten(cmp.Or(oneLine(user.Name, maxName), userID), maxName), Standing: FullMember}
	switch {
	case user.IsStranger || !sameTeam && !sameEnterprise:
		member.Standing = Outsider
	case user.Deleted:
		member.Standing = Deactivated
	case user.IsBot || user.IsAppUser || user.IsWorkflowBot || user.IsConnectorBot:
		member.Standing = Bot
	case user.IsRestricted || user.IsUltraRestricted:
		member.Standing = Guest
	}
	return member, nil
}
