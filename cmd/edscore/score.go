package main

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/progress"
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
	explain := cmd.Flags().Bool("explain", false, "add the spans of each answer that moved its score; up to 20 times slower")
	reviewBelow := cmd.Flags().Float64("review-below", 0, "review answers below this `confidence`, in place of the model's thresholds")
	require(cmd, "model")
	cmd.RunE = action(func(cmd *cobra.Command, files []string) error {
		options := []sciedbert.Option{
			sciedbert.WithDevice(*device), sciedbert.WithPrecision(*precision), sciedbert.WithLogger(newConsole(cmd.ErrOrStderr()).logger()),
		}
		if cmd.Flags().Changed("review-below") {
			options = append(options, score.WithReviewBelow(*reviewBelow))
		}
		scorer, err := sciedbert.Open(*model, options...)
		if err != nil {
			return err
		}
		defer scorer.Close()
		data, err := input.LoadMapping(*model, *sets)
		if err != nil {
			return err
		}
		data.Warn = func(concern string) { cmd.PrintErrln("warning:", concern) }
		w := newScoreWriter(scorer, *explain, cmd.OutOrStdout())
		return scoreAll(cmd.Context(), input.Answers(data, files, neededRoles(scorer.Items())...), w)
	})
	return cmd
}

// neededRoles lists those whose columns a file must have, if training had them: all that the model doesn't hold itself.
func neededRoles(items []score.Item) []string {
	roles := []string{"item"}
	if slices.ContainsFunc(items, func(it score.Item) bool { return it.Question == "" }) {
		roles = append(roles, "question")
	}
	if slices.ContainsFunc(items, func(it score.Item) bool { return it.References == nil }) {
		roles = append(roles, "reference")
	}
	return roles
}

// scoreAll writes as it reads. If a row can't be read, those before it are still scored.
func scoreAll(ctx context.Context, rows iter.Seq2[input.Answer, error], w *scoreWriter) error {
	phase := progress.Begin(ctx, "scoring", "answers")
	defer phase.End()
	var waiting []input.Answer
	for row, err := range rows {
		phase.Add(1)
		if err != nil && len(waiting) == 0 {
			return err
		} else if err != nil {
			return errors.Join(err, w.write(ctx, waiting))
		}
		if waiting = append(waiting, row); len(waiting) < rowsAtOnce {
			continue
		}
		if err := w.write(ctx, waiting); err != nil {
			return err
		}
		waiting = waiting[:0]
	}
	return w.write(ctx, waiting)
}

func answersOf(rows []input.Answer) []score.Answer {
	answers := make([]score.Answer, len(rows))
	for i, row := range rows {
		answers[i] = score.Answer{Item: row.Item, Text: row.Text, Question: row.Question, Reference: score.References(row.References...)}
	}
	return answers
}
