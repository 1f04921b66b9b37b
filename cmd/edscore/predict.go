package main

import (
	"errors"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/input"
	"github.com/edscore-go/edscore/internal/table"
)

func predictCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "predict --model DIR --log PATH", Short: "Predict test scores from a log, as CSV", Args: cobra.NoArgs}
	model := cmd.Flags().String("model", "", "the model's `folder`")
	log := cmd.Flags().StringArray("log", nil, "the log: a `path` to a file, a folder or a glob")
	exercises := cmd.Flags().StringArray("exercises", nil, "a `file` with the answer key")
	at := cmd.Flags().StringArray("at", nil, "a `file` of students and times of tests, to predict a score for each row")
	sets, device := setFlag(cmd), deviceFlag(cmd)
	require(cmd, "model", "log")
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
		predictor, err := dpa.Open(*model, dpa.WithDevice(*device))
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
		histories, err := readHistories(cmd, data)
		if err != nil {
			return err
		}
		estimates, err := predictor.Predict(cmd.Context(), histories)
		if err != nil {
			return err
		}
		out, round := table.NewWriter(cmd.OutOrStdout()), func(x float64) float64 { return math.Round(x*1e4) / 1e4 }
		err = out.Write("student", "taken_at", "prediction", "low", "high", "interactions", "note")
		for i := 0; i < len(estimates) && err == nil; i++ {
			e, h := estimates[i], histories[i]
			if h.Interactions == nil {
				e.Note = strings.Replace(e.Note, "no history", "not in the log", 1)
			}
			err = out.Write(h.Student, h.TakenAt, round(e.Value), round(e.Low), round(e.High), e.Interactions, e.Note)
		}
		return errors.Join(err, out.Flush())
	})
	return cmd
}

// readHistories returns a history for each student of the log, or if there are tests for each of those.
func readHistories(cmd *cobra.Command, data input.Data) ([]dpa.History, error) {
	histories, summary, err := input.ReadLog(data)
	if err != nil {
		return nil, err
	}
	warnAbout(cmd, summary)
	if len(data.Scores) == 0 {
		return histories, nil
	}
	tests, summary, err := input.ReadTests(data)
	if err != nil {
		return nil, err
	}
	warnAbout(cmd, summary)
	byStudent := map[string][]dpa.Interaction{}
	for _, h := range histories {
		byStudent[h.Student] = h.Interactions
	}
	histories = make([]dpa.History, len(tests))
	for i, test := range tests {
		histories[i] = dpa.History{Student: test.Student, TakenAt: test.TakenAt, Interactions: byStudent[test.Student]}
	}
	return histories, nil
}

// warnAbout shows a table's warnings and the rows that it dropped.
func warnAbout(cmd *cobra.Command, s input.Summary) {
	for _, warning := range s.Concerns() {
		cmd.PrintErrln("warning:", warning)
	}
}
