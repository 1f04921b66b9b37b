package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestJobsShareAPluginAndSurviveCtrlC(t *testing.T) {
	dir, file := logsExperiment(t, "compare: {pretrain.0.mix.1.weight: [0.5, 2]}\n")
	args := []string{
		"run", file, "--plugin", os.Args[0],
		"--set", "pretrain=[{mix: [dpa, {objective: remote-am}], steps: 150, batch: 8}]",
		"--set", "finetune.cutoffs=0",
	}
	alone := filepath.Join(dir, "alone")
	together := filepath.Join(dir, "together")
	call(t, 0, append(args, "--out", alone)...)

	args = append(args, "--jobs", "2")
	stderr, status := interrupt(t, args, together, 60, 0, os.Interrupt)
	contains(t, stderr, "the same command resumes")
	if status != 1 {
		t.Errorf("status %d", status)
	}
	_, stderr = call(t, 0, append(args, "--out", together)...)
	contains(t, stderr, "resuming pretrain-1-mix at step ", "arm=0.5", "arm=2")
	sameOutcome(t, together, alone)
}
