package e2e

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/operator/query"
)

func TestBrowserKeepsItsListsTrue(t *testing.T) {
	findChromium(t)
	w := newWorld(t, setup{})
	b := slowBrowser(t, w)
	b.signIn()
	older, newer := *w.file(defect(1)).ProblemID, *w.file(defect(500)).ProblemID

	// A menu changes the rows and keeps the focus, and going back puts both as they were.
	b.visit("/?sort=newest")
	b.do(chromedp.Focus(chromedp.CSS(`select[name="critical"]`)))
	b.press(kb.ArrowDown)
	b.lists()
	b.press(kb.ArrowDown)
	b.lists(newer, older)
	b.await(`document.activeElement.name === "critical" && location.search.includes("critical=false")`)
	b.await(`!history.go(-2)`)
	b.await(`location.search === "?sort=newest" && $("select[name=critical]").value === ""`)

	b.loaded()
	b.click("summary", "dates")
	b.await(`((date) => (date.value = "2020-01-02", date.dispatchEvent(new Event("change", {bubbles: true}))))($("[type=date]"))`)
	b.click("button", "Apply")
	b.await(`location.search.includes("from=2020-01-0")`)

	// Clearing the last page leads to the one before it, and can still be undone.
	b.visit("/?sort=newest&limit=1")
	b.click("a", "Next page")
	b.lists(older)
	b.loaded()
	b.press("jf")
	b.lists(newer)
	b.shows("#toast", "Undo")

	// A newcomer pushes the row off the page. Nobody has dealt with it, so it does not fade.
	b.press("j")
	w.file(defect(900))
	b.shows("#arrivals:not([hidden])", "Show 1 more")
	assert.False(t, ask[bool](b, `!!$(".row.gone")`))

	b.visit("/")
	w.file(defect(1))
	b.shows("#"+older, "Regressed")
}

func TestBrowserSaysWhenARequestIsSlowOrFails(t *testing.T) {
	w, b := browse(t, setup{})
	b.visit("/simulator")
	b.click("button", "Dry run")
	b.shows("#outcome", "Would alert")
	b.await(`$("[name='content.title']").value = "Edited after the dry run"`)
	b.click("button", "Send it for real")
	b.click("a", "Open the report")
	b.shows("h1", "Creating an order returns 500")

	b.visit("/trends")
	b.shows("#figures", "Reports1")
	w.file(defect(1))
	b.shows("#figures", "Reports2")
	b.do(chromedp.Focus(chromedp.CSS("#chart")))
	b.press(kb.End + kb.Enter)
	b.await(`location.search.includes("from=") && $$(".row").length === 2`)

	b.visit("/health")
	b.shows("#checks", "It answers")
	b.click("#switches button", "Pause")
	b.shows("#checks", "Outbound writes")
	b.click("#switches button", "Resume")
	b.await(`!text("#checks").includes("Outbound writes")`)

	b.visit("/simulator")
	b.click("button", "Dry run")
	b.shows("#outcome", "Slack")
	stall, err := w.db.Begin(t.Context())
	require.NoError(t, err)
	_, err = stall.Exec(t.Context(), "LOCK TABLE sessions")
	require.NoError(t, err)
	b.click("button", "Dry run")
	b.await(`!$("#working").hidden && $("#outcome").ariaBusy`)
	require.NoError(t, stall.Rollback(t.Context()))
	b.await(`$("#working").hidden && !$("#outcome").ariaBusy`)
	assert.NoError(t, w.Stop())
	b.click("button", "Dry run")
	b.await(`text("#outcome") === "Earshot did not answer. Try again." && !$("#offline").hidden`)
}

func TestBrowserConfirmsAHandOverToAWorkspaceThatItCannotView(t *testing.T) {
	findChromium(t)
	w := newWorld(t, setup{})
	id := *w.file(defect(1)).ProblemID
	w.command("/problems/"+id+"/reassign", `{"workspace": "platform"}`)
	created := w.call(http.StatusOK, http.MethodPost, "/ops/v1/tokens", object{"name": "gateway", "role": "operator", "workspace": "platform"})
	b := newBrowser(t, w.URL)
	b.visit("/login")
	b.await(`document.activeElement.name === "token"`)
	b.press(field[query.Token](t, created, "data").Secret + kb.Enter)
	b.loaded()
	b.visit("/problems/" + id)
	b.click("button", "Hand to default")
	b.shows("#toast", "Handed over")
	b.await(`!$("#departed").hidden && $("#subject").hidden`)
	b.press("z")
	b.await(`$("#departed").hidden && !$("#subject").hidden`)
}
