package main

import (
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/serving"
	"github.com/edscore-go/edscore/internal/tabular"
)

// runtimeFlags say how a saved model is run.
type runtimeFlags struct {
	cmd               *cobra.Command
	device, precision *string
	reviewBelow       float64
}

func modelFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("model", "", "the model's `folder`")
}

func addRuntimeFlags(cmd *cobra.Command) *runtimeFlags {
	return &runtimeFlags{
		cmd:       cmd,
		device:    deviceFlag(cmd),
		precision: cmd.Flags().String("precision", "fp32", "fp32, or for speed int8 on a CPU and bf16 on a GPU"),
	}
}

func (f *runtimeFlags) addReviewBelow() {
	const usage = "review answers below this `confidence`, in place of the model's thresholds"
	f.cmd.Flags().Float64Var(&f.reviewBelow, "review-below", 0, usage)
}

func (f *runtimeFlags) settings(logger *slog.Logger) serving.Settings {
	settings := serving.Settings{Device: *f.device, Precision: *f.precision, Logger: logger}
	if f.cmd.Flags().Changed("review-below") {
		settings.ReviewBelow = &f.reviewBelow
	}
	return settings
}

// openModel opens the model in a folder, with score.Open or predict.Open.
func openModel[Model any, Option ~func(*serving.Settings)](
	dir string, f *runtimeFlags, open func(string, ...Option) (*Model, error),
) (*Model, error) {
	return open(dir, f.settings(newConsole(f.cmd.ErrOrStderr()).logger()).Replace)
}

// outputFlags choose the columns and the format of a model's results.
type outputFlags struct {
	details bool
	keep    []string
	format  string
}

// addOutputFlags also sets the command's check of its usage.
func addOutputFlags(cmd *cobra.Command, detailsUsage string) *outputFlags {
	f := &outputFlags{}
	cmd.Flags().BoolVar(&f.details, "details", false, detailsUsage)
	cmd.Flags().StringArrayVar(&f.keep, "keep", nil, "`columns` of the input to copy into the output")
	cmd.Flags().StringVar(&f.format, "format", "csv", "csv, or jsonl for a JSON object on each line")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if f.format != "csv" && f.format != "jsonl" {
			return fmt.Errorf("--format is %q, not csv or jsonl", f.format)
		}
		return nil
	}
	return f
}

func (f *outputFlags) options() tabular.Options {
	options := tabular.Options{JSONLines: f.format == "jsonl", Details: f.details}
	for _, list := range f.keep {
		options.Keep = append(options.Keep, splitColumns(list)...)
	}
	return options
}
