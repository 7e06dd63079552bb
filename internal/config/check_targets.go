package config

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"earshot/internal/domain"
)

var (
	channelForm = regexp.MustCompile(`^#?[\pL\pN_.-]{1,80}$`)
	slackToken  = regexp.MustCompile(`^(xox.|xapp)-`)
	repoForm    = regexp.MustCompile(`^(?:https?://[^/@]+/|git@[^:]+:|github\.com/)?([\w.-]+/[\w.-]+?)(?:\.git)?/?$`)
	loginForm   = regexp.MustCompile(`^[\w-]{1,39}(\[bot\])?$`)
	mentionForm = regexp.MustCompile(`^(here|channel|[UWS][A-Z0-9]{2,})$`)
)

func (l *loader) checkTargets(key string, t *Targets) {
	l.checkChannel(key+".slack.channel", t.Slack.Channel)
	l.checkGitHub(key+".github", &t.GitHub)
	mention := strings.TrimPrefix(t.Alert.Mention, "@")
	if lower := strings.ToLower(mention); lower == "here" || lower == "channel" {
		mention = lower
	}
	if t.Alert.Mention = mention; mention != "" && !mentionForm.MatchString(mention) {
		l.fault(key+".alert.mention", "must be here, channel, or the id of a Slack user (U…) or group (S…)")
	}
	if t.Alert.When != "" {
		checkEnum(l, key+".alert.when", &t.Alert.When, domain.AlertWhens)
	}
	l.checkPagerDuty(key+".pagerduty", t)
	if t.Issue.When != "" {
		checkEnum(l, key+".issue.when", &t.Issue.When, []domain.IssueWhen{domain.IssueAuto, domain.IssueAccepted, domain.IssueNever})
	}
	if t.Issue.MinScore < 0 || t.Issue.MinScore > 1 {
		l.fault(key+".issue.min_score", "must be from 0 to 1")
	}
}

func (l *loader) checkChannel(key, channel string) {
	switch {
	case channel == "" && l.written(key):
		l.fault(key, "is empty (YAML reads #name as a comment unless it is in quotes)")
	case channel != "" && (!channelForm.MatchString(channel) || slackToken.MatchString(channel)):
		l.fault(key, "must be the id of a Slack channel, such as C0123456789")
	}
}

func (l *loader) checkGitHub(key string, g *GitHubTarget) {
	g.Repo = l.checkRepo(key+".repo", g.Repo)
	for i, label := range g.Labels {
		if utf8.RuneCountInString(label) > domain.MaxLabelChars {
			l.fault(item(key+".labels", i), "is longer than GitHub's %d characters", domain.MaxLabelChars)
		}
	}
	for i := range g.Assignees {
		g.Assignees[i] = strings.TrimPrefix(g.Assignees[i], "@")
		if login := g.Assignees[i]; login != "" && !loginForm.MatchString(login) {
			l.fault(item(key+".assignees", i), "must be a GitHub user: a team cannot be assigned, so name it under a route's team")
		}
	}
	g.Labels, g.Assignees = distinct(g.Labels), distinct(g.Assignees)
	if len(g.Assignees) > domain.MaxAssignees {
		l.fault(key+".assignees", "has more than GitHub's %d", domain.MaxAssignees)
	}
}

// checkRepo returns a repository as owner/name. It also takes the repository's URL.
func (l *loader) checkRepo(key, repo string) string {
	if parts := repoForm.FindStringSubmatch(repo); parts != nil {
		return parts[1]
	}
	if repo != "" {
		l.fault(key, "must be owner/name, such as acme/api")
	}
	return ""
}
