package destinations

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"earshot/activities/delivery"
	"earshot/integrations/github"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/publish"
	"earshot/internal/store"
)

// githubIssues gives a problem one issue, and tells its news in comments.
type githubIssues struct {
	client *github.Client
	db     *store.DB
}

// issue is an issue's text, and what a write must know beside it.
type issue struct {
	github.Draft
	// public is the repository's visibility as the text assumes it.
	public bool
	// keepText leaves text that Earshot itself has since deleted under its retention policy.
	keepText bool
	// keepTitle leaves a title that a person gave the issue, since the problem's own may not be shown in its place.
	keepTitle bool
	state     github.State
}

// issueOutline changes when a repository is made public, so that unread text leaves the issue at once.
type issueOutline struct {
	github.Draft
	Guarded bool `json:"guarded,omitempty"`
}

func (g githubIssues) Describe() delivery.Description {
	return delivery.Description{
		Name: domain.GitHub, Title: "GitHub", Connected: g.client != nil,
		Activities: map[delivery.Action]string{
			delivery.Create: "OpenGitHubIssue", delivery.Edit: "UpdateGitHubIssue", delivery.Notify: "CommentOnGitHubIssue",
			delivery.FollowUp: "AssignGitHubIssue", delivery.DropDuplicate: "CloseDuplicateGitHubIssue",
			delivery.DeleteQuote: "DeleteGitHubComment",
		},
		RateLimit: func(p config.Publishing, _ delivery.Action, _ string) delivery.RateLimit {
			return delivery.RateLimit{Name: string(domain.GitHub), Interval: p.GitHubInterval, PerHour: p.GitHubWritesPerHour}
		},
		EditInterval: func(p config.Publishing) time.Duration { return p.GitHubEditInterval },
	}
}

func (githubIssues) Targets(s *delivery.Subject) map[string]string {
	return map[string]string{"": s.Route.Repo}
}

func (g githubIssues) Want(ctx context.Context, v *delivery.View) (want delivery.Want, err error) {
	var content issue
	if content.public, err = v.Q.IsPublicRepository(ctx, v.Target); err != nil {
		return want, fmt.Errorf("read the repository's visibility: %w", err)
	}
	if v.Digest != nil {
		return wantIncident(v, content), nil
	}
	repo := v.Route.Repo
	if v.Row.Ref != "" || v.Row.Intent != nil {
		repo = v.Row.RoutedTo
	}
	guarded := content.public && !publish.AllowsUnreadText(v.Route, repo)
	if v.Row.Ref == "" {
		want.Decision, err = v.Gate.PlanIssue(ctx, v.Row, v.Delivery(domain.Slack).StormID, guarded)
		want.Notices = publish.Comments(v.Problem, v.News, v.Row.Announced)
	} else {
		want, content.state, err = g.wantChanges(ctx, v)
	}
	if err != nil || !want.Write && v.Row.Ref == "" && v.Row.Intent == nil {
		return want, err
	}
	want.MayQuote = !guarded && !v.Leaving
	if guarded && !v.Leaving {
		if v.Card, err = publish.ForPublic(ctx, v.Q, v.Problem, v.Card); err != nil {
			return want, err
		}
	}
	content.Draft = github.RenderCard(v.Card)
	unaccepted := guarded && v.Problem.AcceptedAt == nil
	content.keepText = !v.Row.Overwrite && !v.Leaving && !unaccepted && publish.KeepsIssueText(v.Problem, &v.Card)
	content.keepTitle = v.Leaving || guarded && v.Card.EditedTitle == ""
	want.Content, want.Outline = content, issueOutline{github.RenderCard(publish.Outline(v.Card)), guarded}
	return want, nil
}

// wantIncident gives a storm an issue. Closing that is people's business.
func wantIncident(v *delivery.View, content issue) delivery.Want {
	body := v.Body
	if content.public {
		body = publish.DigestForPublic(body, v.Route.Repo)
	}
	content.Draft = github.RenderDigest(body)
	outline := issueOutline{github.RenderDigest(publish.DigestOutline(body)), content.public}
	want := delivery.Want{Content: content, Outline: outline, Closed: v.Row.Closed}
	want.Write = v.Digest.Kind == domain.DigestStorm && v.Route.Issue.When != domain.IssueNever && v.Row.GoneAt == nil
	return want
}

// wantChanges says what an issue that exists needs, apart from its text.
func (g githubIssues) wantChanges(ctx context.Context, v *delivery.View) (want delivery.Want, state github.State, err error) {
	if want.Notices, want.Hold, err = v.Gate.PlanComments(ctx, v.Row); err != nil {
		return want, state, err
	}
	if want.Hold != nil {
		want.State, want.Reason = domain.DeliveryHeld, want.Hold.Why
		// A regression that a cap holds must not reopen the issue.
		want.Untouched = v.Row.Closed
	}
	want.Closed = v.Problem.Status == domain.StatusResolved || v.Leaving || want.Untouched
	want.FollowUp = g.assignment(v, want.Closed)
	if want.Closed {
		state, err = closedState(ctx, v)
	}
	return want, state, err
}

func closedState(ctx context.Context, v *delivery.View) (github.State, error) {
	state := github.State{Closed: true, Reason: github.ReasonNotPlanned}
	if v.Problem.Resolution == domain.ResolutionFixed {
		state.Reason = github.ReasonCompleted
	}
	if v.Problem.MergedInto == "" {
		return state, nil
	}
	state.Reason = github.ReasonDuplicate
	survivor, err := v.Q.IssueOfProblem(ctx, v.Problem.MergedInto)
	if err != nil && !store.IsNotFound(err) {
		return state, fmt.Errorf("find the surviving issue: %w", err)
	}
	if strings.EqualFold(survivor.Target, v.Row.Target) {
		state.DuplicateOf = domain.IssueNumber(survivor.Ref)
	}
	return state, nil
}

func (g githubIssues) Send(ctx context.Context, call *delivery.Call) (delivery.Post, error) {
	row, content := &call.Row, call.Content.(issue)
	if call.Notice == nil || len(call.Notice.Evidence) > 0 {
		if err := g.checkVisibility(ctx, row.Target, content.public); err != nil {
			return delivery.Post{}, err
		}
	}
	if call.Notice != nil {
		id, err := g.client.Comment(ctx, row.Target, domain.IssueNumber(row.Ref), github.RenderNotice(*call.Notice))
		// An issue that takes no more comments still shows the news in its body.
		return delivery.Post{Target: row.Target, Ref: id}, unlessGone(err)
	}
	created, err := g.client.Create(ctx, row.Target, content.Draft)
	return issuePost(created), err
}

func (g githubIssues) Edit(ctx context.Context, call *delivery.Call) (delivery.Post, error) {
	row, content := &call.Row, call.Content.(issue)
	if err := g.checkVisibility(ctx, row.Target, content.public); err != nil {
		return delivery.Post{}, err
	}
	change := github.Edit{Overwrite: row.Overwrite}
	sync := row.Sync()
	if !content.keepTitle {
		change.FollowedTitle = sync.Title
	}
	if !content.keepText {
		change.Draft = &content.Draft
	}
	if call.ChangesState() {
		change.State = &content.state
	}
	updated, err := g.client.Update(ctx, row.Target, domain.IssueNumber(row.Ref), change)
	if err == nil && sync.Title != "" && updated.Fields.TitleHash == updated.Fields.WrittenTitleHash {
		// The title is Earshot's again.
		sync.Title = ""
		err = g.db.SetIssueSync(ctx, row.SubjectID, &sync)
	}
	post := issuePost(updated)
	if change.State != nil {
		post.ChangedAt = &updated.UpdatedAt
	}
	return post, err
}

// checkVisibility asks before every write of an agent's text, since a repository can be made public at any time.
func (g githubIssues) checkVisibility(ctx context.Context, repo string, assumed bool) error {
	public, err := g.client.IsPublic(ctx, repo)
	if err == nil && public != assumed {
		err = errors.Join(errors.New("the repository's visibility has changed"), g.db.SetRepositoryPublic(ctx, repo, public))
	}
	if !domain.IsFailure(err, domain.FailureUncertain) {
		return err
	}
	// Nothing has been written, so there is nothing to search for.
	return &domain.Failure{Class: domain.FailureRetry, Cause: err.Error()}
}

func (g githubIssues) Find(ctx context.Context, call *delivery.Call, marker string, since time.Time) (posts []delivery.Post, err error) {
	row := &call.Row
	if call.Notice != nil {
		id, err := g.client.FindComment(ctx, row.Target, domain.IssueNumber(row.Ref), marker, since)
		if id != "" {
			posts = append(posts, delivery.Post{Target: row.Target, Ref: id})
		}
		return posts, err
	}
	issues, err := g.client.Find(ctx, row.Target, marker, since)
	for _, found := range issues {
		posts = append(posts, issuePost(found))
	}
	return posts, err
}

// Drop takes the text out of a duplicate as it closes it, since no later erasure will know of that issue.
func (g githubIssues) Drop(ctx context.Context, call *delivery.Call, duplicate delivery.Post) error {
	_, err := g.client.Update(ctx, duplicate.Target, domain.IssueNumber(duplicate.Ref), github.Edit{
		Draft: new(github.RenderDuplicate(publish.Marker(g.db, call.Row.SubjectID))), Overwrite: true,
		State: &github.State{Closed: true, Reason: github.ReasonDuplicate, DuplicateOf: domain.IssueNumber(call.Row.Ref)},
	})
	return err
}

func (g githubIssues) DeleteNotice(ctx context.Context, comment delivery.Post) error {
	return unlessGone(g.client.DeleteComment(ctx, comment.Target, comment.Ref))
}

func issuePost(issue github.Issue) delivery.Post {
	return delivery.Post{Target: issue.Repo, Ref: strconv.Itoa(issue.Number), URL: issue.URL, Closed: issue.Closed}
}

func unlessGone(err error) error {
	if domain.IsFailure(err, domain.FailureGone) {
		return nil
	}
	return err
}
