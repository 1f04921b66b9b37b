package main

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/tabular"
)

// nextOptions are the flags of next.
type nextOptions struct {
	model      *string
	log        *[]string
	files      logFlags
	sets       *[]string
	runtime    *runtimeFlags
	candidates []string
	mastery    bool
}

func nextCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "next --model DIR --log PATH",
		Short: "Give the chance that students get exercises right, as CSV",
		Long: "Give the chance of each answer in a log, from that student's earlier rows alone, as CSV. " +
			"With --candidates or --mastery, look ahead from each student's whole history instead.",
		Args: cobra.NoArgs,
	}
	o := &nextOptions{
		model:   modelFlag(cmd),
		log:     logFlag(cmd),
		sets:    setFlag(cmd),
		runtime: addRuntimeFlags(cmd),
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&o.files.exercises, "exercises", nil, "a `file` with the log's answer key")
	flags.StringArrayVar(&o.candidates, "candidates", nil, "a `file` of exercises, with or without their students")
	flags.BoolVar(&o.mastery, "mastery", false, "give each student's mastery of each part")
	cmd.MarkFlagsMutuallyExclusive("candidates", "mastery")
	require(cmd, "model", "log")
	cmd.RunE = action(o.run)
	return cmd
}

func (o *nextOptions) run(cmd *cobra.Command, _ []string) error {
	predictor, err := openModel(*o.model, o.runtime, predict.Open)
	if err != nil {
		return err
	}
	defer predictor.Close()
	if !predictor.Info().NextAnswer {
		return logs.ErrNoNextAnswer
	}
	if o.mastery && len(logs.ServiceOf(predictor).Model().Next.Samples) == 0 {
		return errors.New("--mastery is by part, and the log that the model learned from had no parts")
	}
	model := logs.ServiceOf(predictor).Model()
	data, err := input.ParseMapping(model.InputFor(model.Next.Provenance), *o.sets)
	if err != nil {
		return err
	}
	data = o.files.addTo(data, *o.log)
	data.Scores = nil
	log, tests, err := readTests(cmd, data)
	if err != nil {
		return err
	}
	w := &nextWriter{predictor: predictor, log: log, out: table.NewWriter(cmd.OutOrStdout()), mastery: o.mastery}
	for _, test := range tests {
		w.students = append(w.students, test.Student)
	}
	if len(o.candidates) > 0 {
		asked, summary, err := input.ReadCandidates(data, o.candidates)
		if err != nil {
			return err
		}
		warnAbout(cmd, summary)
		w.ask(asked)
	}
	return w.writeAll(cmd.Context())
}

// nextWriter follows each student through their history, and writes what was asked for.
type nextWriter struct {
	predictor *predict.Predictor
	log       *dpa.Log
	out       *table.Writer
	students  []string
	// candidates has each student's, and under the empty name those for all. It is nil unless there are some.
	candidates map[string][]dpa.Interaction
	mastery    bool
}

// ask sets the candidates. If they name students, only those are written, whether or not the log has them.
func (w *nextWriter) ask(candidates []input.Candidate) {
	w.candidates = map[string][]dpa.Interaction{}
	var named []string
	for _, c := range candidates {
		if c.Student != "" && w.candidates[c.Student] == nil {
			named = append(named, c.Student)
		}
		w.candidates[c.Student] = append(w.candidates[c.Student], dpa.Interaction{Exercise: c.Exercise, Part: c.Part})
	}
	if len(named) > 0 {
		w.students = named
	}
}

func (w *nextWriter) writeAll(ctx context.Context) error {
	header := []any{"student", "exercise", "correct", "probability"}
	if w.mastery {
		header = []any{"student", "part", "mastery"}
	}
	if err := w.out.Write(header...); err != nil {
		return err
	}
	for _, student := range w.students {
		rows, err := w.rowsOf(ctx, student)
		if err != nil {
			return err
		}
		for _, row := range rows {
			if err := w.out.Write(row...); err != nil {
				return err
			}
		}
	}
	return w.out.Flush()
}

func (w *nextWriter) rowsOf(ctx context.Context, student string) (rows [][]any, err error) {
	session, err := w.predictor.NewSession(ctx)
	if err != nil {
		return nil, err
	}
	asked := w.log.History(student).Interactions
	chances, err := session.Add(ctx, asked...)
	if err != nil {
		return nil, err
	}
	if w.mastery {
		mastery, err := session.Mastery(ctx)
		for _, part := range slices.Sorted(maps.Keys(mastery)) {
			rows = append(rows, []any{student, part, tabular.RoundProbability(mastery[part])})
		}
		return rows, err
	}
	if w.candidates != nil {
		asked = slices.Concat(w.candidates[""], w.candidates[student])
		chances, err = session.Chances(ctx, asked...)
	}
	for i, chance := range chances {
		var correct any
		if asked[i].Correct != nil {
			correct = *asked[i].Correct
		}
		rows = append(rows, []any{student, asked[i].Exercise, correct, tabular.RoundProbability(chance)})
	}
	return rows, err
}
