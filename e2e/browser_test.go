package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/e2e/rig"
)

// browser is a headless Chromium on one server's dashboard. A script error or a blocked resource fails its test.
type browser struct {
	t   *testing.T
	ctx context.Context
	url string
}

func findChromium(t *testing.T) string {
	t.Helper()
	rig.Slow(t, "browser")
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("the browser tests need chromium on PATH")
	return ""
}

// newBrowser relies on chromedp, which turns the sandbox off for root alone.
func newBrowser(t *testing.T, url string) *browser {
	t.Helper()
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(findChromium(t)), chromedp.DisableGPU, chromedp.WSURLReadTimeout(rig.Patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	ctx, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stopBrowser := chromedp.NewContext(ctx)
	b := &browser{t: t, ctx: ctx, url: url}
	var listening sync.WaitGroup
	t.Cleanup(func() {
		stopBrowser()
		stopAllocator()
		listening.Wait()
	})
	require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(1440, 900)))
	messages := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			assert.NotEqual(t, chromedp.ConsoleException, message.Type, message.Text)
			assert.NotContains(t, message.Text, "Content Security Policy")
		}
	})
	return b
}

// browse starts a world, and a browser that is signed in to it as the admin.
func browse(t *testing.T, s setup) (*world, *browser) {
	t.Helper()
	findChromium(t)
	w := newWorld(t, s)
	b := newBrowser(t, w.URL)
	b.signIn()
	return w, b
}

func (b *browser) signIn() {
	b.t.Helper()
	b.visit("/login")
	b.await(`document.activeElement.name === "token"`)
	b.press(rig.AdminToken + kb.Enter)
	b.loaded()
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, rig.Patience)
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, steps...))
}

func (b *browser) visit(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.url + path))
}

// loaded waits for a dashboard page and its scripts.
func (b *browser) loaded() {
	b.t.Helper()
	b.await(`document.readyState === "complete" && $("#nav")`)
}

// press types as a keyboard does. chromedp's own KeyEvent sends each character apart from its key, so
// that a shortcut's letter would land in the field that it opens.
func (b *browser) press(keys string) {
	b.t.Helper()
	b.await(settled)
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := *events[0], *events[len(events)-1]
		down.Text = events[len(events)-2].Text
		for _, event := range []input.DispatchKeyEventParams{down, up} {
			_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, event)
			require.NoError(b.t, err)
		}
	}
}

// settled holds once htmx has wired up what it swapped in, a few milliseconds after showing it.
const settled = `!$(".htmx-settling, .htmx-added")`

// helpers are in scope in every expression.
const helpers = `const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)], text = (s) => $(s)?.textContent ?? "";`

func evaluate[T any](b *browser, expression string) (T, error) {
	ctx, cancel := context.WithTimeout(b.ctx, rig.Patience)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[T]("(async () => {"+helpers+"return "+expression+"})()", chromedp.EvalAwaitPromise))
}

func ask[T any](b *browser, expression string) T {
	b.t.Helper()
	value, err := evaluate[T](b, expression)
	require.NoError(b.t, err, expression)
	return value
}

// await polls an expression, across navigations. Each argument replaces a %s, as JSON.
func (b *browser) await(expression string, args ...any) {
	b.t.Helper()
	for i, arg := range args {
		encoded, err := json.Marshal(arg)
		require.NoError(b.t, err)
		args[i] = encoded
	}
	expression = fmt.Sprintf(expression, args...)
	holds := assert.Eventually(b.t, func() bool {
		ok, err := evaluate[bool](b, "Boolean("+expression+")")
		return err == nil && ok
	}, rig.Patience, 20*time.Millisecond, expression)
	if !holds {
		b.t.Fatalf("the page says:\n%s", ask[string](b, `location.href + " " + document.body.innerText.replace(/\s+/g, " ")`))
	}
}

func (b *browser) shows(selector, text string) {
	b.t.Helper()
	b.await("text(%s).includes(%s)", selector, text)
}

func (b *browser) lists(ids ...string) {
	b.t.Helper()
	b.await(`$$(".row:not(.busy)").map((row) => row.id).join() === %s.join() && !$(".row.busy")`, append([]string{}, ids...))
}

type box struct{ X, Y, Width, Height float64 }

// find scrolls to the first element of a selector whose text has the given words.
func (b *browser) find(selector, words string) box {
	b.t.Helper()
	const element = `$$(%q).find((e) => e.textContent.includes(%q) && e.checkVisibility())`
	b.await(fmt.Sprintf(element, selector, words))
	return ask[box](b, fmt.Sprintf(`((e) => (e.scrollIntoView({block: "nearest"}), e.getBoundingClientRect().toJSON()))(`+element+`)`, selector, words))
}

func (b *browser) hover(selector, words string) {
	b.t.Helper()
	at := b.find(selector, words)
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at.X+at.Width/2, at.Y+at.Height/2))
}

// click finds and clicks in one step, since a live update may move or replace the element between two.
func (b *browser) click(selector, words string) {
	b.t.Helper()
	b.await(settled+` && ((e) => e && !e.click())($$(%s).find((e) => e.textContent.includes(%s) && e.checkVisibility()))`, selector, words)
}
