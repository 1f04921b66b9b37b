package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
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

// keysOf lists the path of every key in some JSON.
func keysOf(t *testing.T, text string) []string {
	t.Helper()
	keys := map[string]bool{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		object, _ := value.(map[string]any)
		for key, member := range object {
			keys[path+key] = true
			walk(path+key+".", member)
		}
		list, _ := value.([]any)
		for _, member := range list {
			walk(path, member)
		}
	}
	var value any
	succeed(t, json.Unmarshal([]byte(text), &value))
	walk("", value)
	return slices.Sorted(maps.Keys(keys))
}

// manual returns a function that runs a block of the manual in a folder, with edscore on the path.
func manual(t *testing.T, dir string) func(language, code string) string {
	bin := t.TempDir()
	succeed(t, os.Symlink(os.Args[0], filepath.Join(bin, "edscore")))
	return func(language, code string) string {
		t.Helper()
		cmd := exec.Command("sh", "-ec", code)
		if language == "python" {
			cmd = exec.Command("python3", "-c", code)
		}
		var errs strings.Builder
		cmd.Dir = dir
		cmd.Env = append(process().Env, "PATH="+bin+":"+os.Getenv("PATH"), "no_proxy=127.0.0.1")
		cmd.Stderr = &errs
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s\n%v\n%s%s", code, err, out, &errs)
		}
		return string(out)
	}
}

// The first block starts the server. A block of JSON has the keys of the reply before it.
func TestTheManualsCallsGiveTheCommandsScores(t *testing.T) {
	dir := t.TempDir()
	model := filepath.Join(dir, "out/demo/answers/model")
	succeed(t, os.CopyFS(model, os.DirFS(savedScorer)))
	succeed(t, os.CopyFS(filepath.Join(dir, "out/demo/logs/model"), os.DirFS(savedPredictor)))
	file := writeFile(t, "id,item,text\na1,glass,The cold glass cools the air.\n", dir, "new.csv")
	table, _ := call(t, 0, "score", "--model", model, file, "--details")
	row := records(t, table)[1]

	blocks := fenced.FindAllStringSubmatch(readFile(t, root, "docs", "serving.md"), -1)
	s := startServer(t, dir, strings.Fields(blocks[0][2])[1:]...)
	run := manual(t, dir)
	var outputs []string
	for _, block := range blocks[1:] {
		switch language, code := block[1], block[2]; {
		case language == "json":
			if diff := cmp.Diff(keysOf(t, outputs[len(outputs)-1]), keysOf(t, code)); diff != "" {
				t.Errorf("the keys (-served +shown):\n%s", diff)
			}
		case !strings.HasPrefix(code, "make "):
			outputs = append(outputs, run(language, strings.ReplaceAll(code, "http://127.0.0.1:8080", s.url)))
		}
	}
	printed := fmt.Sprintln("a1", row[2], row[3])
	wanted := []string{
		fmt.Sprintf(`"prediction":"%[1]s","value":%[1]s,"confidence":%[2]s,`, row[2], row[3]),
		printed,
		`"student":"s1"`,
		table,
		printed,
	}
	if len(outputs) != len(wanted) {
		t.Fatalf("the manual has %d calls, and this test knows %d", len(outputs), len(wanted))
	}
	for i, want := range wanted {
		contains(t, outputs[i], want)
	}
}
