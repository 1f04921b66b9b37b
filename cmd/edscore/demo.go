package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/experiment"
	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/simulate"
)

// demoMark is in each folder of data that the demo made, and so may replace.
const demoMark = ".demo"

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "demo", Short: "Run both pipelines on data that the command makes or embeds", Args: cobra.NoArgs}
	out, device := cmd.Flags().String("out", "edscore-demo", "the `folder` for the data and the runs"), deviceFlag(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
		if devices.Libtorch() == "" { // before any data is written
			return devices.ErrNoTraining
		}
		if err := demoLogs(cmd, *out, *device); err != nil {
			return err
		}
		return demoAnswers(cmd, *out, *device)
	})
	return cmd
}

// demoData has fill write a folder of the demo's data.
func demoData(dir string, fill func(dir string) error) error {
	return folder.Replace(dir, demoMark, func(dir string) error {
		if _, err := folder.WriteFile(filepath.Join(dir, demoMark), folder.Bytes(nil)); err != nil {
			return err
		}
		return fill(dir)
	})
}

func demoLogs(cmd *cobra.Command, out, device string) error {
	const students, scored, exercises = 600, 300, 300
	data := filepath.Join(out, "data", "logs")
	var interactions int
	if err := demoData(data, func(dir string) (err error) {
		interactions, err = simulate.New(1, exercises).Write(cmd.Context(), dir, students, scored)
		return err
	}); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Predicting test scores for simulated students: %d interactions of %d students, %d of whom have a score from 10 to 990.\n",
		interactions, students, scored)
	sets := []string{"pretrain.0.steps=800", "model.window=256", "finetune.steps=120"}
	e, err := experiment.Load(filepath.Join(data, simulate.ExperimentFile), experiment.Options{Set: sets})
	if err != nil {
		return err
	}
	if err := runExperiment(cmd, e, filepath.Join(out, "logs"), experiment.RunOptions{Device: device}); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Try: edscore predict --model %s --log %s\n", filepath.Join(out, "logs", "model"), filepath.Join(data, "log.csv"))
	return nil
}
