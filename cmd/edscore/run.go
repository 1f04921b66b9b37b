package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/experiment"
	"github.com/edscore-go/edscore/internal/data/display"
	"github.com/edscore-go/edscore/training"
)

func runCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "run FILE --out DIR", Short: "Run an experiment, or resume it", Args: cobra.ExactArgs(1)}
	out := cmd.Flags().String("out", "", "the `folder` for results, checkpoints and the model")
	sets, device, specs := setFlag(cmd), deviceFlag(cmd), pluginFlag(cmd)
	precision := precisionFlag(cmd)
	timeout := cmd.Flags().Duration("rank-timeout", 10*time.Minute, "under a launcher such as torchrun, the longest wait for another process")
	require(cmd, "out")
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		return withExperiment(cmd, args[0], *sets, *specs, func(e *experiment.Experiment) error {
			return runExperiment(cmd, e, *out, experiment.RunOptions{Device: *device, Precision: *precision, Distributed: true, RankTimeout: *timeout})
		})
	})
	return cmd
}

func inspectCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "inspect FILE", Short: "Read an experiment's data and say what was understood", Args: cobra.ExactArgs(1)}
	sets, specs, asJSON := setFlag(cmd), pluginFlag(cmd), cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		return withExperiment(cmd, args[0], *sets, *specs, func(e *experiment.Experiment) error {
			inspection, err := e.Inspect(cmd.Context())
			if err != nil {
				return err
			}
			if *asJSON {
				return printJSON(cmd.OutOrStdout(), inspection)
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), inspection)
			return err
		})
	})
	return cmd
}

// withExperiment loads a file, and keeps its plugins running while f does.
func withExperiment(cmd *cobra.Command, path string, sets, specs []string, f func(*experiment.Experiment) error) error {
	objectives, stop, err := loadObjectives(cmd, specs)
	if err != nil {
		return err
	}
	defer stop()
	e, err := experiment.Load(path, experiment.Options{Set: sets, Registry: objectives, Logger: newConsole(cmd.ErrOrStderr()).logger()})
	if err != nil {
		return err
	}
	return f(e)
}

// runExperiment runs it, and prints the verdict and the main table.
func runExperiment(cmd *cobra.Command, e *experiment.Experiment, out string, options experiment.RunOptions) error {
	ctx, stop := untilHangup(cmd.Context())
	defer stop()
	context.AfterFunc(ctx, outliveReaders)
	// There is something to save only during a stage. Of several processes, only the first hears of stages.
	several := cmp.Or(os.Getenv("WORLD_SIZE"), "1") != "1"
	finishing.Store(several)
	defer finishing.Store(false)
	c := newConsole(cmd.ErrOrStderr())
	c.beginPause(ctx, "preparing to train")
	options.Logger = c.logger()
	options.Progress = func(arm string, p training.Progress) {
		finishing.Store(several || !p.Done)
		c.progress(ctx, arm, p)
	}
	result, err := e.Run(ctx, out, options)
	c.finish(ctx)
	if errors.Is(err, context.Canceled) {
		return errors.New("interrupted; the same command resumes")
	} else if err != nil || result.Best == "" { // only rank 0 has a result
		return err
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "\n%s\n\n%s\nReport: %s\nModel: %s\n",
		display.Paragraphs(display.Text(result.Verdict), display.Width), display.Table("", result.Table),
		filepath.Join(out, "report.html"), filepath.Join(out, "model"))
	return err
}
