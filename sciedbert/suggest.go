package sciedbert

import (
	"context"
	"log/slog"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/panics"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// Suggest chooses count answers of each item for a person to score first, when there is no model yet. They cover the
// kinds of answer that a base can tell apart. The logger, which may be nil, gets the progress of a download.
// Once there is a model, use [Scorer.Suggest].
func Suggest(
	ctx context.Context, base string, unscored []Answer, count int, logger *slog.Logger,
) (suggestions []score.Suggestion, err error) {
	b, err := readBase(ctx, base, Model{}, logger)
	if err != nil {
		return nil, err
	}
	unscored = plain(unscored, "")
	if err := b.checkLanguage(unscored); err != nil {
		return nil, err
	}
	device := devices.CPU.NewDevice(ml.Options{Precision: ml.Int8})
	defer device.Close()
	err = panics.Catch(func() error {
		reader, err := b.Reader(device)
		if err != nil {
			return err
		}
		asked := lists.Map(unscored, func(a Answer) answers.Answer { return a })
		chosen, err := reader.Suggest(ctx, asked, count, nil)
		suggestions = lists.Map(chosen, func(s answers.Suggestion) score.Suggestion { return score.Suggestion(s) })
		return err
	})
	return suggestions, err
}
