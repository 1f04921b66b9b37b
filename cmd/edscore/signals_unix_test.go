//go:build unix

package main

import (
	"bytes"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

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
