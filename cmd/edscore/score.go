package main

import (
	"context"
	"errors"
	"iter"
	"math"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/sciedbert"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// rowsAtOnce is how many answers are read before they are scored and written.
const rowsAtOnce = 256

func scoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "score --model DIR FILE", Short: "Score written answers, as CSV", Args: cobra.MinimumNArgs(1),
		Long: "Score written answers, as CSV: one row for each answer, in order. A FILE of - is standard input.",
	}
	model := cmd.Flags().String("model", "", "the model's `folder`")
	sets, device := setFlag(cmd), deviceFlag(cmd)
	precision := cmd.Flags().String("precision", "fp32", "fp32, or for speed int8 on a CPU and bf16 on a GPU")
	require(cmd, "model")
	cmd.RunE = action(func(cmd *cobra.Command, files []string) error {
		scorer, err := sciedbert.Open(*model, sciedbert.WithDevice(*device), sciedbert.WithPrecision(*precision),
			sciedbert.WithLogger(newConsole(cmd.ErrOrStderr()).logger()))
		if err != nil {
			return err
		}
		defer scorer.Close()
		data, err := input.LoadMapping(*model, *sets)
		if err != nil {
			return err
		}
		return scoreAll(cmd.Context(), scorer, input.Answers(data, files), table.NewWriter(cmd.OutOrStdout()))
	})
	return cmd
}

// scoreAll writes as it reads. If a row can't be read, those before it are still scored.
func scoreAll(ctx context.Context, scorer *sciedbert.Scorer, rows iter.Seq2[input.Answer, error], out *table.Writer) error {
	var waiting []input.Answer
	header := []any{"id", "item", "prediction", "confidence", "review", "note"}
	flush := func() error {
		if header != nil {
			if err := out.Write(header...); err != nil {
				return err
			}
		}
		err := writeScores(ctx, scorer, waiting, out)
		header, waiting = nil, waiting[:0]
		return errors.Join(err, out.Flush())
	}
	for row, err := range rows {
		if err != nil && len(waiting) == 0 {
			return err
		} else if err != nil {
			return errors.Join(err, flush())
		}
		if waiting = append(waiting, row); len(waiting) < rowsAtOnce {
			continue
		}
		if err := flush(); err != nil {
			return err
		}
	}
	return flush()
}

func writeScores(ctx context.Context, scorer *sciedbert.Scorer, rows []input.Answer, out *table.Writer) error {
	answers := make([]sciedbert.Answer, len(rows))
	for i, row := range rows {
		answers[i] = sciedbert.Answer{Item: row.Item, Text: row.Text, Question: row.Question, Reference: score.References(row.References...)}
	}
	scores, err := scorer.Score(ctx, answers)
	for i := 0; i < len(scores) && err == nil; i++ {
		s, confidence := scores[i], any(nil)
		if s.Prediction != "" {
			confidence = math.Round(s.Confidence*1e6) / 1e6
		}
		item := rows[i].Item
		if item == "" {
			item = s.Item
		}
		err = out.Write(rows[i].ID, item, s.Prediction, confidence, s.Review, s.Note)
	}
	return err
}
