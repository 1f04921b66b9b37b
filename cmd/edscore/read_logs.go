package main

import (
	"cmp"
	"errors"
	"iter"
	"slices"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/data/input"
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

// predictRows is about how many interactions are unpacked at once.
const predictRows = 100_000

// historyBatches unpacks the history before each test. It yields each batch with the index of its first test.
func historyBatches(log *dpa.Log, tests []dpa.Score) iter.Seq2[int, []dpa.History] {
	return func(yield func(int, []dpa.History) bool) {
		var batch []dpa.History
		size := 0
		for i, test := range tests {
			h := log.History(test.Student)
			h.TakenAt = test.TakenAt
			h.Profile = test.Profile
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
	logger := newConsole(cmd.ErrOrStderr()).logger()
	log, summary, err := input.ReadLog(cmd.Context(), data, logger, dpa.OpenLog)
	if errors.Is(err, input.ErrNoAnswerKey) {
		return nil, nil, errors.New("an EdNet log needs its answer key: add --exercises questions.csv")
	}
	if err != nil {
		return nil, nil, err
	}
	warnAbout(cmd, summary)
	if len(data.Scores) > 0 {
		tests, testSummary, err := input.ReadTests(data)
		warnAbout(cmd, testSummary)
		return log, tests, cmp.Or(err, data.CheckZones(summary, testSummary, tests, log.History))
	}
	students := log.Students()
	if data.IsEdNet() { // each student is a file, and the order of an archive's files is arbitrary
		slices.Sort(students)
	}
	for _, student := range students {
		tests = append(tests, dpa.Score{Student: student})
	}
	return log, tests, nil
}
