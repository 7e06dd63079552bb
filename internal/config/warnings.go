package config

import (
	"fmt"
	"slices"
	"strings"
)

// Warnings returns what is allowed but probably not meant. Pass os.Environ() to have misspelt variables found.
func (c *Config) Warnings(environ []string) []string {
	warnings := slices.Clone(c.warnings)
	for _, entry := range environ {
		name, _, _ := strings.Cut(entry, "=")
		upper := strings.ToUpper(name)
		if !strings.HasPrefix(upper, "EARSHOT_") || slices.Contains(c.variables, name) {
			continue
		}
		// Other EARSHOT_ variables may be the command line's, or an orchestrator's.
		integration := slices.ContainsFunc([]string{"SLACK", "GITHUB", "TEMPORAL", "PAGERDUTY"}, func(service string) bool {
			return strings.HasPrefix(upper, "EARSHOT_"+service+"_")
		})
		if guess := closest(name, c.variables); guess != "" && (integration || editDistance(upper, guess) <= 2) {
			warnings = append(warnings, fmt.Sprintf("%s is not a setting and is ignored: did you mean %s?", name, guess))
		} else if integration {
			warnings = append(warnings, name+" is not a setting and is ignored")
		}
	}
	return warnings
}

// explainIntegrations warns of a token with nowhere to write, and of a destination with no token.
func (l *loader) explainIntegrations() {
	var channels, repos int
	for _, w := range l.cfg.AllWorkspaces() {
		channels += len(w.Channels())
		repos += len(w.Repos())
	}
	slack, github := l.cfg.Env.Slack, l.cfg.Env.GitHub
	switch {
	case slack.BotToken != "" && channels == 0:
		l.warn("EARSHOT_SLACK_BOT_TOKEN", "is set but no channel is, so alerts stay previews: set EARSHOT_SLACK_CHANNEL or slack.channel")
	case slack.BotToken == "" && (channels > 0 || slack.AppToken != "" || slack.SigningSecret != ""):
		l.warn("EARSHOT_SLACK_BOT_TOKEN", "is not set, so alerts stay previews")
	case slack.BotToken != "":
		for _, w := range l.cfg.AllWorkspaces() {
			if w.Slack.Channel == "" && !w.Preview {
				l.warn("", "workspace %s has no slack.channel, so alerts that no route or team takes stay previews", w.Name)
			}
		}
	}
	switch signedIn := github.Token != "" || github.AppID != 0; {
	case signedIn && repos == 0:
		l.warn("", "GitHub credentials are set but no repository is, so issues stay previews: set EARSHOT_GITHUB_REPO or github.repo")
	case !signedIn && (repos > 0 || github.WebhookSecret != ""):
		l.warn("EARSHOT_GITHUB_TOKEN", "is not set, nor is EARSHOT_GITHUB_APP_ID, so issues stay previews")
	}
}
