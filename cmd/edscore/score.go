package main

import (
	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/progress"
	"github.com/edscore-go/edscore/internal/tabular"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// scoreOptions are the flags of score.
type scoreOptions struct {
	model   *string
	sets    *[]string
	runtime *runtimeFlags
	output  *outputFlags
	explain bool
}

func scoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "score --model DIR FILE",
		Short: "Score written answers, as CSV or JSON Lines",
		Long: "Score written answers: one row for each answer, in order. " +
			"A FILE of - is standard input, of which each row is answered as it arrives.",
		Args: cobra.MinimumNArgs(1),
	}
	o := &scoreOptions{
		model:   modelFlag(cmd),
		sets:    setFlag(cmd),
		runtime: addRuntimeFlags(cmd),
		output:  addOutputFlags(cmd, "add the reasons, the model's version and each level's probability"),
	}
	o.runtime.addReviewBelow()
	cmd.Flags().BoolVar(&o.explain, "explain", false, "add the spans that moved each score; up to 20 times slower")
	require(cmd, "model")
	cmd.RunE = action(o.run)
	return cmd
}

func (o *scoreOptions) run(cmd *cobra.Command, files []string) error {
	scorer, err := openModel(*o.model, o.runtime, score.Open)
	if err != nil {
		return err
	}
	defer scorer.Close()
	data, err := tabular.MappingFor(cmd.Context(), answers.ServiceOf(scorer).Model(), files, *o.sets)
	if err != nil {
		return err
	}
	data.Warn = func(concern string) { cmd.PrintErrln("warning:", concern) }
	options := o.output.options()
	options.Explain = o.explain
	w := tabular.NewScoreWriter(cmd.OutOrStdout(), scorer.Info(), options)
	phase := progress.Begin(cmd.Context(), "scoring", "answers")
	defer phase.End()
	for rows, err := range answerBatches(cmd.Context(), scorer, data, files, input.Kept{Texts: options.Keep}) {
		if err != nil {
			return err
		}
		phase.Add(len(rows))
		results, err := tabular.Score(cmd.Context(), scorer, tabular.AnswersOf(rows), o.explain)
		if err != nil {
			return err
		}
		if err := w.Write(rows, results); err != nil {
			return err
		}
	}
	return w.Write(nil, nil) // a file with no rows still gets the header
}
