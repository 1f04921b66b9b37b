package server

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// phoneWidth is that of the narrowest phones.
const phoneWidth = 320

// A tab is a real browser's, at a phone's width. It can reach no host but loopback.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func findBrowser(t *testing.T) string {
	if testing.Short() {
		t.Skip("a browser takes seconds to start")
	}
	if path := os.Getenv("EDSCORE_BROWSER"); path != "" {
		return path
	}
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("install chromium, or set EDSCORE_BROWSER to Chrome's path")
	}
	return path
}

func openBrowser(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(findBrowser(t)),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.WSURLReadTimeout(2*time.Minute),
	)
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	check(chromedp.Do(ctx, chromedp.EmulateViewport(phoneWidth, 640)))
	return ctx
}

// visit opens a server's page.
func visit(ctx context.Context, t *testing.T, s *Server) tab {
	site := httptest.NewServer(s)
	t.Cleanup(site.Close)
	b := tab{t: t, ctx: ctx}
	b.do(chromedp.Navigate(site.URL))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// eval returns the value of some JavaScript, as a string.
func (b tab) eval(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

// see waits until the page shows some texts, and checks that it fits the screen and that each control has a name.
func (b tab) see(texts ...string) {
	b.t.Helper()
	deadline := time.Now().Add(time.Minute)
	for _, text := range texts {
		for !strings.Contains(b.eval("document.body.innerText"), text) {
			if time.Now().After(deadline) {
				b.t.Fatalf("no %q in:\n%s", text, b.eval("document.body.innerText"))
			}
			time.Sleep(20 * time.Millisecond)
		}
	}
	if b.eval("document.documentElement.scrollWidth > document.documentElement.clientWidth") != "false" {
		b.t.Errorf("the page is wider than the screen when it shows %q", texts)
	}
	const unnamed = `[...document.querySelectorAll("input, select, textarea")].filter((e) => e.labels.length === 0)`
	if ids := b.eval(unnamed + ".map((e) => e.id)"); ids != "" {
		b.t.Errorf("these controls have no label: %s", ids)
	}
}

// press presses Tab until the focus is on an element, and then some keys.
func (b tab) press(selector, keys string) {
	b.t.Helper()
	for range 30 {
		if b.eval(fmt.Sprintf("document.activeElement.matches(%q)", selector)) == "true" {
			b.do(chromedp.KeyEvent(keys))
			return
		}
		b.do(chromedp.KeyEvent(kb.Tab))
	}
	b.t.Fatalf("the keyboard can't reach %s", selector)
}

// drop drags a file onto the page.
func (b tab) drop(path string) {
	b.t.Helper()
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: []string{path}, DragOperationsMask: 1}
	for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		event := input.DispatchDragEventParams{Type: step, X: 100, Y: 100, Data: data}
		must(chromedp.Call(b.ctx, input.DispatchDragEvent, event))
	}
}

// download follows the link by keyboard, and returns the file of that name.
func (b tab) download(name string) string {
	b.t.Helper()
	dir := b.t.TempDir()
	behavior := browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir, EventsEnabled: new(true)}
	must(chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, behavior))
	progress := chromedp.BrowserEvents(b.ctx, browser.DownloadProgress)
	b.press(".download", kb.Enter)
	for event, err := range progress {
		if must(event, err).State != "inProgress" {
			break
		}
	}
	return string(must(os.ReadFile(filepath.Join(dir, name))))
}

// photograph keeps a picture of the page, which go test -artifacts lets a person look at.
func (b tab) photograph(name string) {
	picture := must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100)))
	check(os.WriteFile(filepath.Join(b.t.ArtifactDir(), name+".png"), picture, 0o600))
}
