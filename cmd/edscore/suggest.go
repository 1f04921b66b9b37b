package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/tabular"
	"github.com/edscore-go/edscore/sciedbert"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// suggestOptions are the flags of suggest.
type suggestOptions struct {
	model *string
	sets  *[]string
	base  string
	count int
}

func suggestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "suggest --model DIR|--base NAME --count N FILE",
		Short: "Choose the answers that a person should score next, as CSV",
		Long: "Choose the answers of each item that a person should score next, as CSV. " +
			"With --base they cover the kinds of answer. " +
			"With --model they are typical of those that it is unsure of. Rows that have a score are passed over.",
		Args: cobra.MinimumNArgs(1),
	}
	o := &suggestOptions{model: modelFlag(cmd), sets: setFlag(cmd)}
	cmd.Flags().StringVar(&o.base, "base", "", "if there is no model yet, an encoder's Hugging Face `name` or folder")
	cmd.Flags().IntVar(&o.count, "count", 0, "the `number` of answers to choose for each item")
	require(cmd, "count")
	cmd.MarkFlagsOneRequired("model", "base")
	cmd.MarkFlagsMutuallyExclusive("model", "base")
	cmd.RunE = action(o.run)
	return cmd
}

func (o *suggestOptions) run(cmd *cobra.Command, files []string) error {
	data, err := input.LoadMapping(*o.model, *o.sets)
	if err != nil {
		return err
	}
	rows, err := readUnscored(data, files)
	if err != nil {
		return err
	}
	suggestions, err := o.suggest(cmd, tabular.AnswersOf(rows))
	if err != nil {
		return err
	}
	out := table.NewWriter(cmd.OutOrStdout())
	if err := out.Write("id", "item", "reason"); err != nil {
		return err
	}
	for _, s := range suggestions {
		if err := out.Write(rows[s.Index].ID, rows[s.Index].Item, s.Reason); err != nil {
			return err
		}
	}
	return out.Flush()
}

func (o *suggestOptions) suggest(cmd *cobra.Command, answers []score.Answer) ([]score.Suggestion, error) {
	if *o.model == "" {
		logger := newConsole(cmd.ErrOrStderr()).logger()
		return sciedbert.Suggest(cmd.Context(), o.base, answers, o.count, logger)
	}
	scorer, err := score.Open(*o.model)
	if err != nil {
		return nil, err
	}
	defer scorer.Close()
	return scorer.Suggest(cmd.Context(), answers, o.count)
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
		const set = `--set 'data.columns.score=""'`
		return nil, fmt.Errorf("all %d answers have a score; to choose among them anyway, add %s", scored, set)
	}
	return rows, nil
}
