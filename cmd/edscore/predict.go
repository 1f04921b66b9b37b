package main

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/table"
)

func predictCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "predict --model DIR --log PATH", Short: "Predict test scores from a log, as CSV", Args: cobra.NoArgs}
	model := cmd.Flags().String("model", "", "the model's `folder`")
	log := cmd.Flags().StringArray("log", nil, "the log: a `path` to a file, a folder or a glob")
	exercises := cmd.Flags().StringArray("exercises", nil, "a `file` with the answer key")
	at := cmd.Flags().StringArray("at", nil, "a `file` of students and times of tests, to predict a score for each row")
	sets, device := setFlag(cmd), deviceFlag(cmd)
	precision := cmd.Flags().String("precision", "fp32", "fp32, or int8 to make a large model faster")
	require(cmd, "model", "log")
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
		predictor, err := dpa.Open(*model, dpa.WithDevice(*device), dpa.WithPrecision(*precision),
			dpa.WithLogger(newConsole(cmd.ErrOrStderr()).logger()))
		if err != nil {
			return err
		}
		defer predictor.Close()
		data, err := input.LoadMapping(*model, *sets)
		if err != nil {
			return err
		}
		data.Log, data.Exercises, data.Scores = append(data.Log, *log...), append(data.Exercises, *exercises...), append(data.Scores, *at...)
		if data.Format == "ednet" && len(data.Exercises) == 0 {
			return errors.New("an EdNet log needs its answer key: add --exercises questions.csv")
		}
		packed, tests, err := readTests(cmd, data)
		if err != nil {
			return err
		}
		out := table.NewWriter(cmd.OutOrStdout())
		err = out.Write("student", "taken_at", "prediction", "low", "high", "interactions", "note")
		for len(tests) > 0 && err == nil {
			var histories []dpa.History
			for size := 0; len(tests) > 0 && size < predictRows; tests = tests[1:] {
				h := packed.History(tests[0].Student)
				h.TakenAt = tests[0].TakenAt
				histories, size = append(histories, h), size+len(h.Interactions)+1
			}
			err = writeEstimates(cmd.Context(), out, predictor, histories)
		}
		return err
	})
	return cmd
}

// predictRows is about how many interactions are unpacked at once.
const predictRows = 100_000

func writeEstimates(ctx context.Context, out *table.Writer, predictor *dpa.Predictor, histories []dpa.History) error {
	estimates, err := predictor.Predict(ctx, histories)
	round := func(x float64) float64 { return math.Round(x*1e4) / 1e4 }
	for i := 0; i < len(estimates) && err == nil; i++ {
		e, h := estimates[i], histories[i]
		if h.Interactions == nil {
			e.Note = strings.Replace(e.Note, "no history", "not in the log", 1)
		}
		err = out.Write(h.Student, h.TakenAt, round(e.Value), round(e.Low), round(e.High), e.Interactions, e.Note)
	}
	return cmp.Or(err, out.Flush())
}

// readTests returns the log, and the tests to predict: those that are given, or one for each student.
func readTests(cmd *cobra.Command, data input.Data) (log *dpa.Log, tests []dpa.Score, err error) {
	log, summary, err := input.ReadLog(cmd.Context(), data, newConsole(cmd.ErrOrStderr()).logger(), dpa.OpenLog)
	if err != nil {
		return nil, nil, err
	}
	warnAbout(cmd, summary)
	if len(data.Scores) > 0 {
		tests, testSummary, err := input.ReadTests(data)
		data.CompareZones(summary, &testSummary)
		warnAbout(cmd, testSummary)
		return log, tests, err
	}
	students := log.Students()
	if data.Format == "ednet" { // however the files were packed
		slices.Sort(students)
	}
	for _, student := range students {
		tests = append(tests, dpa.Score{Student: student})
	}
	return log, tests, nil
}

// warnAbout shows a table's warnings and the rows that it dropped.
func warnAbout(cmd *cobra.Command, s input.Summary) {
	for _, warning := range s.Concerns() {
		cmd.PrintErrln("warning:", warning)
	}
}
