package e2e

import (
	"html"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
)

var (
	// A step of the tutorial is a block of commands, or a list item that says what to see.
	tutorialStep = regexp.MustCompile("(?m)^```sh\n((?s:.*?))```|^- Dashboard: (.*(?:\n  .*)*)|^- Temporal: (.*(?:\n  .*)*)")
	outputLine   = regexp.MustCompile(`(?m)^# (.*\n)`)
	boldText     = regexp.MustCompile(`\*\*(.*?)\*\*`)
	codeText     = regexp.MustCompile("`(.*?)`")
)

// terminal runs scripts in one directory, and keeps their variables from one to the next.
type terminal struct {
	w   *world
	dir string
}

func (t terminal) run(script string) string {
	script = strings.ReplaceAll(script, "http://127.0.0.1:8080", t.w.URL)
	path := "PATH=" + filepath.Dir(bin.Earshot) + string(os.PathListSeparator) + os.Getenv("PATH")
	cmd := rig.Command("sh", append([]string{path}, t.w.Env...), "-eac",
		"touch variables\n. ./variables\n"+script+"\nexport -p > variables")
	cmd.Dir = t.dir
	out, err := cmd.CombinedOutput()
	require.NoError(t.w.t, err, "%s\n%s", script, out)
	return string(out)
}

// follow runs a block, whose comments are what it must print.
func (t terminal) follow(script string) {
	var want string
	for _, line := range outputLine.FindAllStringSubmatch(script, -1) {
		want += line[1]
	}
	switch {
	case want == "":
		t.run(script)
	case strings.HasPrefix(script, `curl -sS "$RECEIPT"`):
		t.w.await("the receipt to say "+want, func() bool { return t.run(script) == want })
	default:
		assert.Equal(t.w.t, want, t.run(script), script)
	}
}

// The commands run as written, but for the port. What the tutorial puts in bold must then be on the problem's page,
// and what it puts in code must be in a workflow's history.
func TestTutorialLeadsFromAReportToItsRegression(t *testing.T) {
	t.Parallel()
	rig.SystemProgram(t, "jq")
	w := embedded(t)
	require.NoError(t, w.Start())
	shell, session := terminal{w, t.TempDir()}, w.session(rig.AdminToken)
	page := func() string {
		path := "/problems/" + shell.run(`printf %s "$PROBLEM"`)
		return html.UnescapeString(string(w.call(http.StatusOK, http.MethodGet, path, nil, session...).Body))
	}
	histories := func() string {
		return w.history("report/"+shell.run(`printf %s "$REPORT"`)) + w.history("problem/"+shell.run(`printf %s "$PROBLEM"`))
	}

	steps := tutorialStep.FindAllStringSubmatch(readFile(t, "../docs/tutorial.md"), -1)
	require.NotEmpty(t, steps)
	for _, step := range steps {
		commands, dashboard, temporal := step[1], step[2], step[3]
		if commands != "" {
			shell.follow(commands)
		}
		for _, text := range boldText.FindAllStringSubmatch(dashboard, -1) {
			w.await("the page to show "+text[1], func() bool { return strings.Contains(page(), text[1]) })
		}
		for _, name := range codeText.FindAllStringSubmatch(temporal, -1) {
			w.await("a history to show "+name[1], func() bool { return strings.Contains(histories(), name[1]) })
		}
	}
}
