package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/experiment"
	"github.com/edscore-go/edscore/internal/demo"
	"github.com/edscore-go/edscore/sciedbert"
)

// demoAnswers is skipped, and says so, if its checkpoint can't be fetched.
func demoAnswers(cmd *cobra.Command, out, device string) error {
	data := filepath.Join(out, "data", "answers")
	if err := demoData(data, func(dir string) error { return os.CopyFS(dir, demo.Files) }); err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), "\nScoring short answers to three science questions. The answers are model-written and model-labelled, "+
		"so the figures say nothing about real students.")
	e, err := experiment.Load(filepath.Join(data, "experiment.yaml"), experiment.Options{})
	if err != nil {
		return err
	}
	err = runExperiment(cmd, e, filepath.Join(out, "answers"), experiment.RunOptions{Device: device})
	if errors.Is(err, sciedbert.ErrUnavailable) {
		cmd.PrintErrf("warning: %v\n", err)
		fmt.Fprintln(cmd.OutOrStdout(), "Skipped: the checkpoint all-MiniLM-L6-v2 (90 MB) could not be fetched. Run the demo again with a network.")
		return nil
	} else if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Try: edscore score --model %s %s\n", filepath.Join(out, "answers", "model"), filepath.Join(data, "unscored.csv"))
	return nil
}
