package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/demo"
	"github.com/edscore-go/edscore/sciedbert"
)

// demoAnswers scores the embedded answers. It is skipped, and says so, if its checkpoint can't be fetched.
func demoAnswers(cmd *cobra.Command, out, device string) error {
	data := filepath.Join(out, "data", "answers")
	run := filepath.Join(out, "answers")
	if err := demoData(data, func(dir string) error { return os.CopyFS(dir, demo.Files) }); err != nil {
		return err
	}
	stdout := cmd.OutOrStdout()
	fmt.Fprintln(stdout, "\nScoring short answers to three science questions. "+
		"The answers are model-written and model-labelled, so the figures say nothing about real students.")

	err := runDemo(cmd, filepath.Join(data, "experiment.yaml"), run, device)
	if errors.Is(err, sciedbert.ErrUnavailable) {
		cmd.PrintErrf("warning: %v\n", err)
		fmt.Fprintln(stdout, "Skipped: the checkpoint all-MiniLM-L6-v2 (90 MB) could not be fetched. "+
			"Run the demo again with a network.")
		return nil
	}
	if err != nil {
		return err
	}
	model := filepath.Join(run, "model")
	fmt.Fprintf(stdout, "Try: edscore score --model %s %s\n", model, filepath.Join(data, "unscored.csv"))
	return nil
}
