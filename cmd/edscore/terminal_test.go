package main

import (
	"bytes"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/edscore-go/edscore/internal/data/progress"
	"github.com/edscore-go/edscore/training"
)

func TestHelpFitsATerminal(t *testing.T) {
	for _, args := range [][]string{{"--help"}, {"objectives"}} {
		stdout, _ := call(t, 0, args...)
		fitsATerminal(t, stdout)
	}
	for _, cmd := range commands() {
		stdout, _ := call(t, 0, cmd.Name(), "--help")
		fitsATerminal(t, stdout)
	}
}

func TestControlCharactersInNamesAreEscaped(t *testing.T) {
	dir := t.TempDir()
	log := strings.Replace(readFile(t, cases+"log-datashop.txt"), "Row", "\x1b[2JRow", 1)
	writeFile(t, log, dir, "\x1b]0;log.txt")
	writeFile(t, readFile(t, cases+"scores.csv"), dir, "scores.csv")
	file := writeFile(t, "kind: dpa\ndata: {log: '*.txt', scores: scores.csv}\n", dir, "e.yaml")
	_, refusal := call(t, 1, "inspect", file)
	inspection, _ := call(t, 0, "inspect", file, "--set", "data.format=datashop")
	for _, text := range []string{refusal, inspection} {
		contains(t, text, `\x1b[2JRow`, `\x1b]0;log.txt`)
		if strings.Contains(text, "\x1b") {
			t.Errorf("an escape was printed: %q", text)
		}
	}
}

func TestALongPhaseIsShownAndTakenAway(t *testing.T) {
	var shown bytes.Buffer
	s := &screen{raw: &shown, terminal: true}
	board := &progress.Board{}
	phase := progress.Begin(progress.With(t.Context(), board), "reading the log", "rows")
	phase.Add(7)
	time.Sleep(time.Second)
	s.show(board)
	status := s.status
	contains(t, status, "reading the log: 7 rows in ")
	phase.End()
	fmt.Fprintln(s, strings.Repeat("word ", 16)+"end")
	s.show(board)
	want := "\r\r" + status + "\r" + strings.Repeat(" ", len(status)) + "\r" +
		strings.Repeat("word ", 15) + "word\n  end\n"
	if shown.String() != want {
		t.Errorf("got %q, want %q", &shown, want)
	}
}

func TestOneBarFollowsStagesThatRunAtOnce(t *testing.T) {
	var shown bytes.Buffer
	c := newConsole(&screen{raw: &shown, terminal: true})
	report := func(arm string, step int, done bool) {
		c.progress(t.Context(), arm, training.Progress{Stage: "finetune", ID: arm, Step: step, Steps: 9, Done: done})
	}
	report("a", 1, false)
	report("b", 1, false)
	report("a", 2, false)
	time.Sleep(150 * time.Millisecond) // the bar is drawn at most ten times a second
	report("a", 3, false)
	contains(t, shown.String(), "a finetune +1", "(3/9)")
	if strings.Contains(shown.String(), "b finetune") {
		t.Errorf("the second stage was drawn over the first: %q", &shown)
	}

	report("a", 9, true)
	if !c.training() {
		t.Error("Ctrl-C would not wait for the second stage's checkpoint")
	}
	report("b", 5, false)
	report("b", 9, true)
	contains(t, shown.String(), "a finetune: done after 9 steps", "(5/9)", "b finetune: done after 9 steps")
	if c.training() {
		t.Error("a stage is still in progress")
	}
}

// The command is stuck in a read that no context can end.
func TestCtrlCEndsACommandThatIsNotListening(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "ratings.csv")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	cmd := process("evaluate", pipe, "--system", "a", "--human", "b")
	cmd.Stderr = &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	writer, err := os.OpenFile(pipe, os.O_WRONLY, 0) // which returns once the command has opened it
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("it ended with %v", err)
	}
	contains(t, stderr.String(), "edscore: interrupted")
}

func TestAHangupSaves(t *testing.T) {
	// Under nohup the command would inherit that hangups are ignored, unless this process handles them.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)
	dir, file := logsExperiment(t, "")
	args := []string{"run", file, "--set", "pretrain.0.steps=300"}
	out := filepath.Join(dir, "out")
	stderr, status := interrupt(t, args, out, 5, 0, syscall.SIGHUP)
	contains(t, stderr, "the same command resumes")
	if status != 1 {
		t.Errorf("status %d", status)
	}
	_, stderr = call(t, 0, append(args, "--out", out)...)
	contains(t, stderr, "resuming pretrain-1-dpa at step ")
}
