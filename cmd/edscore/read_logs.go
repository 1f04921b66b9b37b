package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/roster"
)

func logFlag(cmd *cobra.Command) *[]string {
	return cmd.Flags().StringArray("log", nil, "the log: a `path` to a file, a folder or a glob")
}

// logFlags name the files that go with a log.
type logFlags struct{ exercises, at []string }

func addLogFlags(cmd *cobra.Command) *logFlags {
	f := &logFlags{}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.exercises, "exercises", nil, "a `file` with the log's answer key")
	flags.StringArrayVar(&f.at, "at", nil, "a `file` of students and moments of asking, with any student features")
	return f
}

func (f *logFlags) addTo(data input.Data, log []string) input.Data {
	data.Log = slices.Concat(data.Log, log)
	data.Exercises = slices.Concat(data.Exercises, f.exercises)
	data.Scores = slices.Concat(data.Scores, f.at)
	return data
}

// readTests returns the log, and the tests to predict: those that are given, or one for each student.
func readTests(cmd *cobra.Command, data input.Data) (*dpa.Log, []dpa.Score, error) {
	r, err := roster.Read(cmd.Context(), data, newConsole(cmd.ErrOrStderr()).logger(), dpa.OpenLog)
	if errors.Is(err, input.ErrNoAnswerKey) {
		return nil, nil, errors.New("an EdNet log needs its answer key: add --exercises questions.csv")
	}
	for _, warning := range r.Warnings {
		cmd.PrintErrln("warning:", warning.Full)
	}
	return r.Log, r.Tests, err
}
