package main

import (
	"context"
	"iter"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/progress"
	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/tabular"
)

// rowsAtOnce is the most answers that are read before they are scored and written.
const rowsAtOnce = 256

func scoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "score --model DIR FILE",
		Short: "Score written answers, as CSV or JSON Lines",
		Long: "Score written answers: one row for each answer, in order. " +
			"A FILE of - is standard input, of which each row is answered as it arrives.",
		Args: cobra.MinimumNArgs(1),
	}
	model := cmd.Flags().String("model", "", "the model's `folder`")
	sets := setFlag(cmd)
	runtime := addRuntimeFlags(cmd)
	runtime.addReviewBelow()
	output := addOutputFlags(cmd, "add the reasons, the model's version and each level's probability")
	explain := cmd.Flags().Bool("explain", false, "add the spans that moved each score; up to 20 times slower")
	require(cmd, "model")
	cmd.RunE = action(func(cmd *cobra.Command, files []string) error {
		scorer, err := openModel(*model, runtime, answers.Open)
		if err != nil {
			return err
		}
		defer scorer.Close()
		data, err := input.LoadMapping(*model, *sets)
		if err != nil {
			return err
		}
		data.Warn = func(concern string) { cmd.PrintErrln("warning:", concern) }
		options, err := output.options(*model)
		if err != nil {
			return err
		}
		options.Explain = *explain
		w := tabular.NewScoreWriter(cmd.OutOrStdout(), scorer.Info(), options)
		phase := progress.Begin(cmd.Context(), "scoring", "answers")
		defer phase.End()
		for rows, err := range answerBatches(cmd.Context(), scorer, data, files, input.Kept{Texts: options.Keep}) {
			if err != nil {
				return err
			}
			phase.Add(len(rows))
			results, err := tabular.Score(cmd.Context(), scorer, tabular.AnswersOf(rows), *explain)
			if err != nil {
				return err
			}
			if err := w.Write(rows, results); err != nil {
				return err
			}
		}
		return w.Write(nil, nil) // a file with no rows still gets the header
	})
	return cmd
}

// answerBatches reads answers for a scorer. Files always give the same batches, and so in bf16 the same scores.
func answerBatches(ctx context.Context, scorer *answers.Service, data input.Data, files []string, kept input.Kept,
) iter.Seq2[[]input.Answer, error] {
	rows := input.StreamAnswers(data, files, kept, tabular.NeededRoles(scorer.Info().Items)...)
	return tabular.Batches(ctx, rows, rowsAtOnce, slices.ContainsFunc(files, isPipe))
}

// isPipe reports whether a path's content may arrive bit by bit, and can be read only once.
func isPipe(path string) bool {
	info, err := os.Stat(path)
	return path == table.Stdin || err == nil && !info.Mode().IsRegular() && !info.IsDir()
}
