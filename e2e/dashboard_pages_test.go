package e2e

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/domain"
)

const markup = `"'></title></textarea><img src=x onerror=hit()><script>hit()</script>`

type object = map[string]any

// hostile is a report with the same text in every field that an agent fills.
func hostile(text, title string) object {
	// Markup alone is nothing to act on, and would get no issue.
	evidence := []object{{"type": "http_summary", "content": `POST /v1/orders -> HTTP 500 {"error": "ledger_locked"}`}}
	for _, kind := range domain.EvidenceTypes {
		evidence = append(evidence, object{"type": kind, "content": "1. " + text})
	}
	return object{
		"reporter": object{"agent_vendor": domain.Shorten(text, 128), "agent_product": domain.Shorten(text, 128), "agent_version": domain.Shorten(text, 64)},
		"subject":  object{"surface": text, "domain": text, "product": domain.Shorten(text, 128)},
		"signal":   object{"category": "bug", "severity": "critical", "confidence": 1},
		"content":  object{"title": title, "summary": "Expected " + text + ". Got HTTP 500 with " + text, "hypothesis": text},
		"evidence": evidence,
	}
}

func TestBrowserShowsAnAgentsMarkupAsText(t *testing.T) {
	w, b := browse(t, setup{env: []string{"EARSHOT_SLACK_BOT_TOKEN=", "EARSHOT_GITHUB_TOKEN="}})
	other := w.file(defect(1))
	receipt := w.file(hostile(markup, markup+"\u202egnp.exe"))
	w.awaitDelivery(*receipt.ProblemID, "slack", "preview")
	w.awaitDelivery(*receipt.ProblemID, "github", "preview")
	w.await("the trends", func() bool { return w.count("SELECT count(*) FROM trend_changes") == 0 })
	inert := func(where string) {
		b.shows("body", "<script>hit()</script>")
		assert.Empty(t, ask[[]string](b, `$$("img[src=x], [onerror], script:not([src])").map((e) => e.outerHTML)`), where)
		assert.NotContains(t, ask[string](b, "document.title + document.body.innerText"), "\u202e", where)
	}
	for _, path := range []string{"/", "/reports", "/problems/" + *receipt.ProblemID, "/reports/" + *receipt.FeedbackID, "/trends"} {
		b.visit(path)
		inert(path)
	}
	b.click(".meters a", "<script>")
	b.await(`$(".chip")`)
	inert("a filter's chip")

	b.visit("/problems/" + *other.ProblemID)
	b.press("d")
	inert("the candidates")

	b.visit("/simulator?sample=blank")
	b.do(chromedp.Focus(chromedp.CSS(`[name="content.title"]`)))
	b.press(markup + kb.Tab + "GET /x" + kb.Enter)
	inert("a dry run")
	b.click("button", "Send it for real")
	b.click("a", "Open the report")
	b.shows("h1", markup)
}

// audit has axe-core look at the page in both colour schemes and at both widths, and checks that nothing spills sideways.
func (b *browser) audit(axe, where string) {
	b.t.Helper()
	_, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](axe+";true"))
	require.NoError(b.t, err)
	for scheme, width := range map[string]int64{"light": 1440, "dark": 390} {
		b.do(chromedp.EmulateViewport(width, 900))
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		require.NoError(b.t, err)
		assert.Empty(b.t, ask[[]string](b, `(await axe.run({preload: false, resultTypes: ["violations"]})).violations
			.filter((v) => ["serious", "critical"].includes(v.impact))
			.flatMap((v) => v.nodes.slice(0, 2).map((n) => v.id + " " + n.target + " " + n.failureSummary))`), "%s, %s", where, scheme)
		assert.LessOrEqual(b.t, ask[int64](b, "document.documentElement.scrollWidth"), width, "%s at %d px", where, width)
	}
}

func TestBrowserFindsEveryPageAccessible(t *testing.T) {
	findChromium(t)
	script, err := os.ReadFile("node/node_modules/axe-core/axe.min.js")
	if os.IsNotExist(err) {
		t.Skip("axe-core is not installed: run `make node-deps`")
	}
	require.NoError(t, err)
	axe, w := string(script), newWorld(t, setup{})
	b := newBrowser(t, w.URL)
	for _, path := range []string{"/login", "/"} {
		b.visit(path)
		b.audit(axe, "empty "+path)
		if path == "/login" {
			b.signIn()
		}
	}

	w.Client = startDemo(w).Client
	b.url = w.URL
	b.signIn()
	long := w.file(hostile(strings.Repeat("W", 256), strings.Repeat("W", 256)))
	w.file(hostile(strings.Repeat("漢", 256), strings.Repeat("字", 256)))
	w.call(http.StatusOK, http.MethodPost, "/ops/v1/tokens", object{"name": "oncall", "role": "operator", "workspace": "larkpay"})
	for _, path := range []string{
		"/platform", "/held", "/reports?limit=8&from=7d&workspace=*", "/problems/" + *long.ProblemID, "/reports/" + *long.FeedbackID,
		"/problems/none", "/trends", "/health", "/routes", "/tokens",
	} {
		b.visit(path)
		b.audit(axe, path)
	}
	b.visit("/simulator")
	b.click("button", "Dry run")
	b.shows("#outcome", "Slack")
	b.audit(axe, "a dry run")

	b.visit("/?q=JPY")
	b.press("jo")
	b.shows("#deliveries", "Exact JSON")
	b.audit(axe, "a verified problem")
	b.visit("/")
	b.press("jxa")
	b.await(`$(".toast") && !$(".busy")`)
	b.audit(axe, "the inbox after a command")
	for _, key := range []string{"d", "e", "s", "?"} {
		b.press(key)
		b.await(`$("dialog[open]")`)
		b.audit(axe, "the dialog of "+key)
		b.press(kb.Escape)
	}
}
