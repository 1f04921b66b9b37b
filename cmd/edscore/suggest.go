package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/tabular"
	"github.com/edscore-go/edscore/sciedbert"
	"github.com/edscore-go/edscore/sciedbert/score"
)

func suggestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "suggest --model DIR|--base NAME --count N FILE", Short: "Choose the answers that a person should score next, as CSV",
		Args: cobra.MinimumNArgs(1),
		Long: "Choose the answers of each item that a person should score next, as CSV. With --base they cover the kinds of answer. " +
			"With --model they are typical of those that it is unsure of. Rows that have a score are passed over.",
	}
	model := cmd.Flags().String("model", "", "the model's `folder`")
	base := cmd.Flags().String("base", "", "if there is no model yet, an encoder's Hugging Face `name` or folder")
	count := cmd.Flags().Int("count", 0, "the `number` of answers to choose for each item")
	sets := setFlag(cmd)
	require(cmd, "count")
	cmd.MarkFlagsOneRequired("model", "base")
	cmd.MarkFlagsMutuallyExclusive("model", "base")
	cmd.RunE = action(func(cmd *cobra.Command, files []string) error {
		data, err := input.LoadMapping(*model, *sets)
		if err != nil {
			return err
		}
		rows, err := readUnscored(data, files)
		if err != nil {
			return err
		}
		var suggestions []score.Suggestion
		if *model == "" {
			logger := newConsole(cmd.ErrOrStderr()).logger()
			suggestions, err = sciedbert.Suggest(cmd.Context(), *base, tabular.AnswersOf(rows), *count, logger)
		} else {
			suggestions, err = suggestByModel(cmd.Context(), *model, tabular.AnswersOf(rows), *count)
		}
		if err != nil {
			return err
		}
		out := table.NewWriter(cmd.OutOrStdout())
		err = out.Write("id", "item", "reason")
		for _, s := range suggestions {
			err = cmp.Or(err, out.Write(rows[s.Index].ID, rows[s.Index].Item, s.Reason))
		}
		return cmp.Or(err, out.Flush())
	})
	return cmd
}

func readUnscored(data input.Data, files []string) (rows []input.Answer, err error) {
	scored := 0
	for row, err := range input.StreamAnswers(data, files, input.Kept{}, "item") {
		if err != nil {
			return nil, err
		}
		if row.Score == "" {
			rows = append(rows, row)
		} else {
			scored++
		}
	}
	if len(rows) == 0 && scored > 0 {
		return nil, fmt.Errorf("all %d answers have a score; to choose among them anyway, add --set 'data.columns.score=\"\"'", scored)
	}
	return rows, nil
}

func suggestByModel(ctx context.Context, dir string, answers []score.Answer, count int) ([]score.Suggestion, error) {
	scorer, err := score.Open(dir)
	if err != nil {
		return nil, err
	}
	defer scorer.Close()
	return scorer.Suggest(ctx, answers, count)
}
