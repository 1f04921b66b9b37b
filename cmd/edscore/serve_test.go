package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const savedPredictor = "../../dpa/testdata/format-2"

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A served is a process of edscore serve.
type served struct {
	*exec.Cmd
	url string
	log *bufio.Scanner
}

// startServer runs the command in a folder, on a free port.
func startServer(t *testing.T, dir string, args ...string) served {
	t.Helper()
	cmd := process(append(args, "--addr", "127.0.0.1:0")...)
	cmd.Dir = dir
	stdout, err := cmd.StdoutPipe()
	succeed(t, err)
	stderr, err := cmd.StderrPipe()
	succeed(t, err)
	succeed(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()
	})
	url, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		said, _ := io.ReadAll(stderr)
		t.Fatalf("%v: %s", err, said)
	}
	s := served{Cmd: cmd, url: strings.TrimSpace(url), log: bufio.NewScanner(stderr)}
	s.await(t, "listening")
	return s
}

// await reads the log up to a line that has some text.
func (s served) await(t *testing.T, text string) {
	t.Helper()
	for s.log.Scan() {
		if strings.Contains(s.log.Text(), text) {
			return
		}
	}
	t.Fatalf("the log ended without %q", text)
}

func (s served) score(t *testing.T, body io.Reader) string {
	request, _ := http.NewRequest(http.MethodPost, s.url+"/v1/score", body) // the URL is sound
	request.Header.Set("Expect", "100-continue")
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Error(err)
		return ""
	}
	defer reply.Body.Close()
	content, err := io.ReadAll(reply.Body)
	return fmt.Sprint(string(content), err)
}

func TestServeObeysSignals(t *testing.T) {
	const answer = `{"answers": [{"item": "a", "text": "heat"}]}`
	dir := t.TempDir()
	succeed(t, os.CopyFS(filepath.Join(dir, "one"), os.DirFS(savedScorer)))
	succeed(t, os.CopyFS(filepath.Join(dir, "two"), os.DirFS("../../sciedbert/testdata/format-2/rubric")))
	link := filepath.Join(dir, "live")
	succeed(t, os.Symlink("one", link))
	s := startServer(t, dir, "serve", "--model", "live")
	contains(t, s.score(t, strings.NewReader(answer)), `"model":"live"`, "unknown_item")

	succeed(t, os.Remove(link))
	succeed(t, s.Process.Signal(syscall.SIGHUP))
	s.await(t, "reload failed")
	contains(t, s.score(t, strings.NewReader(answer)), "unknown_item")
	succeed(t, os.Symlink("two", link))
	succeed(t, s.Process.Signal(syscall.SIGHUP))
	s.await(t, `"msg":"loaded"`)

	// The first write returns once the server has asked for the body. The rest is sent after the signal.
	body, sender := io.Pipe()
	reply := make(chan string)
	go func() { reply <- s.score(t, body) }()
	fmt.Fprint(sender, answer[:1])
	succeed(t, s.Process.Signal(syscall.SIGTERM))
	s.await(t, "draining")
	fmt.Fprint(sender, answer[1:])
	succeed(t, sender.Close())
	contains(t, <-reply, `"criterion":"heat"`)
	succeed(t, s.Wait())
}

func TestServeRefusesToStartUnsafely(t *testing.T) {
	t.Setenv("EDSCORE_TOKEN", "")
	_, errs := call(t, 1, "serve", "--model", t.TempDir(), "--addr", "0.0.0.0:0")
	contains(t, errs, "set EDSCORE_TOKEN")
	_, errs = call(t, 1, "serve", "--model", t.TempDir())
	contains(t, errs, "not a model")
	_, errs = call(t, 2, "serve", "--model", "a/model", "b/a")
	contains(t, errs, `both named "a"`)
	call(t, 2, "serve", "--model", savedScorer, "--max-rows", "0")
	call(t, 2, "serve")
}

func TestAMarkThatWasAcknowledgedSurvivesAKill(t *testing.T) {
	dir := t.TempDir()
	base, err := filepath.Abs("../../sciedbert/testdata/tiny")
	succeed(t, err)
	ask := func(s served, method, path, body string) string {
		request, err := http.NewRequestWithContext(
			t.Context(),
			method,
			s.url+"/v1/questions/q"+path,
			strings.NewReader(body),
		)
		succeed(t, err)
		reply, err := http.DefaultClient.Do(request)
		succeed(t, err)
		defer reply.Body.Close()
		content, err := io.ReadAll(reply.Body)
		succeed(t, err)
		return string(content)
	}

	s := startServer(t, dir, "serve", "--marks", "marks.db", "--base", base)
	ask(s, "PUT", "", `{"references": ["heat moves"], "scale": [0, 2, 1]}`)
	ask(s, "POST", "/answers", `{"answers": [{"id": "a", "text": "the soup"}]}`)
	contains(t, ask(s, "POST", "/marks", `{"marks": [{"id": "a", "score": "2"}]}`), "ok")
	succeed(t, s.Process.Kill())
	_ = s.Wait() // It was killed.

	s = startServer(t, dir, "serve", "--marks", "marks.db", "--base", base)
	contains(t, ask(s, "GET", "/scores", ""), `"prediction":"2"`, `"marked":true`)
	_, errs := call(t, 2, "serve", "--model", savedScorer, "--base", base)
	contains(t, errs, "--base is the encoder for --marks")
}
