package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/experiment"
	"github.com/edscore-go/edscore/internal/data/folder"
)

// demoMark is in each folder of data that the demo made, and so may replace.
const demoMark = ".demo"

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Run both pipelines on data that the command makes or embeds",
		Args:  cobra.NoArgs,
	}
	out := cmd.Flags().String("out", "edscore-demo", "the `folder` for the data and the runs")
	device := deviceFlag(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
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

// runDemo runs one of the demo's experiments.
func runDemo(cmd *cobra.Command, file, out, device string, sets ...string) error {
	e, err := experiment.Load(file, experiment.Options{Set: sets})
	if err != nil {
		return err
	}
	return runExperiment(cmd, e, out, experiment.RunOptions{Device: device})
}
