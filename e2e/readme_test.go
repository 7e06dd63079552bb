package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
	"earshot/integrations/github/githubtest"
	"earshot/integrations/slack/slacktest"
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

// The README's blocks run as written, but for the port and the tokens.
func TestREADMELeadsToAnAlertAndAnIssue(t *testing.T) {
	rig.Slow(t, "build")
	t.Parallel()
	readme := readFile(t, "../README.md")
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(readme, -1)
	require.Len(t, blocks, 3)
	start, report, connect := blocks[0][1], blocks[1][1], blocks[2][1]

	w := embedded(t)
	w.slack, w.github = slacktest.New(slacktest.Options{}), githubtest.New(githubtest.Options{Repos: []string{repo}})
	t.Cleanup(w.slack.Close)
	t.Cleanup(w.github.Close)
	w.Env = append(w.Env, "EARSHOT_ADMIN_TOKEN=", "EARSHOT_SLACK_API_URL="+w.slack.URL, "EARSHOT_GITHUB_API_URL="+w.github.URL)
	ours := strings.NewReplacer("http://127.0.0.1:8080", w.URL, "xoxb-...", slacktest.BotToken, "github_pat_...", githubtest.Token)
	shell := func(script string) string {
		out, err := rig.Command("sh", w.Env, "-ec", "cd ..\n"+ours.Replace(script)).CombinedOutput()
		require.NoError(t, err, "%s\n%s", script, out)
		return string(out)
	}
	serve := func(script string) {
		// Make passes SIGTERM on to the server, waits for it, and then dies of the signal itself.
		_ = w.Stop()
		w.Path, w.Args = "sh", []string{"-ec", "cd ..\n" + strings.Replace(ours.Replace(script), "make run", "exec make run", 1)}
		require.NoError(t, w.Start())
	}
	t.Cleanup(func() { _ = w.Stop() })
	shell("make build")

	serve(start)
	assert.Contains(t, shell(report), "Creating an order returns 500")
	serve(connect)
	shell("bin/earshot doctor")
	shell(report)
	w.await("the alert and the issue", func() bool { return len(w.slack.Messages(channel)) == 1 && len(w.github.Issues(repo)) == 1 })

	for _, target := range regexp.MustCompile("`make (\\w+)`").FindAllStringSubmatch(readme, -1) {
		assert.NoError(t, exec.Command("make", "-C", "..", "--dry-run", target[1]).Run(), target[0])
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	t.Parallel()
	pages, err := filepath.Glob("../docs/*.md")
	require.NoError(t, err)
	others := []string{
		"../README.md", "../CONTRIBUTING.md", "../CHANGELOG.md", "../bench/README.md", "../bench/eval/README.md",
		"../examples/custom-step/README.md",
	}
	notWord := regexp.MustCompile(`[^\w -]`)
	for _, page := range append(pages, others...) {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(readFile(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if !assert.FileExists(t, target, "linked from %s", page) || link[2] == "" {
				continue
			}
			var anchors []string
			for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(readFile(t, target), -1) {
				anchors = append(anchors, strings.ReplaceAll(notWord.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
			}
			assert.Contains(t, anchors, link[2], "%s links to %s", page, target)
		}
	}
}
