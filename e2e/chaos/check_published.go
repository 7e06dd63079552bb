package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"earshot/integrations/github/githubtest"
	"earshot/integrations/slack/slacktest"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
)

// A message or issue is known by its link, as a reader would know it.
var (
	problemLink = regexp.MustCompile(regexp.QuoteMeta(publicURL) + `/problems/(\w+)`)
	stormLink   = regexp.MustCompile(regexp.QuoteMeta(publicURL) + `/\?storm=(\w+)`)
	inboxLink   = regexp.MustCompile(regexp.QuoteMeta(publicURL) + `/(\?|health)`)

	slackCount  = regexp.MustCompile(`(\d+) reports?(?: and \d+ observations?)? from \d+ source`)
	githubCount = regexp.MustCompile(`Seen\W+(\d+) report`)
)

// published is what Slack and GitHub show, by the id of the problem or storm.
type published struct {
	messages map[string][]slacktest.Message
	issues   map[string][]githubtest.Issue
	// storms gives the problems behind each digest's link.
	storms   map[string][]query.Problem
	digested map[string]bool
}

func subjectOf(text string) string {
	if link := stormLink.FindStringSubmatch(text); link != nil {
		return link[1]
	}
	if link := problemLink.FindStringSubmatch(text); link != nil && !inboxLink.MatchString(text) {
		return link[1]
	}
	return ""
}

func (c *checker) readPublished(ctx context.Context) *published {
	shown := &published{
		messages: map[string][]slacktest.Message{}, issues: map[string][]githubtest.Issue{},
		storms: map[string][]query.Problem{}, digested: map[string]bool{},
	}
	for _, m := range c.site.slackServer.All() {
		id := subjectOf(strings.Join(m.Links(), " "))
		if m.ThreadTS != "" || id == "" {
			continue
		}
		if shown.messages[id] = append(shown.messages[id], m); strings.HasPrefix(id, domain.DigestPrefix) {
			shown.storms[id] = all[query.Problem](ctx, c, "/problems?sort=newest&storm="+id)
			shown.storms[id] = append(shown.storms[id], all[query.Problem](ctx, c, "/problems?sort=newest&resolution=merged&storm="+id)...)
			for _, p := range shown.storms[id] {
				shown.digested[p.ID] = true
			}
		}
	}
	for _, issue := range c.site.githubServer.Issues(repo) {
		id := subjectOf(issue.Body)
		shown.issues[id] = append(shown.issues[id], issue)
	}
	return shown
}

func (c *checker) checkPublished(ctx context.Context, shown *published) (found findings) {
	if status := one[query.Status](ctx, c, "/status"); status.Backlog+status.JobsParked+status.DeliveriesPending+status.DeliveriesParked > 0 {
		found.add(nothingStuck, "work is still waiting: %+v", status)
	}
	for _, p := range c.problems {
		found = append(append(found, shown.checkThread(p)...), shown.checkIssue(p)...)
	}
	for id, problems := range shown.storms {
		messages, issues := shown.messages[id], openOf(shown.issues[id])
		if len(messages) != 1 || len(issues) != 1 {
			found.add(oneOfEach, "storm %s has %d digests and %d open incident issues", id, len(messages), len(issues))
			continue
		}
		total := fmt.Sprintf("Problems (%d)", len(problems))
		if len(problems) > 0 && (!strings.Contains(messages[0].Shown(), total) || !strings.Contains(issues[0].Body, total)) {
			found.add(exactlyOnce, "the digest or incident issue of %s does not say %q", id, total)
		}
	}
	return found
}

func (shown *published) checkThread(p query.ProblemDetail) (found findings) {
	messages := shown.messages[p.ID]
	if len(messages) > 1 || len(messages) == 0 && p.Critical && p.Status != domain.StatusResolved && !shown.digested[p.ID] {
		found.add(oneOfEach, "%s has %d Slack threads", p.ID, len(messages))
	}
	if len(messages) == 1 && p.Status != domain.StatusResolved {
		return checkCount("Slack", slackCount, messages[0].Shown(), p)
	}
	return found
}

// checkIssue relies on every report being good enough for an issue, which only a storm puts off.
func (shown *published) checkIssue(p query.ProblemDetail) (found findings) {
	issues, least, most := shown.issues[p.ID], 1, 1
	switch {
	case p.Status == domain.StatusResolved:
		least, most = 0, 0
	case p.AcceptedAt == nil && (p.ReportCount == 0 || shown.digested[p.ID]):
		least = 0
	}
	open := openOf(issues)
	if len(open) < least || len(open) > most {
		found.add(oneOfEach, "%s is %s and has %d open issues of %d", p.ID, p.Status, len(open), len(issues))
		return found
	}
	if len(open) == 0 && len(issues) == 1 {
		open = issues
	}
	if len(open) == 1 && p.ReportCount > 0 {
		return checkCount("GitHub", githubCount, open[0].Body, p)
	}
	return nil
}

func checkCount(where string, pattern *regexp.Regexp, text string, p query.ProblemDetail) (found findings) {
	if shown := pattern.FindStringSubmatch(text); shown == nil || shown[1] != strconv.FormatInt(p.ReportCount, 10) {
		found.add(exactlyOnce, "%s has %d reports, but %s shows %q", p.ID, p.ReportCount, where, shown)
	}
	return found
}

func openOf(issues []githubtest.Issue) []githubtest.Issue {
	return slices.DeleteFunc(slices.Clone(issues), func(i githubtest.Issue) bool { return i.Closed })
}

func (c *checker) notePublished(shown *published) {
	threads, duplicates, replies, repeats := 0, 0, map[string]bool{}, 0
	reply := func(text string) {
		if replies[text] {
			repeats++
		}
		replies[text] = true
	}
	for _, m := range c.site.slackServer.All() {
		if m.ThreadTS == "" {
			threads++
		} else if m.Metadata != nil {
			reply(fmt.Sprint(m.Metadata.EventPayload))
		}
	}
	for _, issues := range shown.issues {
		duplicates += len(issues) - 1
		for _, issue := range issues {
			for _, comment := range issue.Comments {
				reply(comment.Body)
			}
		}
	}
	c.note("%d Slack messages, of which %d are digests holding %d problems; %d issues; %d replies and comments, %d of them repeated",
		threads, len(shown.storms), len(shown.digested), len(shown.issues), len(replies)+repeats, repeats)
	c.note("duplicates: %d in GitHub, and %d calls to delete one in Slack", duplicates, len(c.site.slackServer.Calls(slacktest.Delete)))
}

func (c *checker) checkLimits() (found findings) {
	s := c.site
	for _, violation := range slices.Concat(s.slackServer.Violations(), s.githubServer.Violations()) {
		found.add(withinLimits, "%s", violation)
	}
	slack := len(s.slackServer.Calls(slacktest.PostMessage)) + len(s.slackServer.Calls(slacktest.Update))
	github := len(s.githubServer.Calls(githubtest.Writes...))
	c.note("%d writes to Slack and %d to GitHub", slack, github)
	if s.mostWrites == nil {
		return found
	}
	if most := s.mostWrites(time.Since(s.began)); max(slack, github) > most {
		found.add(withinLimits, "a run of this length should need at most %d writes to each service", most)
	}
	return found
}
