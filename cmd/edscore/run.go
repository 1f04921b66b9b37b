package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/experiment"
	"github.com/edscore-go/edscore/internal/data/display"
	"github.com/edscore-go/edscore/training"
)

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run FILE --out DIR",
		Short: "Run an experiment, resume it, or add to it",
		Args:  cobra.ExactArgs(1),
	}
	flags := cmd.Flags()
	out := flags.String("out", "", "the `folder` for results, checkpoints and the model")
	jobs := flags.Int("jobs", 1, "how many arms and repeats to train at once; the results are the same")
	timeout := flags.Duration("rank-timeout", 10*time.Minute,
		"under a launcher such as torchrun, the longest wait for another process")
	sets := setFlag(cmd)
	device := deviceFlag(cmd)
	precision := precisionFlag(cmd)
	plugins := pluginFlag(cmd)
	require(cmd, "out")

	cmd.PreRunE = func(*cobra.Command, []string) error {
		if *jobs < 1 {
			return errors.New("--jobs must be at least 1")
		}
		return nil
	}
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		options := experiment.RunOptions{
			Device:      *device,
			Precision:   *precision,
			Jobs:        *jobs,
			Distributed: true,
			RankTimeout: *timeout,
		}
		return withExperiment(cmd, args[0], *sets, *plugins, func(e *experiment.Experiment) error {
			return runExperiment(cmd, e, *out, options)
		})
	})
	return cmd
}

func inspectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect FILE",
		Short: "Read an experiment's data and say what was understood",
		Args:  cobra.ExactArgs(1),
	}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	sets := setFlag(cmd)
	plugins := pluginFlag(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		return withExperiment(cmd, args[0], *sets, *plugins, func(e *experiment.Experiment) error {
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

// withExperiment loads a file, and keeps its plugins running while use does.
func withExperiment(
	cmd *cobra.Command, path string, sets, plugins []string, use func(*experiment.Experiment) error,
) error {
	objectives, stop, err := loadObjectives(cmd, plugins)
	if err != nil {
		return err
	}
	defer stop()
	logger := newConsole(cmd.ErrOrStderr()).logger()
	e, err := experiment.Load(path, experiment.Options{Set: sets, Registry: objectives, Logger: logger})
	if err != nil {
		return err
	}
	return use(e)
}

// runExperiment runs it, and prints the verdict and the main table.
func runExperiment(cmd *cobra.Command, e *experiment.Experiment, out string, options experiment.RunOptions) error {
	ctx, stop := untilHangup(cmd.Context())
	defer stop()
	context.AfterFunc(ctx, outliveReaders)

	// There is something to save only during a stage. Of several processes, only the first hears of stages.
	oneOfSeveral := cmp.Or(os.Getenv("WORLD_SIZE"), "1") != "1"
	finishing.Store(oneOfSeveral)
	defer finishing.Store(false)

	c := newConsole(cmd.ErrOrStderr())
	c.beginPause(ctx, "preparing to train")
	options.Logger = c.logger()
	options.Progress = func(arm string, p training.Progress) {
		c.progress(ctx, arm, p)
		finishing.Store(oneOfSeveral || c.training())
	}
	result, err := e.Run(ctx, out, options)
	c.finish()
	switch {
	case errors.Is(err, context.Canceled):
		return errors.New("interrupted; the same command resumes")
	case err != nil:
		return err
	case result.Best == "": // only rank 0 has a result
		return nil
	}
	return printResult(cmd.OutOrStdout(), result, out)
}

func printResult(w io.Writer, result *experiment.Result, out string) error {
	verdict := display.Paragraphs(display.Text(result.Verdict), display.Width)
	table := display.Table("", result.Table)
	report := filepath.Join(out, "report.html")
	model := filepath.Join(out, "model")
	_, err := fmt.Fprintf(w, "\n%s\n\n%s\nReport: %s\nModel: %s\n", verdict, table, report, model)
	return err
}
