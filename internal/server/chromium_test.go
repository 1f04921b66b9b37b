package server

import (
	"cmp"
	"context"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// chromium is a [browser] that can reach no host but loopback.
type chromium struct{ ctx context.Context }

func openChromium(t *testing.T, path string) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path),
		chromedp.Env("TZ="+browserZone),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.WSURLReadTimeout(2*time.Minute),
	)
	ctx, cancel := context.WithTimeout(context.Background(), 8*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	check(chromedp.Do(ctx, chromedp.EmulateViewport(phoneWidth, 640)))
	return chromium{ctx}
}

func (c chromium) navigate(url string) { check(chromedp.Do(c.ctx, chromedp.Navigate(url))) }

func (c chromium) evaluate(expression string) (string, error) {
	return chromedp.Run(c.ctx, chromedp.Evaluate[string](expression))
}

func (c chromium) key(key rune) {
	named := map[rune]string{'\n': kb.Enter, '\t': kb.Tab, escapeKey: kb.Escape}
	check(chromedp.Do(c.ctx, chromedp.KeyEvent(cmp.Or(named[key], string(key)))))
}

func (c chromium) choose(selector, path string) {
	check(chromedp.Do(c.ctx, chromedp.SetUploadFiles(chromedp.CSS(selector), []string{path})))
}
