package sciedbert

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// Suggest chooses count answers of each item for a person to score first, when there is no model yet. They cover the
// kinds of answer that a base can tell apart. The logger, which may be nil, gets the progress of a download.
// Once there is a model, use [score.Scorer.Suggest].
func Suggest(ctx context.Context, base string, unscored []Answer, count int, logger *slog.Logger) (suggestions []score.Suggestion, err error) {
	dir, err := Fetch(ctx, base, logger)
	if err != nil {
		return nil, err
	}
	b, err := readCheckpoint(dir, Model{})
	if err != nil {
		return nil, fmt.Errorf("base: %s: %w", base, err)
	}
	device, err := native.Open(ml.Options{Precision: ml.Int8})
	if err != nil {
		return nil, err
	}
	defer device.Close()
	m := &model{BERT: b.config, Pooling: poolMean, MaxLength: b.config.Positions, Outputs: []int{1}, Tokenizer: b.tokenizer}
	err = ml.Catch(func() (err error) {
		suggestions, err = m.SuggestByEncoder(ctx, b.weights.Encoder, device, unscored, count)
		return err
	})
	return suggestions, err
}
