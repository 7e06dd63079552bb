package e2e

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
	"earshot/integrations/slack/slacktest"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
)

func (w *world) problemNow(id string) query.ProblemDetail {
	w.t.Helper()
	return field[query.ProblemDetail](w.t, w.call(http.StatusOK, http.MethodGet, "/ops/v1/problems/"+id, nil), "data")
}

func TestBrowserSignsInByTheFirstLinkAndByEarshotLogin(t *testing.T) {
	findChromium(t)
	w := newWorld(t, setup{})
	b := newBrowser(t, w.URL)
	link := regexp.MustCompile(`/login\?code=\w+`)
	enter := func(path string) {
		b.visit(path)
		b.click("button", "Open the dashboard")
	}
	first := link.FindString(w.Output())
	enter(first)
	b.shows("main", "No agent has reported anything yet")
	b.click("button", "Sign out")
	b.shows("h1", "Sign in")
	enter(first)
	b.shows("main", "has been used")

	w.restart()
	assert.Len(t, link.FindAllString(w.Output(), -1), 1, "only the first start prints a link")
	out, err := rig.Command(bin.Earshot, w.Env, "login").Output()
	require.NoError(t, err)
	enter(link.FindString(string(out)))
	b.shows("h1", "Inbox")

	// An open page leaves as soon as its session is gone, and signing in comes back to it.
	b.visit("/health")
	b.shows("#checks", "Slack token")
	w.exec("DELETE FROM sessions")
	w.file(defect(1))
	b.await(`document.activeElement.name === "token"`)
	b.press(rig.AdminToken + kb.Enter)
	b.shows("h1", "Health")
}

func TestBrowserTriagesWithTheKeyboardAlone(t *testing.T) {
	w, b := browse(t, setup{})
	receipts := map[string]domain.Receipt{}
	for n := range 8 {
		receipt := w.file(defect(100 * n))
		receipts[*receipt.ProblemID] = receipt
	}
	b.visit("/")
	ids := ask[[]string](b, `$$(".row").map((row) => row.id)`)
	require.Len(t, ids, 8)
	inDialog := func(key, then string) {
		b.press(key)
		b.await(`$("dialog[open]")`)
		b.press(then)
		b.await(`!$("dialog[open]")`)
	}

	inDialog("?", kb.Escape)
	// The second key does not wait for the first one's answer.
	b.press("jaf")
	b.lists(ids[2:]...)
	assert.NotNil(t, w.problemNow(ids[0]).AcceptedAt)
	assert.Equal(t, domain.ResolutionFixed, w.problemNow(ids[1]).Resolution)
	b.press("z")
	b.lists(ids[1:]...)
	b.await(`$(".current").id === %s`, ids[1])

	inDialog("r", "Not our API."+kb.Enter)
	b.lists(ids[2:]...)
	assert.Equal(t, "Not our API.", *w.receipt(receipts[ids[1]].ID).Reason)
	inDialog("s", kb.ArrowDown+kb.Enter)
	b.lists(ids[3:]...)
	assert.True(t, w.problemNow(ids[2]).Snooze.Until.After(time.Now().Add(6*24*time.Hour)), "the second option is a week")
	inDialog("e", "Send the response."+kb.Enter)
	b.lists(ids[4:]...)
	assert.Equal(t, "Send the response.", w.problemNow(ids[3]).EvidenceRequest.Message)

	b.press("d" + ids[7])
	b.await(`$$("#candidates button").map((e) => e.value).join() === %s`, ids[7])
	b.press(kb.Enter + kb.Enter)
	b.lists(ids[5:]...)
	assert.Equal(t, ids[7], w.problemNow(ids[4]).MergedInto)

	b.press("xjxi")
	b.lists(ids[7])
	b.shows("#toast", "Ignored 2 problems.")
	b.press("z")
	b.await(`$$(".row").length === 3`)

	b.press("/" + ids[6] + kb.Enter)
	b.lists(ids[6])
	b.loaded()
	b.press("jo")
	b.await(`$("#subject")?.dataset.id === %s`, ids[6])
	b.loaded()
	b.press("a")
	b.shows("#summary", "Accepted by admin")
	b.press("u")
	b.await(`$(".current")?.id === %s && location.search.includes("q=")`, ids[6])
}

func TestBrowserFollowsTheEvidenceLoopWithoutLosingADraft(t *testing.T) {
	w, b := browse(t, setup{})
	receipt := w.file(defect(1))
	b.visit("/problems/" + *receipt.ProblemID)
	b.press("eWhich page size did you ask for?")
	b.click("#evidence label", "Repro steps")
	b.click("#evidence button", "Send the request")
	b.shows("#evidence-request", "Which page size did you ask for?")
	asked := w.awaitReceipt(receipt.ID, "the request", func(r domain.Receipt) bool { return r.Status == domain.ReceiptNeedsEvidence })
	assert.Equal(t, "Which page size did you ask for?", asked.EvidenceRequest.Message)
	assert.Equal(t, []domain.EvidenceType{domain.EvidenceReproSteps}, asked.EvidenceRequest.Types)

	b.do(chromedp.Focus(chromedp.CSS("#workaround textarea")))
	b.press("Page by hand")
	w.attach(receipt, rig.Evidence{Type: "repro_steps", Content: "1. Ask for ten\n2. Count 250"})
	b.shows(".steps li:last-child", "Count 250")
	b.shows("#timeline", "Evidence attached")
	b.await(`!$("#evidence-request")`)
	b.press(" for now." + kb.Tab + " " + kb.Tab + kb.Enter)
	b.shows("#timeline", "Page by hand for now.")
	assert.Equal(t, "Page by hand for now.", *w.receipt(receipt.ID).KnownIssue.Workaround)
	assert.Contains(t, string(w.call(http.StatusOK, http.MethodGet, "/api/v1/known-issues", nil).Body), "Page by hand")
}

func TestBrowserMergesAndSplits(t *testing.T) {
	w, b := browse(t, setup{})
	one, other := *w.file(defect(1)).ProblemID, *w.file(defect(500)).ProblemID
	w.exec(`INSERT INTO suggestions VALUES ($1, $2, 'default', 0.6, 'Alike.') ON CONFLICT (problem_id, other_id) DO UPDATE SET score = 0.6`, min(one, other), max(one, other))
	b.visit("/problems/" + one)
	b.shows("#alike .pair > :first-child", rig.Word(1))
	b.shows("#alike .pair > :last-child", rig.Word(500))
	b.click("#alike button", "Merge this into the other")
	b.shows("#summary", one+" was merged into this problem")
	b.loaded()
	assert.EqualValues(t, 2, w.problemNow(other).ReportCount)

	b.click("#reports li:last-child button", "Split off")
	b.await(`$$("#reports li").length === 1`)
	b.click("#toast a", "Open")
	b.shows("h1", rig.Word(1))
	b.shows("#reports", "Split off by admin")
	assert.EqualValues(t, 1, w.problemNow(other).ReportCount)
}

func TestBrowserShowsArrivalsWithoutMovingTheRowUnderTheCursor(t *testing.T) {
	w, b := browse(t, setup{})
	first := *w.file(defect(1)).ProblemID
	b.lists(first)

	b.hover(".row", "")
	before := b.find(".row", rig.Word(1))
	urgent := *w.file(critical(500)).ProblemID
	w.file(defect(1))
	b.shows("#arrivals:not([hidden])", "Show 1 more")
	b.shows(".row", "2 reports")
	assert.Equal(t, before, b.find(".row", rig.Word(1)))

	b.hover("h1", "")
	b.press("j.")
	b.lists(urgent, first)
	before = b.find(".row.current", rig.Word(1))
	w.command("/problems/"+urgent+"/resolve", "")
	b.await(`$(".row.gone")?.id === %s`, urgent)
	assert.Equal(t, before, b.find(".row.current", rig.Word(1)))
}

// startDemo runs `earshot demo` with settings that it must ignore, all of which point at the world.
func startDemo(w *world) *rig.Server {
	w.t.Helper()
	demo := w.newServer("all", "EARSHOT_TEMPORAL_ADDRESS="+rig.FreeAddress())
	demo.Args = []string{"demo"}
	require.NoError(w.t, demo.Start())
	return demo
}

func TestBrowserDragsOverTheDemosSpike(t *testing.T) {
	findChromium(t)
	w := newWorld(t, setup{})
	require.NoError(t, w.Stop())
	requests := w.published()
	demo := startDemo(w)
	b := newBrowser(t, demo.URL)
	b.signIn()
	b.await(`(await (await fetch("/held")).text()).includes("Zoom 19")`)

	b.visit("/trends")
	plot := b.find(".u-over", "")
	hour := func(ago float64) float64 { return plot.X + plot.Width*(168-ago-0.5)/168 }
	b.do(chromedp.DragAndDropXY(hour(119), plot.Y+50, hour(109), plot.Y+80))
	b.shows("#rows", "502")
	assert.NotContains(t, ask[string](b, `text("#rows")`), "JPY", "that fault began days later")
	window, err := url.ParseQuery(strings.TrimPrefix(ask[string](b, "location.search"), "?"))
	require.NoError(t, err)
	filter, err := query.ParseFilter(window, time.Now())
	require.NoError(t, err)
	assert.Equal(t, 11*time.Hour-time.Millisecond, filter.To.Sub(filter.From))

	// Another filter keeps the window.
	b.loaded()
	b.press("/attachment" + kb.Enter)
	b.await(`location.search.includes("q=attachment") && new URLSearchParams(location.search).get("to") === %s`, window.Get("to"))

	assert.Equal(t, requests, w.published(), "the demo calls no Slack or GitHub")
	assert.Zero(t, w.count("SELECT count(*) FROM reports"), "nor to the configured database")
}

func TestBrowserManagesTokensPausesAndRetriesWhatIsParked(t *testing.T) {
	w, b := browse(t, setup{})
	b.visit("/tokens")
	b.do(chromedp.Focus(chromedp.CSS(`[name="name"]`)))
	b.press("oncall" + kb.Enter)
	b.shows("#tokens", "oncall")
	b.shows("#new-tokens", "oncall")
	bearer := []string{"Authorization", "Bearer " + ask[string](b, `text(".secret")`)}
	w.call(http.StatusOK, http.MethodGet, "/ops/v1/status", nil, bearer...)
	b.click("#tokens summary", "Revoke")
	b.click("#tokens button", "Revoke oncall")
	b.shows("#tokens", "Revoked")
	b.find("#new-tokens button", "Copy")
	b.click("#new-tokens button", "Dismiss")
	b.await(`!$(".secret")`)
	w.call(http.StatusUnauthorized, http.MethodGet, "/ops/v1/status", nil, bearer...)

	w.slack.SetChannel(slacktest.Channel{ID: channel, Name: "alerts", Archived: true})
	w.awaitParked(*w.file(critical(1)).ProblemID)
	b.visit("/health")
	b.shows("#checks", "Needs attention")
	b.shows("#switches", "archived")
	w.slack.SetChannel(slacktest.Channel{ID: channel, Name: "alerts"})
	b.click("#switches button", "Retry")
	w.alerts(1)

	b.click("#switches button", "Pause")
	b.shows("#status", "admin paused writes")
	w.awaitDelivery(*w.file(critical(500)).ProblemID, "slack", "paused")
	b.click("#switches button", "Resume")
	w.alerts(2)
}
