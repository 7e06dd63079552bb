package slack

import (
	"cmp"
	"fmt"
	"strings"

	slackapi "github.com/slack-go/slack"

	"earshot/integrations/internal/prose"
	"earshot/internal/domain"
)

const maxCommits = 3

// RenderCard renders a problem's alert. The same card always gives the same message.
func RenderCard(card domain.Card) Message {
	if card.Withheld != "" {
		card.Report, card.Further, card.Operation, card.Agents = domain.Submission{}, nil, "", nil
	}
	title := cmp.Or(oneLine(card.Title(), maxSection), oneLine(card.Report.Summary, maxSection))
	m := Message{Marker: card.Marker, Text: cardText(card, title)}
	m.append(header(title, "A problem was reported"))
	m.add(prose.Join("\n", prose.Join(" ", statusLine(card), cardMention(card)), whyNow(card)), paragraph)
	if card.Status != domain.StatusResolved {
		m.addAccount(card)
	}
	m.append(slackapi.NewSectionBlock(nil, facts(card), nil))
	m.add(suspect(card.Suspect), paragraph)
	m.add(prose.Labelled("*Workaround:* ", escapeMarkup(card.Workaround, maxNote)), paragraph)
	m.add(prose.Join(" · ", escapeMarkup(card.LastAction, maxLine), links(card.IssueURL, card.URL), escapeMarkup(card.ProblemID, maxName)), footnote)
	if row := buttons(card); len(row) > 0 {
		m.append(slackapi.NewActionBlock("problem", row...))
	}
	return m
}

// cardText must do as the whole alert when Slack refuses the blocks.
func cardText(card domain.Card, title string) string {
	return prose.Join("\n",
		prose.Join(" ", cardMention(card), prose.Join(": ", verdict(card), escapeMarkup(title, maxLine))),
		whyNow(card),
		prose.Join(" · ", where(card), counts(card), escapeMarkup(card.LastAction, maxLine)),
		links(card.IssueURL, card.URL))
}

// addAccount adds what agents said, marked as theirs. Accept publishes domain.ExtentExcerpt, so it must show no less.
func (m *Message) addAccount(card domain.Card) {
	m.add(prose.Labelled("The report's text is withheld: ", escapeMarkup(card.Withheld, maxLine)), footnote)
	if onlyRecorded(card) {
		return
	}
	account := escapePlain(card.Report.Summary, maxNote)
	if tool := card.Report.Tool; tool != nil {
		account = prose.Join("\n", prose.Labelled("Expected: ", escapePlain(tool.Expected, maxNote/2)), prose.Labelled("Got: ", escapePlain(tool.Actual, maxNote/2)))
	}
	quoted := func(text string) slackapi.Block { return section(plain(text)) }
	m.add(prose.Labelled("The agent says:\n", account), quoted)
	var further []string
	for _, other := range card.Further {
		further = append(further, "• "+escapePlain(prose.Join(": ", other.Title, other.Summary), maxNote/2))
	}
	m.add(prose.Labelled("Further accounts:\n", prose.Join("\n", further...)), quoted)
}

func verdict(card domain.Card) string {
	switch {
	case card.Resolution == domain.ResolutionMerged:
		return "Merged"
	case card.MovedTo != "":
		return "Handed over"
	case card.Resolution == domain.ResolutionIgnored:
		return "Ignored"
	case card.Resolution == domain.ResolutionRejected:
		return "Rejected"
	case card.Status == domain.StatusResolved:
		return "Resolved"
	case onlyRecorded(card):
		return "Recorded by " + card.Gateway.Recorder()
	}
	return criticalities[card.Criticality].name
}

// onlyRecorded reports whether the card shows a failed call that no agent has reported, and so nobody has judged.
func onlyRecorded(card domain.Card) bool {
	return card.Reports == 0 && card.Observations > 0 && card.Gateway != nil && !card.Gateway.Unverified
}

// criticalities have symbols that differ in shape as well as colour.
var criticalities = map[domain.Criticality]struct{ name, symbol string }{
	domain.NotCritical:      {"Not critical", ":white_small_square:"},
	domain.CriticalClaimed:  {"Critical, claimed", ":large_orange_diamond:"},
	domain.CriticalVerified: {"Critical, verified", ":red_circle:"},
}

// statusLine is the line under the title: how grave the problem is, or how it ended.
func statusLine(card domain.Card) string {
	bold := "*" + verdict(card) + "*"
	switch {
	case card.Resolution == domain.ResolutionMerged:
		return ":arrow_right: " + bold + prose.Labelled(" into ", escapeMarkup(card.MovedTo, maxName))
	case card.MovedTo != "":
		return ":arrow_right: " + bold + prose.Labelled(" to ", escapeMarkup(card.MovedTo, maxName))
	case card.Resolution == domain.ResolutionIgnored, card.Resolution == domain.ResolutionRejected:
		return ":no_bell: " + bold
	case card.Status == domain.StatusResolved:
		return ":white_check_mark: " + bold + prose.Labelled(" in ", escapeMarkup(card.FixedIn, maxName))
	}
	return criticalities[card.Criticality].symbol + " " + prose.Join(" · ", bold, escapeMarkup(card.CriticalReason, maxLine))
}

// whyNow is empty when the status line already says it.
func whyNow(card domain.Card) string {
	if card.Alert == nil || card.Alert.Kind == domain.EventCritical && card.Status != domain.StatusResolved &&
		(card.Alert.Text == "" || card.Alert.Text == card.CriticalReason) {
		return ""
	}
	if card.Resolution != "" && card.Resolution != domain.ResolutionIgnored {
		return ""
	}
	return "Why this alerted: " + cmp.Or(escapeMarkup(card.Alert.Text, maxNote), phrase(card.Alert.Kind))
}

func cardMention(card domain.Card) string {
	if card.Status == domain.StatusResolved || card.MovedTo != "" {
		return ""
	}
	return mention(card.Route.Alert.Mention)
}

func facts(card domain.Card) []*slackapi.TextBlockObject {
	var fields []*slackapi.TextBlockObject
	for _, fact := range [][2]string{
		{"Where", where(card)},
		{"Seen", prose.Join("\n", counts(card), seen(card))},
		{"Owner", cmp.Or(escapeMarkup(prose.Join(", ", card.Route.TeamAndOwners()...), maxLine), escapeMarkup(card.Workspace, maxName))},
		{"Assignee", escapeMarkup(card.Assignee, maxName)},
		{"Status", prose.Join(", ", progress(card), priority(card))},
		{recordLabel(card.Gateway), gateway(card.Gateway)},
		{"Agents", escapeMarkup(prose.Join(", ", card.Agents...), maxLine)},
	} {
		if fact[1] != "" {
			fields = append(fields, markup("*"+fact[0]+"*\n"+fact[1]))
		}
	}
	return fields
}

func where(card domain.Card) string {
	return prose.Join(" on ", escapeMarkup(cmp.Or(card.Operation, card.Report.Surface), maxLine), escapeMarkup(card.Report.Domain, maxName))
}

func counts(card domain.Card) string {
	text := prose.Count(card.Reports, "report")
	if card.Observations > 0 {
		text += " and " + prose.Count(card.Observations, "observation")
	}
	return text + " from " + prose.Count(card.Sources, "source")
}

func seen(card domain.Card) string {
	switch {
	case card.FirstSeen.IsZero():
		return ""
	case !card.LastSeen.After(card.FirstSeen):
		return localTime(card.FirstSeen)
	}
	return "first " + localTime(card.FirstSeen) + ", last " + localTime(card.LastSeen)
}

func progress(card domain.Card) string {
	switch {
	case card.Status == domain.StatusResolved:
		return ""
	case card.Snooze != nil:
		return "Snoozed" + prose.Labelled(" until ", snoozeEnd(*card.Snooze))
	case card.Status == domain.StatusReviewed:
		return "Reviewed"
	}
	return "Open"
}

func priority(card domain.Card) string {
	if card.Priority.Level() == 0 || card.Status == domain.StatusResolved {
		return ""
	}
	return string(card.Priority) + " priority"
}

func snoozeEnd(snooze domain.Snooze) string {
	var ends []string
	if !snooze.Until.IsZero() {
		ends = append(ends, localTime(snooze.Until))
	}
	if snooze.UntilCount > 0 {
		ends = append(ends, "it is seen "+prose.Count(snooze.UntilCount, "time"))
	}
	if snooze.UntilSpike {
		ends = append(ends, "it spikes")
	}
	return prose.Join(" or ", ends...)
}

func recordLabel(record *domain.GatewayRecord) string {
	if record.FromSpan() {
		return "The API's record"
	}
	return "Gateway record"
}

func gateway(record *domain.GatewayRecord) string {
	if record == nil {
		return ""
	}
	outcome := escapeMarkup(strings.ReplaceAll(string(record.Outcome), "_", " "), maxName)
	if record.Status() != 0 {
		outcome = fmt.Sprintf("HTTP %d", record.Status())
	}
	text := fmt.Sprintf("%s after %d ms", outcome, record.LatencyMS)
	if record.Unverified {
		text += " (the agent's own claim)"
	}
	return text
}

func suspect(s *domain.Suspect) string {
	if s == nil {
		return ""
	}
	lines := []string{"*Suspect release:* " + escapeMarkup(cmp.Or(s.Version, s.Commit), maxName)}
	if !s.ReleasedAt.IsZero() {
		lines[0] += ", deployed " + localTime(s.ReleasedAt)
	}
	for _, commit := range s.Commits[:min(len(s.Commits), maxCommits)] {
		sha := escapeMarkup(fmt.Sprintf("%.7s", commit.SHA), maxName)
		lines = append(lines, prose.Join(" ", "• Suspect commit", cmp.Or(link(commit.URL, sha), sha),
			prose.Join(" · ", escapeMarkup(commit.Subject, maxName), escapeMarkup(commit.Author, maxName))))
	}
	if rest := len(s.Commits) - maxCommits; rest > 0 {
		lines = append(lines, fmt.Sprintf("• and %d more", rest))
	}
	return prose.Join("\n", lines...)
}

func links(issueURL, pageURL string) string {
	return prose.Join(" · ", link(issueURL, "GitHub issue"), link(pageURL, "Open in Earshot"))
}

// buttons carry no problem id: a click acts on whatever problem its message was sent for. Their value is the
// version that the message shows.
func buttons(card domain.Card) []slackapi.BlockElement {
	button := func(action Action, label string) *slackapi.ButtonBlockElement {
		return slackapi.NewButtonBlockElement(string(action), card.Version, plain(label))
	}
	switch {
	case card.MovedTo != "" || card.Resolution == domain.ResolutionMerged:
		return nil
	case card.Status == domain.StatusResolved:
		return []slackapi.BlockElement{button(ActionReopen, "Reopen")}
	}
	var row []slackapi.BlockElement
	// A request for evidence also makes a problem reviewed, without accepting it.
	if !card.Accepted || card.Status != domain.StatusReviewed {
		row = append(row, button(ActionAccept, "Accept").WithStyle(slackapi.StylePrimary))
	}
	row = append(row, button(ActionRequestEvidence, "Request evidence"), button(ActionResolve, "Resolve"), button(ActionIgnore, "Ignore"))
	if card.Snooze == nil {
		row = append(row, button(ActionSnooze, "Snooze"))
	}
	return append(row, button(ActionTake, "Take"))
}
