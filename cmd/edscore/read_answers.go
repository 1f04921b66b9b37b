package main

import (
	"context"
	"iter"
	"slices"

	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/tabular"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// rowsAtOnce is the most answers that are read before they are scored and written.
const rowsAtOnce = 256

// answerBatches reads answers for a scorer. Files always give the same batches, and so in bf16 the same scores.
func answerBatches(
	ctx context.Context, scorer *score.Scorer, data input.Data, files []string, kept input.Kept,
) iter.Seq2[[]input.Answer, error] {
	rows := input.StreamAnswers(ctx, data, files, kept, tabular.NeededRoles(scorer.Info().Items)...)
	return tabular.Batches(ctx, rows, rowsAtOnce, slices.ContainsFunc(files, table.IsPipe))
}
