package slack

import (
	"cmp"
	"context"

	"earshot/internal/domain"
)

// Membership is what someone is to the organisation that installed the app.
type Membership string

// The memberships, worded to follow "you are".
const (
	FullMember  Membership = "a full member"
	Guest       Membership = "a guest"
	Bot         Membership = "a bot"
	Outsider    Membership = "from another organisation"
	Deactivated Membership = "deactivated"
)

// Member is a Slack user.
type Member struct {
	// Name is the user name, which unlike a display name no one else in the workspace can have.
	Name       string
	Membership Membership
}

// Member asks Slack about a user afresh, so that a change of membership holds at once.
func (c *Client) Member(ctx context.Context, userID string) (Member, error) {
	self, err := c.identity(ctx)
	if err != nil {
		return Member{}, readFailure("identify the app", err)
	}
	user, err := c.api.GetUserInfoContext(ctx, userID)
	if code := refusalCode(err); code == "user_not_found" || code == "user_not_visible" {
		return Member{Name: userID, Membership: Outsider}, nil
	}
	if err != nil {
		return Member{}, readFailure("look the user up", err)
	}
	sameTeam := user.TeamID != "" && user.TeamID == self.TeamID
	sameEnterprise := self.EnterpriseID != "" && user.Enterprise.EnterpriseID == self.EnterpriseID
	member := Member{Name: domain.Shorten(cmp.Or(oneLine(user.Name, maxName), userID), maxName), Membership: FullMember}
	switch {
	case user.IsStranger || !sameTeam && !sameEnterprise:
		member.Membership = Outsider
	case user.Deleted:
		member.Membership = Deactivated
	case user.IsBot || user.IsAppUser || user.IsWorkflowBot || user.IsConnectorBot:
		member.Membership = Bot
	case user.IsRestricted || user.IsUltraRestricted:
		member.Membership = Guest
	}
	return member, nil
}
