package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/answers/pretrained"
	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/roster"
	"github.com/edscore-go/edscore/internal/serving"
	"github.com/edscore-go/edscore/internal/tabular"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// embedOptions are the flags of embed.
type embedOptions struct {
	model   *string
	files   *logFlags
	sets    *[]string
	runtime *runtimeFlags
}

func embedCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "embed --model DIR FILE",
		Short: "Write an encoder's vector for each history or answer, as CSV",
		Long: "Write the pooled state of each history in a log, or of each answer, as CSV. " +
			"DIR is a model, a run's pretrained folder, or for answers any base.",
		Args: cobra.MinimumNArgs(1),
	}
	o := &embedOptions{
		model:   modelFlag(cmd),
		files:   addLogFlags(cmd),
		sets:    setFlag(cmd),
		runtime: addRuntimeFlags(cmd),
	}
	require(cmd, "model")
	cmd.RunE = action(func(cmd *cobra.Command, files []string) error {
		settings := o.runtime.settings(newConsole(cmd.ErrOrStderr()).logger())
		if kind := serving.KindOf(
			folder.LastStage(*o.model),
		); kind == serving.KindLogs ||
			kind == serving.KindLogEncoder {
			return o.embedLog(cmd, files, settings)
		}
		return o.embedAnswers(cmd, files, settings)
	})
	return cmd
}

func (o *embedOptions) embedLog(cmd *cobra.Command, files []string, settings serving.Settings) error {
	embedder, err := logs.OpenEmbedder(*o.model, settings)
	if err != nil {
		return err
	}
	defer embedder.Close()
	data, err := input.ParseMapping(embedder.Input, *o.sets)
	if err != nil {
		return err
	}
	data = o.files.addTo(data, files)
	log, tests, err := readTests(cmd, data)
	if err != nil {
		return err
	}
	columns := []string{"student"}
	if len(data.Scores) > 0 {
		columns = append(columns, "taken_at")
	}
	w := tabular.NewVectorWriter(cmd.OutOrStdout(), embedder.Size(), columns...)
	for _, histories := range roster.Batches(log, tests) {
		vectors, err := embedder.Embed(cmd.Context(), histories)
		if err != nil {
			return err
		}
		whose := func(i int) []any {
			return []any{histories[i].Student, history.Cell(histories[i].TakenAt, data.TimeUnit())}[:len(columns)]
		}
		if err := w.Write(vectors, whose); err != nil {
			return err
		}
	}
	return w.Write(nil, nil) // a file with no rows still gets the header
}

func (o *embedOptions) embedAnswers(cmd *cobra.Command, files []string, settings serving.Settings) error {
	embedder, err := pretrained.OpenEmbedder(cmd.Context(), *o.model, settings)
	if err != nil {
		return err
	}
	defer embedder.Close()
	data, err := tabular.MappingFor(cmd.Context(), embedder.Model, files, *o.sets)
	if err != nil {
		return err
	}
	data.Warn = func(concern string) { cmd.PrintErrln("warning:", concern) }
	var needed []string
	if len(embedder.Networks) > 1 {
		needed = []string{"item"}
	}
	w := tabular.NewVectorWriter(cmd.OutOrStdout(), embedder.Size(), "id")
	all := input.StreamAnswers(cmd.Context(), data, files, input.Kept{}, needed...)
	for rows, err := range tabular.Batches(cmd.Context(), all, rowsAtOnce, slices.ContainsFunc(files, table.IsPipe)) {
		if err != nil {
			return err
		}
		texts := lists.Map(tabular.AnswersOf(rows), func(a score.Answer) answers.Answer { return a })
		vectors, err := embedder.Embed(cmd.Context(), texts)
		if err != nil {
			return err
		}
		if err := w.Write(vectors, func(i int) []any { return []any{rows[i].ID} }); err != nil {
			return err
		}
	}
	return w.Write(nil, nil)
}
