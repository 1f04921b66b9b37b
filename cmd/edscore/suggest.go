package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/answers"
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
	suggest := o.byModel
	if *o.model == "" {
		suggest = o.byBase
	}
	rows, suggestions, err := suggest(cmd, files)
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

func (o *suggestOptions) byBase(cmd *cobra.Command, files []string) ([]input.Answer, []score.Suggestion, error) {
	data, err := input.ParseMapping(nil, *o.sets)
	if err != nil {
		return nil, nil, err
	}
	rows, err := readUnscored(cmd.Context(), data, files)
	if err != nil {
		return nil, nil, err
	}
	logger := newConsole(cmd.ErrOrStderr()).logger()
	suggestions, err := sciedbert.Suggest(cmd.Context(), o.base, tabular.AnswersOf(rows), o.count, logger)
	return rows, suggestions, err
}

func (o *suggestOptions) byModel(cmd *cobra.Command, files []string) ([]input.Answer, []score.Suggestion, error) {
	scorer, err := score.Open(*o.model)
	if err != nil {
		return nil, nil, err
	}
	defer scorer.Close()
	data, err := tabular.MappingFor(cmd.Context(), answers.ServiceOf(scorer).Model(), files, *o.sets)
	if err != nil {
		return nil, nil, err
	}
	rows, err := readUnscored(cmd.Context(), data, files)
	if err != nil {
		return nil, nil, err
	}
	suggestions, err := scorer.Suggest(cmd.Context(), tabular.AnswersOf(rows), o.count)
	return rows, suggestions, err
}

func readUnscored(ctx context.Context, data input.Data, files []string) (rows []input.Answer, err error) {
	scored := 0
	for row, err := range input.StreamAnswers(ctx, data, files, input.Kept{}, "item") {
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
