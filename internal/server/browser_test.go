package server

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const (
	// phoneWidth is that of the narrowest phones.
	phoneWidth = 320
	// browserZone is west of UTC, where midnight there is on the day before.
	browserZone = "America/Los_Angeles"
	escapeKey   = '\x1b'
)

// A browser has one tab, at a phone's width.
type browser interface {
	navigate(url string)
	// evaluate takes JavaScript whose value is a string.
	evaluate(expression string) (string, error)
	key(key rune)
	// choose gives a file to an input.
	choose(selector, path string)
}

// openBrowser opens the Chromium, Chrome or Firefox that EDSCORE_BROWSER names, or else chromium.
func openBrowser(t *testing.T) browser {
	if testing.Short() {
		t.Skip("a browser takes seconds to start")
	}
	path := os.Getenv("EDSCORE_BROWSER")
	if strings.Contains(path, "firefox") {
		return openFirefox(t, path)
	}
	found, _ := exec.LookPath("chromium")
	if path = cmp.Or(path, found); path == "" {
		t.Skip("install chromium, or set EDSCORE_BROWSER to a browser's path")
	}
	return openChromium(t, path)
}

// A tab shows the page of a server, which can be replaced. While that is nil, the server is down.
type tab struct {
	browser
	t      *testing.T
	url    string
	server *atomic.Pointer[Server]
}

func visit(b browser, t *testing.T, s *Server) tab {
	own := tab{browser: b, t: t, server: &atomic.Pointer[Server]{}}
	own.server.Store(s)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s := own.server.Load()
		if s == nil {
			panic(http.ErrAbortHandler)
		}
		s.ServeHTTP(w, r)
	}))
	t.Cleanup(site.Close)
	own.url = site.URL
	b.navigate(site.URL)
	return own
}

// eval returns the value of some JavaScript, as a string.
func (b tab) eval(expression string, args ...any) string {
	b.t.Helper()
	for i, arg := range args {
		args[i] = must(json.Marshal(arg))
	}
	value, err := b.evaluate("String(" + fmt.Sprintf(expression, args...) + ")")
	if err != nil {
		b.t.Fatal(expression, err)
	}
	return value
}

func (b tab) until(condition string, args ...any) {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); b.eval(condition, slices.Clone(args)...) != "true"; {
		if time.Now().After(deadline) {
			b.t.Fatalf("%s is false of %q in:\n%.9000s", condition, args, b.eval("document.body.innerText"))
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// see waits until the page shows some texts, and checks that it fits the screen and that each control has a name.
func (b tab) see(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.until("document.body.innerText.includes(%s)", text)
	}
	if b.eval("document.documentElement.scrollWidth > document.documentElement.clientWidth") != "false" {
		b.t.Errorf("the page is wider than the screen when it shows %q", texts)
	}
	const unnamed = `[...document.querySelectorAll("input, select, textarea")].filter((e) => e.labels.length === 0)`
	if names := b.eval(unnamed + ".map((e) => e.outerHTML)"); names != "" {
		b.t.Errorf("these controls have no label: %s", names)
	}
}

func (b tab) seeNo(text string) {
	b.t.Helper()
	b.until("!document.body.innerText.includes(%s)", text)
}

// texts returns that of each element which a selector matches.
func (b tab) texts(selector string) (all []string) {
	b.t.Helper()
	encoded := b.eval("JSON.stringify([...document.querySelectorAll(%s)].map((e) => e.textContent))", selector)
	check(json.Unmarshal([]byte(encoded), &all))
	return all
}

func (b tab) keys(keys string) {
	for _, key := range keys {
		b.key(key)
	}
}

// press tabs from the top to an element that matches a selector or has that text, and then presses some keys.
func (b tab) press(target, keys string) {
	b.t.Helper()
	const isThere = `((e, target) => e.textContent === target || /^[#.[]/.test(target) && e.matches(target))(document.activeElement, %s)`
	if b.eval(isThere, target) != "true" {
		b.eval(
			`document.querySelector("dialog[open] :is(input, button)")?.focus() ?? document.querySelector("nav a")?.focus()`,
		)
	}
	for range 60 {
		if b.eval(isThere, target) == "true" {
			b.keys(keys)
			return
		}
		b.key('\t')
	}
	b.t.Fatalf("the keyboard can't reach %s", target)
}

// set gives a control a value, as choosing or pasting does.
func (b tab) set(name, value string) {
	b.t.Helper()
	b.eval(
		`((e) => { e.value = %s; for (const type of ["input", "change"]) e.dispatchEvent(new Event(type, {bubbles: true})) })(document.querySelector(%s))`,
		value,
		"[name="+name+"]",
	)
}

func (b tab) value(name string) string {
	return b.eval("document.querySelector(%s).value", "[name="+name+"]")
}

// save writes a file for the browser to be given.
func (b tab) save(name, content string) string {
	path := filepath.Join(b.t.TempDir(), name)
	check(os.WriteFile(path, []byte(content), 0o600))
	return path
}

// drop lets a file fall on the page.
func (b tab) drop(name, content string) {
	b.t.Helper()
	b.eval(`((dataTransfer) => {
		dataTransfer.items.add(new File([%s], %s));
		return document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
	})(new DataTransfer())`, content, name)
	b.see(name)
}

// download presses the button by keyboard, and returns the rows of the file that the browser is given to save.
func (b tab) download(name string) [][]string {
	b.t.Helper()
	b.eval(`(() => {
		window.saved = {};
		URL.createObjectURL = (blob) => blob.text().then((text) => (saved.text = text));
		HTMLAnchorElement.prototype.click = function () { saved.name = this.download; };
	})()`)
	b.press(".download", "\n")
	b.until("saved.text !== undefined")
	if got := b.eval("saved.name"); got != name {
		b.t.Errorf("the download is named %s", got)
	}
	return rowsIn(b.eval("saved.text"))
}

func rowsIn(text string) [][]string { return must(csv.NewReader(strings.NewReader(text)).ReadAll()) }
