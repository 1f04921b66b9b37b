// Package files reads answers and logs from a user's files, as the command does. It takes every format and layout in
// the manual, with the columns' names and other settings that a model was trained with. It is pure Go.
package files

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"

	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/panics"
	"github.com/edscore-go/edscore/internal/tabular"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// Options adjusts a read. The zero value is ready to use.
type Options struct {
	// Set changes settings as the command's --set does, as in "data.columns.text=Reply" or "data.exercises=key.csv".
	Set []string
	// Warn, if it is set, is told of dropped rows and of anything else that may be a mistake.
	Warn func(message string)
}

// Answer is an answer with the id that its file gave it, or else its row's number.
type Answer struct {
	ID string
	score.Answer
}

// Answers reads every answer in some files, folders or globs, in order. The scorer may be nil, for the default
// settings.
func Answers(ctx context.Context, scorer *score.Scorer, o Options, paths ...string) (all []Answer, err error) {
	defer panics.Recover(&err)
	var data input.Data
	var needed []string
	if scorer == nil {
		data, err = input.ParseMapping(nil, o.Set)
	} else {
		data, err = tabular.MappingFor(ctx, answers.ServiceOf(scorer).Model(), paths, o.Set)
		needed = tabular.NeededRoles(scorer.Info().Items)
	}
	if err != nil {
		return nil, err
	}
	data.Warn = o.Warn
	for row, err := range input.StreamAnswers(ctx, data, paths, input.Kept{}, needed...) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		all = append(all, Answer{ID: row.ID, Answer: tabular.AnswersOf([]input.Answer{row})[0]})
	}
	return all, nil
}

// Histories reads a log from some files, folders or globs into memory. It returns a history for each student, in the
// order in which they first occur. The predictor may be nil, for the default settings.
func Histories(
	ctx context.Context, predictor *predict.Predictor, o Options, paths ...string,
) (_ []predict.History, err error) {
	defer panics.Recover(&err)
	var stored json.RawMessage
	if predictor != nil {
		stored = logs.ServiceOf(predictor).Model().MainInput()
	}
	data, err := input.ParseMapping(stored, o.Set)
	if err != nil {
		return nil, err
	}
	data.Log = append(data.Log, paths...)
	histories, summary, err := input.ReadLog(ctx, data, slog.New(slog.DiscardHandler), gather)
	if err != nil {
		return nil, err
	}
	if o.Warn != nil {
		for _, concern := range summary.Concerns() {
			o.Warn(concern.Full)
		}
	}
	return *histories, nil
}

// gather is an [input.LogOpener] that keeps the log in memory.
func gather(_, _ string, fill func(add func(string, predict.Interaction) error) error) (*[]predict.History, error) {
	var all []predict.History
	indexes := map[string]int{}
	err := fill(func(student string, x predict.Interaction) error {
		if _, met := indexes[student]; !met {
			indexes[student] = len(all)
			all = append(all, predict.History{Student: student})
		}
		h := &all[indexes[student]]
		h.Interactions = append(h.Interactions, x)
		return nil
	})
	return &all, err
}
