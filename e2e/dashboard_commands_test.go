package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
)

const latency = 300 * time.Millisecond

// slowBrowser reaches a world through a proxy that delays every answer but those of assets.
func slowBrowser(t *testing.T, w *world) *browser {
	t.Helper()
	target, err := url.Parse(w.URL)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(r *http.Response) error {
		if !strings.HasPrefix(r.Request.URL.Path, "/assets/") {
			time.Sleep(latency)
		}
		return nil
	}
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	return newBrowser(t, server.URL)
}

// doubleClick clicks twice on one spot, whatever lies there by the second time.
func (b *browser) doubleClick(selector, words string, gap time.Duration) {
	b.t.Helper()
	at := b.find(selector, words)
	x, y := at.X+at.Width/2, at.Y+at.Height/2
	b.do(chromedp.MouseClickXY(x, y))
	time.Sleep(gap)
	for _, half := range []input.DispatchMouseEventType{input.DispatchMouseEventTypeMousePressed, input.DispatchMouseEventTypeMouseReleased} {
		b.do(chromedp.MouseEvent(half, x, y, chromedp.ButtonLeft, chromedp.ClickCount(2)))
	}
}

// idle waits until every command that the page has taken is answered and shown.
func (b *browser) idle() {
	b.t.Helper()
	b.await(`!(await import($("script[type=module]").src.replace("main.js", "commands.js"))).isBusy()`)
}

func (b *browser) open(path string) {
	b.t.Helper()
	b.visit(path)
	b.loaded()
}

// inbox files problems, opens the inbox, and returns their ids in its order.
func (b *browser) inbox(w *world, problems int) []string {
	b.t.Helper()
	for n := range problems {
		w.file(defect(100 * n))
	}
	b.open("/")
	return ask[[]string](b, `$$(".row").map((row) => row.id)`)
}

func TestBrowserRunsACommandOnceHoweverOftenItIsClicked(t *testing.T) {
	findChromium(t)
	w := newWorld(t, setup{})
	b := slowBrowser(t, w)
	b.visit(regexp.MustCompile(`/login\?code=\w+`).FindString(w.Output()))
	b.doubleClick("button", "Open the dashboard", latency/3)
	b.loaded()
	ids := b.inbox(w, 4)
	commands := func() int { return w.count("SELECT count(*) FROM events WHERE actor = 'admin'") }

	// The second click comes before the answer, and then after it.
	for i, gap := range []time.Duration{0, 3 * latency} {
		b.press("k")
		b.doubleClick("#bulk button", "Ignore", gap)
		b.idle()
		b.lists(ids[i+1:]...)
	}
	b.doubleClick("#bulk button", "Snooze", 0)
	b.doubleClick("#snooze button", "For a week", 0)
	b.idle()
	b.lists(ids[3])
	assert.Equal(t, 3, commands())

	b.open("/problems/" + ids[0])
	b.doubleClick("#subject button", "Reopen", 3*latency)
	b.idle()
	assert.Equal(t, 4, commands())
	b.doubleClick("#toast button", "Undo", 0)
	b.idle()
	b.shows("#toast", "Undone.")
	assert.Equal(t, domain.ResolutionIgnored, w.problemNow(ids[0]).Resolution)

	b.open("/health")
	b.doubleClick("button", "Pause", 3*latency)
	b.idle()
	assert.Equal(t, 1, w.count("SELECT count(*) FROM pauses"))
}

func TestBrowserKeepsKeysThatAreTypedAhead(t *testing.T) {
	findChromium(t)
	w := newWorld(t, setup{})
	b := slowBrowser(t, w)
	b.signIn()
	ids := b.inbox(w, 7)

	// The dialog opens on the second row, and the undo that ends behind it must not change that.
	b.press("jazrNot ours" + kb.Enter + "i")
	b.idle()
	assert.Nil(t, w.problemNow(ids[0]).AcceptedAt)
	assert.Equal(t, domain.ResolutionRejected, w.problemNow(ids[1]).Resolution)
	assert.Equal(t, domain.ResolutionIgnored, w.problemNow(ids[2]).Resolution)

	b.press("d")
	b.await(`$("#candidates button")`)
	b.press(ids[6] + kb.Enter + kb.Enter + "f")
	b.lists(ids[0], ids[5], ids[6])
	assert.Equal(t, ids[6], w.problemNow(ids[3]).MergedInto)
	assert.Equal(t, domain.ResolutionFixed, w.problemNow(ids[4]).Resolution)

	// Keys do not choose among options that were not on the screen.
	b.press("d" + kb.Enter + kb.Enter)
	b.await(`document.activeElement.matches("#candidates button")`)
	b.press(kb.Escape + "s")
	b.do(chromedp.Focus(chromedp.CSS("#snooze input[name=until]")))
	b.press("whenever" + kb.Enter)
	b.shows("#snooze[open] [data-errors]", "ntil")
	b.await(`document.activeElement.value === "whenever"`)

	// On one problem, a command is not refused for what the one before it changed.
	b.open("/problems/" + ids[5])
	b.press("af")
	b.idle()
	problem := w.problemNow(ids[5])
	assert.NotNil(t, problem.AcceptedAt)
	assert.Equal(t, domain.ResolutionFixed, problem.Resolution)
}

func TestBrowserTellsOneOperatorWhatTheOtherDid(t *testing.T) {
	findChromium(t)
	w := newWorld(t, setup{})
	ann, bob := slowBrowser(t, w), newBrowser(t, w.URL)
	ann.signIn()
	token := w.call(http.StatusOK, http.MethodPost, "/ops/v1/tokens", map[string]string{"name": "bob", "role": "operator"})
	bob.visit("/login")
	bob.await(`document.activeElement.name === "token"`)
	bob.press(field[query.Token](t, token, "data").Secret + kb.Enter)
	bob.loaded()
	ids := ann.inbox(w, 3)

	ann.press("jr")
	bob.open("/problems/" + ids[0])
	bob.press("f")
	bob.idle()
	ann.press(kb.Enter)
	ann.shows("#reject[open] [data-errors]", "Resolved by bob")
	assert.Equal(t, domain.ResolutionFixed, w.problemNow(ids[0]).Resolution)

	ann.open("/")
	ann.press("jd" + ids[2] + kb.Enter + kb.Enter)
	ann.shows("#toast", "You can undo this for 60 minutes.")
	bob.open("/problems/" + ids[2])
	bob.press("a")
	bob.idle()
	undoID := ask[string](ann, `$("#toast [name=undo_id]").value`)
	ann.press("z")
	ann.shows("#toast", "bob has since run accept")

	bob.press("z")
	bob.shows("#toast", "Undone.")
	out, err := rig.Command(bin.Earshot, w.Env, "problems", "undo", ids[1], "--undo-id", undoID).CombinedOutput()
	require.NoError(t, err, string(out))
	ann.await(`$("#" + %s) || !$("#arrivals").hidden`, ids[1])
	assert.EqualValues(t, 1, w.problemNow(ids[2]).ReportCount)
	assert.Empty(t, w.problemNow(ids[1]).MergedInto)
}
