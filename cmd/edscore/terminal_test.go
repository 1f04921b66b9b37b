package main

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/edscore-go/edscore/internal/data/progress"
	"github.com/edscore-go/edscore/training"
)

func TestHelpFitsATerminal(t *testing.T) {
	t.Parallel()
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
	t.Parallel()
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
	t.Parallel()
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
	t.Parallel()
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
