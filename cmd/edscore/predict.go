package main

import (
	"errors"
	"iter"
	"slices"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/tabular"
)

func predictCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "predict --model DIR --log PATH",
		Short: "Predict test scores from a log, as CSV or JSON Lines",
		Args:  cobra.NoArgs,
	}
	model := cmd.Flags().String("model", "", "the model's `folder`")
	log := cmd.Flags().StringArray("log", nil, "the log: a `path` to a file, a folder or a glob")
	files := addLogFlags(cmd)
	sets := setFlag(cmd)
	runtime := addRuntimeFlags(cmd)
	output := addOutputFlags(cmd, "add the reasons, the model's version and the interval's level")
	outcome := cmd.Flags().String("outcome", "", "the `name` of the one to predict, if the model has several")
	explain := cmd.Flags().Bool("explain", false, "add what moved each prediction most; up to 30 times slower")
	require(cmd, "model", "log")
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
		predictor, err := openModel(*model, runtime, logs.Open)
		if err != nil {
			return err
		}
		defer predictor.Close()
		data, err := input.LoadMapping(*model, *sets)
		if err != nil {
			return err
		}
		data = files.addTo(data, *log)
		options, err := output.options(*model)
		if err != nil {
			return err
		}
		options.Explain = *explain
		packed, tests, err := readTests(cmd, data)
		if err != nil {
			return err
		}
		kept, err := readKept(data, tests, options.Keep)
		if err != nil {
			return err
		}
		w := tabular.NewEstimateWriter(cmd.OutOrStdout(), predictor.Info(), options)
		for first, histories := range historyBatches(packed, tests) {
			for i := range histories {
				histories[i].Outcome = *outcome
			}
			estimates, err := tabular.Predict(cmd.Context(), predictor, histories, *explain)
			if err != nil {
				return err
			}
			if err := w.Write(histories, estimates, kept[first:]); err != nil {
				return err
			}
		}
		return w.Write(nil, nil, nil) // a file with no tests still gets the header
	})
	return cmd
}

// logFlags name the files that go with a log.
type logFlags struct{ exercises, at []string }

func addLogFlags(cmd *cobra.Command) *logFlags {
	f := &logFlags{}
	cmd.Flags().StringArrayVar(&f.exercises, "exercises", nil, "a `file` with the log's answer key")
	cmd.Flags().StringArrayVar(&f.at, "at", nil, "a `file` of students and moments of asking, with any student features")
	return f
}

func (f *logFlags) addTo(data input.Data, log []string) input.Data {
	data.Log = slices.Concat(data.Log, log)
	data.Exercises = slices.Concat(data.Exercises, f.exercises)
	data.Scores = slices.Concat(data.Scores, f.at)
	return data
}

// predictRows is about how many interactions are unpacked at once.
const predictRows = 100_000

// historyBatches unpacks the history before each test. It yields each batch with the index of its first test.
func historyBatches(log *dpa.Log, tests []dpa.Score) iter.Seq2[int, []dpa.History] {
	return func(yield func(int, []dpa.History) bool) {
		var batch []dpa.History
		size := 0
		for i, test := range tests {
			h := log.History(test.Student)
			h.TakenAt, h.Profile = test.TakenAt, test.Profile
			batch = append(batch, h)
			size += len(h.Interactions) + 1
			if size < predictRows && i+1 < len(tests) {
				continue
			}
			if !yield(i+1-len(batch), batch) {
				return
			}
			batch = nil
			size = 0
		}
	}
}

// readTests returns the log, and the tests to predict: those that are given, or one for each student.
func readTests(cmd *cobra.Command, data input.Data) (log *dpa.Log, tests []dpa.Score, err error) {
	if data.Format == "ednet" && len(data.Exercises) == 0 {
		return nil, nil, errors.New("an EdNet log needs its answer key: add --exercises questions.csv")
	}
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
