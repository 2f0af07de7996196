package e2e_test

import (
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	. "commentd/internal/testbed"
)

// tab is a page in a real browser.
type tab struct {
	*testing.T
	ctx context.Context
}

func openTab(t *testing.T, url string) tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(Program(t, "chromium", "chromium-browser", "google-chrome")), chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stopTimer := context.WithTimeout(context.Background(), 2*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); stopBrowser(); stopTimer() })
	b := tab{t, ctx}
	b.do(chromedp.Navigate(url))
	return b
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.Fatal(err)
	}
}

// see waits until an element shows the text.
func (b tab) see(selector, text string) {
	b.Helper()
	Eventually(b, fmt.Sprintf("%s shows %q", selector, text), func() bool {
		return Must(chromedp.Run(b.ctx, chromedp.Evaluate[bool](fmt.Sprintf("!!document.querySelector(%q)?.innerText.includes(%q)", selector, text))))
	})
}

func TestTheDemoListsPagesAndPosts(t *testing.T) {
	b := openTab(t, serve(t, t.TempDir(), "--demo").Base)
	b.see("#total", "95 comments")
	b.do(chromedp.Click("#older"))
	b.see("#list li", "#75")

	const markup = `<img src=x onerror="alert(1)"> 支持`
	b.do(chromedp.Click("#list li button"), chromedp.SendKeys("#text", markup), chromedp.SendKeys("#name", "<b>me"), chromedp.Click("#send"))
	b.see("#total", "96 comments")
	b.see("#list li p", markup)
	b.see("#list li b", "<b>me")
	b.see("#list li blockquote", "#75")

	b.do(chromedp.SendKeys("#text", "  "), chromedp.Click("#send"))
	b.see("#problem", "the text is empty")
}
