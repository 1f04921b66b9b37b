package dpa

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

// paperWarmup is the most steps over which the learning rate rises.
const paperWarmup = 4000

// stage is a stage of pre-training with its plan.
type stage struct {
	training.Stage
	plan   pretrain.Plan
	corpus *corpus
}

// forecasts reports whether one of its heads is a forecast.
func (s stage) forecasts() bool {
	return slices.ContainsFunc(s.plan.Terms(), func(term pretrain.TermPlan) bool {
		return slices.ContainsFunc(term.Plan.Heads, func(h pretrain.Head) bool { return h.Forecast })
	})
}

// planStages has every objective make its plan, and refuses what the model can't honour.
func planStages(ctx context.Context, d *dataset, c Config, warn func(string, ...any)) ([]stage, error) {
	var stages []stage
	for i, s := range c.Pretrain {
		s.Name = schedule.StageName(i, s.Name)
		plan, err := schedule.Plan(ctx, s, d.schema)
		if err != nil {
			return nil, err
		}
		if plan.Tower != pretrain.Large && (c.Base != "" || c.From != "") {
			return nil, fmt.Errorf("%s trains the small tower, so it can't start from a saved encoder", s.Name)
		}
		if i > 0 && plan.Tower != stages[0].plan.Tower {
			return nil, fmt.Errorf("%s trains another size of tower than %s, so it can't start from its weights",
				s.Name, stages[0].Name)
		}
		for _, term := range plan.Terms() {
			name := schedule.TermName(s.Name, term)
			if err := checkAttention(name, term.Plan, c.Model.Encoder); err != nil {
				return nil, err
			}
			d.warnOfGiveaways(name, term.Plan, warn)
		}
		planned := stage{Stage: s, plan: plan, corpus: d.corpus}
		planned.Stage = d.withDefaults(planned, c)
		if planned.forecasts() {
			planned.corpus = d.unscoredCorpus()
		}
		stages = append(stages, planned)
	}
	return stages, nil
}

// unscoredCorpus returns the corpus without the scored students, so that their forecasts are as a new student's would
// be. If it can't spare them, it returns the corpus itself.
func (d *dataset) unscoredCorpus() *corpus {
	const leastKept = 0.75
	scored := map[string]bool{}
	for _, o := range d.outcomes {
		maps.Copy(scored, studentsOf(stats.Indexes(len(o.scores)), o.scores))
	}
	others := d.corpus.without(scored)
	if float64(others.Len()) < leastKept*float64(d.corpus.Len()) {
		return d.corpus
	}
	return others
}

// checkAttention refuses a causal plan whose model would see later positions all the same.
func checkAttention(name string, plan pretrain.Plan, encoder string) error {
	switch {
	case !plan.Causal:
		return nil
	case encoder != nn.EncoderTransformer && encoder != nn.EncoderPerformer:
		return fmt.Errorf("%s needs causal attention, which the %s encoder lacks; set model.encoder: performer",
			name, encoder)
	case plan.Generator != nil:
		return fmt.Errorf("%s asks for causal attention and a generator, which is a Performer and sees later positions",
			name)
	}
	return nil
}

// warnOfGiveaways warns of each feature that, in this log, gives away one that the plan predicts.
func (d *dataset) warnOfGiveaways(name string, plan pretrain.Plan, warn func(string, ...any)) {
	var predicted []string
	for _, head := range plan.Heads {
		if head.Hidden > 0 && head.Level == pretrain.PerPosition {
			predicted = append(predicted, head.Feature)
		}
	}
	if plan.Generator != nil {
		predicted = append(predicted, plan.Generator.Features...)
	}
	for _, g := range d.leaks {
		if !slices.Contains(predicted, g.of) || slices.Contains(predicted, g.by) {
			continue
		}
		if slices.Contains(plan.Inputs, g.by) {
			warn("%s gives away %s in this log, and %s leaves it visible", g.by, g.of, name)
		} else {
			warn("%s gives away %s in this log, so pre-training hides it too", g.by, g.of)
		}
	}
}

// meanWindow returns the mean length of the windows that pre-training draws.
func (d *dataset) meanWindow() float64 {
	windows, positions := 0, 0
	for i := range d.corpus.Len() {
		length := d.corpus.Length(i)
		n := (length + d.schema.MaxLength - 1) / d.schema.MaxLength
		windows += n
		positions += n * min(length, d.schema.MaxLength)
	}
	return float64(positions) / float64(windows)
}

// withDefaults sizes a stage for the data.
func (d *dataset) withDefaults(planned stage, c Config) training.Stage {
	s := planned.Stage
	steps := c.preset().steps
	if steps > 0 {
		// Noam's own peak: the width times the warm-up, to the power −½.
		s.LearningRate = cmp.Or(s.LearningRate, 1/math.Sqrt(float64(c.Model.Hidden*paperWarmup)))
		s.Batch = cmp.Or(s.Batch, c.preset().batch)
	} else {
		// About 2,000 interactions a step, for 30 passes or 3,000 steps, but at least four passes.
		length := d.meanWindow()
		s.LearningRate = cmp.Or(s.LearningRate, 4e-3)
		s.Batch = cmp.Or(s.Batch, min(max(4, int(2048/length)), 256))
		stepsPerPass := max(1, float64(d.corpus.interactions)/length/float64(s.Batch))
		steps = int(max(min(30*stepsPerPass, 3000), 4*stepsPerPass, 200))
		if planned.forecasts() { // A pass asks about only one moment of each history.
			steps = max(steps, int(min(9*stepsPerPass, 9000)))
		}
	}
	if s.Steps == 0 && s.Epochs == 0 {
		s.Steps = steps
	}
	return s
}
