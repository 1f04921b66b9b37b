package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A reader follows pages of the manual as a person would, in a home folder of their own. It treats a block by its
// language:
//
//   - yaml, csv or go is saved, if the paragraph before it names a file of that kind.
//   - sh and python are run, and must succeed.
//   - console has commands after "$ ", each followed by lines that it must print in that order. "…" stands for any
//     text. A command must fail if its output begins with "edscore:", and must otherwise succeed.
//
// Once a model has been trained, any number in the output stands for any other, since the figures depend on the
// processor and on the length of training. `edscore serve` is given a free port, and runs until its page ends.
type reader struct {
	home string
	env  []string
	// manual is the folder of the pages. If it is an earlier release's, the output that they show is not checked.
	manual  string
	trained bool
	server  string // the address of the running server, if there is one
}

const (
	manualsAddress = "http://127.0.0.1:8080"
	todaysManual   = root + "/docs"
)

// installs are left out, since the reader has the command already. scripts/adopt.sh tries them.
var installs = strings.NewReplacer("make install\n", "", "go install ./cmd/edscore\n", "")

// newReader returns a reader who is in the checkout, and for whom the given script has been installed.
func newReader(t *testing.T, edscore string) *reader {
	t.Helper()
	r := &reader{home: t.TempDir(), manual: todaysManual}
	bin := filepath.Join(r.home, ".local", "bin")
	succeed(t, os.MkdirAll(bin, 0o700))
	succeed(t, os.WriteFile(filepath.Join(bin, "edscore"), []byte(edscore), 0o700))

	// Go keeps its own settings and caches, so that nothing is fetched or compiled twice.
	config, err := os.UserConfigDir()
	succeed(t, err)
	r.env = append(process().Env, "XDG_CONFIG_HOME="+config)
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		value, err := exec.Command("go", "env", name).Output()
		succeed(t, err)
		r.env = append(r.env, name+"="+strings.TrimSpace(string(value)))
	}
	r.env = append(
		r.env,
		"HOME="+r.home,
		"GOPATH="+filepath.Dir(bin),
		"XDG_CACHE_HOME=",
		"HF_HOME=",
		"HF_HUB_CACHE=",
		"no_proxy=127.0.0.1",
	)

	writeFile(t, fmt.Sprintf("cd '%s'\n", absolute(t, root)), r.home, ".shell")
	return r
}

// follow does what a page says, and returns what each of its programs in Python printed.
func (r *reader) follow(t *testing.T, page string) (printed []string) {
	t.Helper()
	text := readFile(t, r.manual, page)
	blocks := fenced.FindAllStringSubmatchIndex(text, -1)
	if len(blocks) == 0 {
		t.Fatalf("%s has nothing to follow", page)
	}
	for _, at := range blocks {
		before, language, code := text[:at[0]], text[at[2]:at[3]], text[at[4]:at[5]]
		switch language {
		case "yaml", "csv", "go":
			if name := fileNamedLast(before, language); name != "" {
				r.save(t, name, code)
			}
		case "sh":
			r.run(t, installs.Replace(code))
		case "python":
			r.save(t, "client.py", r.readdress(code))
			printed = append(printed, r.run(t, "python3 client.py"))
		case "console":
			for _, exchange := range strings.Split("\n"+code, "\n$ ")[1:] {
				r.converse(t, exchange)
			}
		}
	}
	return printed
}

// fileNamedLast gives the last file with an extension that is named in a text's last paragraph, or "".
func fileNamedLast(text, extension string) string {
	paragraphs := strings.Split(strings.TrimSpace(text), "\n\n")
	quotedName := regexp.MustCompile("`([\\w-]+\\." + extension + ")`")
	names := quotedName.FindAllStringSubmatch(paragraphs[len(paragraphs)-1], -1)
	if len(names) == 0 {
		return ""
	}
	return names[len(names)-1][1]
}

// converse runs the command that begins an exchange, and checks its output against the rest.
func (r *reader) converse(t *testing.T, exchange string) {
	t.Helper()
	command, shown := splitExchange(exchange)
	var output string
	switch {
	case strings.HasPrefix(command, "edscore serve "):
		r.serve(t, command)
		output = r.server
	case strings.HasPrefix(shown, "edscore:"):
		output = r.run(t, "! "+command)
	default:
		output = r.run(t, command)
	}
	if r.manual == todaysManual && !shows(output, r.readdress(shown), r.trained) {
		t.Errorf("%s\nThe page shows:\n%s\nIt printed:\n%.4000s", command, shown, output)
	}
}

// splitExchange parts a command from its output.
func splitExchange(exchange string) (command, shown string) {
	command, shown, _ = strings.Cut(exchange, "\n")
	for shown != "" && isUnfinished(command) {
		var line string
		line, shown, _ = strings.Cut(shown, "\n")
		command += "\n" + line
	}
	return command, shown
}

// isUnfinished says whether a command ends in a backslash, or inside a quoted body of JSON.
func isUnfinished(command string) bool {
	return strings.HasSuffix(command, `\`) || strings.Count(command, "'{") > strings.Count(command, "}'")
}

var number = regexp.MustCompile(`-?\b\d+(\.\d+)?\b|\b(true|false)\b`)

// shows says whether output has the lines that a page shows, in order and whatever the spacing.
func shows(output, shown string, anyNumbers bool) bool {
	if anyNumbers {
		output = number.ReplaceAllString(output, "N")
		shown = number.ReplaceAllString(shown, "N")
	}
	rest := squeeze(output)
	for _, piece := range strings.Split(strings.ReplaceAll(shown, "…", "\n"), "\n") {
		var found bool
		_, rest, found = strings.Cut(rest, squeeze(piece))
		if !found {
			return false
		}
	}
	return true
}

// shell prepares a script that starts with the folder and the variables that the last one ended with.
func (r *reader) shell(script string) *exec.Cmd {
	const remember = `{ export -p; echo "cd '$PWD'"; } > ~/.shell`
	cmd := exec.Command("bash", "-ec", ". ~/.shell\n"+r.readdress(script)+"\ntest $? = 0\n"+remember)
	cmd.Env = r.env
	return cmd
}

// run returns all that a script printed.
func (r *reader) run(t *testing.T, script string) string {
	t.Helper()
	output, err := r.shell(script).CombinedOutput()
	if err != nil {
		t.Fatalf("%s\n%v\n%s", script, err, output)
	}
	t.Logf("$ %s\n%.3000s", script, output)
	if strings.Contains(script, "edscore run ") || strings.Contains(script, "go run . ") {
		r.trained = true
	}
	return string(output)
}

// dir is the folder that the reader is in.
func (r *reader) dir(t *testing.T) string {
	t.Helper()
	output, err := r.shell("pwd").Output()
	succeed(t, err)
	return strings.TrimSpace(string(output))
}

func (r *reader) save(t *testing.T, name, content string) {
	t.Helper()
	writeFile(t, content, r.dir(t), name)
}

func (r *reader) serve(t *testing.T, command string) {
	t.Helper()
	cmd := r.shell("exec " + command + " --addr 127.0.0.1:0")
	cmd.Stderr = t.Output()
	stdout, err := cmd.StdoutPipe()
	succeed(t, err)
	succeed(t, cmd.Start())
	t.Cleanup(func() {
		r.server = ""
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()
	})
	address, err := bufio.NewReader(stdout).ReadString('\n')
	succeed(t, err)
	r.server = strings.TrimSpace(address)
}

// readdress puts the running server's address in place of the manual's.
func (r *reader) readdress(text string) string {
	return strings.ReplaceAll(text, manualsAddress, r.server)
}

func TestAReaderNoticesOtherOutput(t *testing.T) {
	t.Parallel()
	const output = "12 rows read\nmodel  0.81\ntfidf  0.64\n"
	for _, c := range []struct {
		shown      string
		anyNumbers bool
		want       bool
	}{
		{shown: "12 rows…\ntfidf 0.64", want: true},
		{shown: "13 rows read"},
		{shown: "tfidf 0.64\nmodel 0.81"},
		{shown: "model -0.1", anyNumbers: true, want: true},
		{shown: "network 0.81", anyNumbers: true},
	} {
		if got := shows(output, c.shown, c.anyNumbers); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
