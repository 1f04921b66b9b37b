package server

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/net/websocket"
)

// firefox is a [browser] that is driven by WebDriver BiDi.
type firefox struct {
	socket *websocket.Conn
	tab    string
	calls  int
}

type object = map[string]any

// loopbackOnly keeps Firefox from finding any host by name.
const loopbackOnly = `user_pref("network.dns.disabled", true); user_pref("network.proxy.type", 0);`

func openFirefox(t *testing.T, path string) browser {
	const origin = "http://127.0.0.1"
	profile := t.TempDir()
	check(os.WriteFile(filepath.Join(profile, "user.js"), []byte(loopbackOnly), 0o600))
	cmd := exec.Command(
		path,
		"--headless",
		"--profile",
		profile,
		"--remote-debugging-port=0",
		"--remote-allow-origins="+origin,
	)
	cmd.Env = append(os.Environ(), "TZ="+browserZone, "HOME="+profile)
	stderr := must(cmd.StderrPipe())
	check(cmd.Start())
	address := ""
	for lines := bufio.NewScanner(stderr); address == "" && lines.Scan(); {
		_, address, _ = strings.Cut(lines.Text(), "WebDriver BiDi listening on ")
	}
	go func() { _, _ = io.Copy(io.Discard, stderr) }()
	f := &firefox{socket: must(websocket.Dial(address+"/session", "", origin))}
	t.Cleanup(func() {
		_ = f.call("browser.close", object{}, nil) // It may close before it replies.
		_ = cmd.Wait()
	})
	capabilities := object{"alwaysMatch": object{"unhandledPromptBehavior": "accept"}}
	check(f.call("session.new", object{"capabilities": capabilities}, nil))
	var tab struct{ Context string }
	check(f.call("browsingContext.create", object{"type": "tab"}, &tab))
	f.tab = tab.Context
	check(
		f.call(
			"browsingContext.setViewport",
			object{"context": f.tab, "viewport": object{"width": phoneWidth, "height": 640}},
			nil,
		),
	)
	return f
}

func (f *firefox) call(method string, params object, result any) error {
	f.calls++
	check(websocket.JSON.Send(f.socket, object{"id": f.calls, "method": method, "params": params}))
	for {
		var reply struct {
			ID             int
			Error, Message string
			Result         json.RawMessage
		}
		switch err := websocket.JSON.Receive(f.socket, &reply); {
		case err != nil:
			return err
		case reply.ID != f.calls:
			continue
		case reply.Error != "":
			return fmt.Errorf("%s: %s: %s", method, reply.Error, reply.Message)
		case result == nil:
			return nil
		}
		return json.Unmarshal(reply.Result, result)
	}
}

func (f *firefox) navigate(url string) {
	check(f.call("browsingContext.navigate", object{"context": f.tab, "url": url, "wait": "complete"}, nil))
}

// value has a string's Value, or an element's SharedID.
type value struct {
	Value    any
	SharedID string
}

func (f *firefox) run(expression string) (value, error) {
	var reply struct {
		Result           value
		ExceptionDetails *struct{ Text string }
	}
	params := object{"expression": expression, "target": object{"context": f.tab}, "awaitPromise": false}
	err := f.call("script.evaluate", params, &reply)
	if reply.ExceptionDetails != nil {
		err = errors.New(reply.ExceptionDetails.Text)
	}
	return reply.Result, err
}

func (f *firefox) evaluate(expression string) (string, error) {
	result, err := f.run(expression)
	return fmt.Sprint(result.Value), err
}

func (f *firefox) key(key rune) {
	named := map[rune]string{'\n': "\ue006", '\t': "\ue004", escapeKey: "\ue00c"}
	text := cmp.Or(named[key], string(key))
	strokes := []object{{"type": "keyDown", "value": text}, {"type": "keyUp", "value": text}}
	actions := []object{{"type": "key", "id": "keyboard", "actions": strokes}}
	check(f.call("input.performActions", object{"context": f.tab, "actions": actions}, nil))
}

func (f *firefox) choose(selector, path string) {
	input := object{"sharedId": must(f.run(fmt.Sprintf("document.querySelector(%q)", selector))).SharedID}
	check(f.call("input.setFiles", object{"context": f.tab, "element": input, "files": []string{path}}, nil))
}
