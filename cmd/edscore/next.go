package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/logs"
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
	choose     int
}

func nextCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "next --model DIR --log PATH",
		Short: "Give students' chances on exercises, their mastery, or what to ask them, as CSV",
		Long: "Give the chance of each answer in a log, from that student's earlier rows alone, as CSV. " +
			"With --candidates, --mastery or --choose, look ahead from each student's whole history instead.",
		Args: cobra.NoArgs,
	}
	o := &nextOptions{
		model:   modelFlag(cmd),
		log:     logFlag(cmd),
		sets:    setFlag(cmd),
		runtime: addRuntimeFlags(cmd),
	}
	flags := cmd.Flags()
	flags.StringArrayVar(
		&o.files.exercises,
		"exercises",
		nil,
		"a `file` with the log's answer key, or with new exercises",
	)
	flags.StringArrayVar(&o.files.at, "at", nil, "a `file` of students and moments of asking")
	flags.StringArrayVar(&o.candidates, "candidates", nil, "a `file` of exercises, with or without students and times")
	flags.BoolVar(
		&o.mastery,
		"mastery",
		false,
		"give each student's mastery of each part, or with --choose aim at that",
	)
	flags.IntVar(&o.choose, "choose", 0, "give the `N` exercises that would tell most about each student")
	require(cmd, "model", "log")
	cmd.RunE = action(o.run)
	return cmd
}

// view returns what the flags ask for, if the model can give it.
func (o *nextOptions) view(cmd *cobra.Command, m *logs.Model) (nextView, error) {
	chooses := cmd.Flags().Changed("choose")
	switch {
	case chooses && o.choose < 1:
		return nil, errors.New("--choose takes the number of exercises, which is 1 or more")
	case !chooses && o.mastery && len(o.candidates) > 0:
		return nil, errors.New("give --candidates or --mastery, not both")
	case !chooses && !o.mastery && m.Next == nil:
		return nil, logs.ErrNoNextAnswer
	case m.Curriculum == nil:
		return nil, logs.ErrNoCurriculum
	case o.mastery && len(m.Curriculum.Samples) == 0:
		return nil, logs.ErrNoSkills
	case chooses && o.mastery:
		return choiceView{goal: predict.GoalMastery, count: o.choose}, nil
	case chooses:
		return choiceView{count: o.choose, hasScore: m.Curriculum.Link != nil}, nil
	case o.mastery:
		return masteryView{}, nil
	case len(o.candidates) > 0:
		return chanceView{}, nil
	}
	return replayView{}, nil
}

func (o *nextOptions) run(cmd *cobra.Command, _ []string) error {
	predictor, err := openModel(*o.model, o.runtime, predict.Open)
	if err != nil {
		return err
	}
	defer predictor.Close()
	model := logs.ServiceOf(predictor).Model()
	view, err := o.view(cmd, model)
	if err != nil {
		return err
	}
	data, err := input.ParseMapping(model.InputFor(model.Curriculum.Provenance), *o.sets)
	if err != nil {
		return err
	}
	data.Scores = nil
	data.StudentFeatures = nil
	data = o.files.addTo(data, *o.log)
	log, moments, err := readTests(cmd, data)
	if err != nil {
		return err
	}
	exercises, err := input.ReadExercises(cmd.Context(), data)
	if err != nil {
		return err
	}
	if predictor, err = predictor.WithExercises(cmd.Context(), exercises); err != nil {
		return err
	}
	candidates, moments, err := o.readCandidates(cmd, data, moments)
	if err != nil {
		return err
	}

	out := table.NewWriter(cmd.OutOrStdout())
	if err := out.Write(view.header()...); err != nil {
		return err
	}
	for _, moment := range moments {
		own := slices.Concat(candidates[""], candidates[moment.Student])
		rows, err := view.rows(cmd.Context(), newPupil(predictor, log.History(moment.Student), moment.TakenAt, own))
		if err != nil {
			return fmt.Errorf("student %q: %w", moment.Student, err)
		}
		for _, row := range rows {
			if err := out.Write(append([]any{moment.Student}, row...)...); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

// readCandidates returns each student's, and under the empty name those for all. If they name students, it returns only
// those students' moments, whether or not the log has them.
func (o *nextOptions) readCandidates(
	cmd *cobra.Command, data input.Data, moments []dpa.Score,
) (byStudent map[string][]dpa.Interaction, asked []dpa.Score, err error) {
	if len(o.candidates) == 0 {
		return nil, moments, nil
	}
	candidates, summary, err := input.ReadCandidates(cmd.Context(), data, o.candidates)
	if err != nil {
		return nil, nil, err
	}
	warnAbout(cmd, summary)
	momentsOf := lists.GroupBy(moments, func(moment dpa.Score) string { return moment.Student })
	byStudent = map[string][]dpa.Interaction{}
	for _, c := range candidates {
		if c.Student != "" && byStudent[c.Student] == nil {
			own := momentsOf[c.Student]
			if own == nil {
				own = []dpa.Score{{Student: c.Student}}
			}
			asked = append(asked, own...)
		}
		byStudent[c.Student] = append(byStudent[c.Student], c.Interaction)
	}
	if asked == nil {
		asked = moments
	}
	return byStudent, asked, nil
}
