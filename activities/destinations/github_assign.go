package destinations

import (
	"context"
	"slices"
	"strings"

	"earshot/activities/delivery"
	"earshot/internal/domain"
	"earshot/internal/store"
)

type followUp = func(context.Context) (func(*store.Delivery), error)

// assignment returns the call that the issue's assignees need, or nil. The route's assignees are added once, while
// nobody has the problem. The problem's own assignee replaces the one before, and others on the issue stay.
func (g githubIssues) assignment(v *delivery.View, closed bool) followUp {
	row, assignee := *v.Row, v.Problem.Assignee
	sync, number := row.Sync(), domain.IssueNumber(row.Ref)
	var leaving string
	var joining []string
	switch {
	case v.Leaving:
		return nil
	case !strings.EqualFold(assignee, sync.Assignee):
		leaving, joining = sync.Assignee, []string{assignee}
	case !closed && !row.FollowedUp && assignee == "" && len(v.Route.Assignees) > 0:
		joining = v.Route.Assignees
	default:
		return nil
	}
	return func(ctx context.Context) (func(*store.Delivery), error) {
		added, err := g.client.Assign(ctx, row.Target, number, joining)
		if err == nil && sync.Lists(leaving) {
			err = g.client.Unassign(ctx, row.Target, number, leaving)
		}
		if err := unlessGone(err); err != nil {
			return nil, err
		}
		sync.Assignee = assignee
		sync.Logins = slices.DeleteFunc(slices.Concat(sync.Logins, added), func(login string) bool {
			return strings.EqualFold(login, leaving)
		})
		return func(row *store.Delivery) { row.FollowedUp = true }, g.db.SetIssueSync(ctx, row.SubjectID, &sync)
	}
}
