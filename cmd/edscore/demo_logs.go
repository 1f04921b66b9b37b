package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/simulate"
)

// demoLogs predicts the test scores of simulated students.
func demoLogs(cmd *cobra.Command, out, device string) error {
	const students, scored, exercises = 600, 300, 300
	data := filepath.Join(out, "data", "logs")
	run := filepath.Join(out, "logs")
	var interactions int
	err := demoData(data, func(dir string) (err error) {
		interactions, err = simulate.New(1, exercises).Write(cmd.Context(), dir, students, scored)
		return err
	})
	if err != nil {
		return err
	}
	stdout := cmd.OutOrStdout()
	fmt.Fprintf(stdout, "Predicting test scores for simulated students: "+
		"%d interactions of %d students, %d of whom have a score from 10 to 990.\n", interactions, students, scored)

	err = runDemo(cmd, filepath.Join(data, simulate.ExperimentFile), run, device,
		"pretrain.0.steps=800", "model.window=256", "finetune.steps=120")
	if err != nil {
		return err
	}
	model := filepath.Join(run, "model")
	fmt.Fprintf(stdout, "Try: edscore predict --model %s --log %s\n", model, filepath.Join(data, "log.csv"))
	return nil
}
