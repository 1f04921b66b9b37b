package dpa

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/internal/seed"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

// paperAdam is Table 3's optimizer.
var paperAdam = torch.Adam{Beta1: 0.9, Beta2: 0.98, Epsilon: 1e-9}

const (
	paperSteps  = 40 * 5000
	paperWarmup = 4000
)

// stage is a stage of pre-training with its plan.
type stage struct {
	training.Stage
	plan pretrain.Plan
}

// planStages has every objective make its plan, and refuses what the model can't honour.
func planStages(ctx context.Context, d *dataset, c Config, warn func(string, ...any)) ([]stage, error) {
	var stages []stage
	for i, s := range c.Pretrain {
		s.Name = train.StageName(i, s.Name)
		plan, err := train.Plan(ctx, s, d.schema)
		switch {
		case err != nil:
			return nil, err
		case plan.Causal && c.Model.Encoder != nn.EncoderTransformer:
			return nil, fmt.Errorf("%s needs causal attention, which the %s encoder lacks; set model.encoder: transformer", s.Name, c.Model.Encoder)
		case plan.Causal && plan.Generator != nil:
			return nil, fmt.Errorf("%s asks for causal attention and a generator, which is a Performer and sees later positions", s.Name)
		case i > 0 && plan.Tower != stages[0].plan.Tower:
			return nil, fmt.Errorf("%s trains another size of tower than %s, so it can't start from its weights", s.Name, stages[0].Name)
		}
		predicted := []string{}
		for _, head := range plan.Heads {
			if head.Hidden > 0 {
				predicted = append(predicted, head.Feature)
			}
		}
		if plan.Generator != nil {
			predicted = append(predicted, plan.Generator.Features...)
		}
		for _, g := range d.giveaways {
			switch {
			case !slices.Contains(predicted, g.of) || slices.Contains(predicted, g.by):
			case slices.Contains(plan.Inputs, g.by):
				warn("%s gives away %s in this log, and %s leaves it visible", g.by, g.of, s.Name)
			default:
				warn("%s gives away %s in this log, so pre-training hides it too", g.by, g.of)
			}
		}
		stages = append(stages, stage{d.withDefaults(s, c), plan})
	}
	return stages, nil
}

// meanWindow returns the mean length of the windows that pre-training draws.
func (d *dataset) meanWindow() float64 {
	windows, positions := 0, 0
	for i := range d.corpus.Len() {
		length := d.corpus.Length(i)
		n := (length + d.schema.MaxLength - 1) / d.schema.MaxLength
		windows, positions = windows+n, positions+n*min(length, d.schema.MaxLength)
	}
	return float64(positions) / float64(windows)
}

// withDefaults sizes a stage for the data.
func (d *dataset) withDefaults(s training.Stage, c Config) training.Stage {
	// Noam's own peak: the width times the warm-up, to the power −½.
	batch, steps, rate := 64, paperSteps, 1/math.Sqrt(float64(c.Model.Hidden*paperWarmup))
	if !c.paper() {
		// About 2,000 interactions a step, for 30 passes or 3,000 steps, but at least four passes.
		interactions, length := float64(d.corpus.interactions), d.meanWindow()
		batch, rate = min(max(4, int(2048/length)), 256), 4e-3
		perPass := max(1, interactions/length/float64(cmp.Or(s.Batch, batch)))
		steps = int(max(min(30*perPass, 3000), 4*perPass, 200))
	}
	s.Batch, s.LearningRate = cmp.Or(s.Batch, batch), cmp.Or(s.LearningRate, rate)
	if s.Steps == 0 && s.Epochs == 0 {
		s.Steps = steps
	}
	return s
}

// start is an encoder's weights, from which training goes on.
type start struct {
	// key identifies the weights.
	key  string
	spec nn.TowerSpec
	// inputs names the features that it has been trained to read.
	inputs []string
	// weights is nil for a random start. load replaces it for a checkpoint that waits on disk.
	weights nn.Arrays
	load    func() (nn.Arrays, error)
}

func (s start) arrays() (nn.Arrays, error) {
	if s.load == nil {
		return s.weights, nil
	}
	all, err := s.load()
	return nn.Below(all, "encoder."), err
}

func (d *dataset) allInputs() (names []string) {
	for _, f := range d.schema.Features {
		names = append(names, f.Name)
	}
	return names
}

// pretraining describes a stage to the trainer.
func (d *dataset) pretraining(s stage, c Config, from start) train.Pretraining {
	spec := c.Model.tower(s.plan.Tower, c.Model.Encoder, s.plan.Causal)
	return train.Pretraining{
		Stage: s.Stage, Schema: d.schema, Plan: s.plan, Corpus: d.corpus, TokensPerGiB: tokensPerGiB,
		Identity: train.Fingerprint(from.key, c.Preset, c.Model, c.Finetune.Select),
		Build: func(root nn.Path) train.Model {
			e := newEncoder(root.Sub("encoder").From(from.weights), spec, d.schema, s.plan.Inputs)
			model := train.Model{Framing: e.framing, Main: e.forPretraining()}
			if s.plan.Generator != nil {
				model.Generator = e.withTower(root.Sub("generator"), c.Model.tower(pretrain.Small, nn.EncoderPerformer, false)).forPretraining()
			}
			return model
		},
		Configure: func(job *train.Job) {
			job.Redraw, job.Snapshots = c.Model.Redraw, c.Finetune.Select
			job.Optimizer = train.Optimizer{Adam: paperAdam, Rate: train.Noam(s.LearningRate, paperWarmup)}
			if !c.paper() {
				job.Optimizer.Rate = train.Noam(s.LearningRate, min(max(1, job.Steps/10), paperWarmup))
				job.Optimizer.Clip, job.Optimizer.Decay, job.Optimizer.Average = 1, 0.05, 0.98
			}
		},
	}
}

// pretrain runs the stages. It returns the encoders for fine-tuning to choose among, the final one last.
func (t *trainer) pretrain(ctx context.Context) ([]start, error) {
	c, d := t.config, t.dataset
	from := start{key: train.Fingerprint(c.Seed, c.Model, d.schema), spec: c.Model.tower(pretrain.Large, c.Model.Encoder, false), inputs: d.allInputs()}
	var earlier []start
	for i, s := range t.stages {
		p := d.pretraining(s, c, from)
		p.Seed = seed.For(c.Seed, "pretrain", i)
		out, err := t.session.Pretrain(ctx, p)
		if err != nil {
			return nil, err
		}
		from = start{
			key: out.Key, spec: c.Model.tower(s.plan.Tower, c.Model.Encoder, s.plan.Causal),
			inputs: s.plan.Inputs, weights: nn.Below(out.Weights, "encoder."),
		}
		t.result.Stages, t.result.pretrained = append(t.result.Stages, out.StageResult), append(t.result.pretrained, start{spec: from.spec, inputs: from.inputs, weights: from.weights})
		earlier = nil
		for step := c.Finetune.Select; step > 0 && step < out.Steps; step += c.Finetune.Select {
			snapshot := from
			snapshot.key = train.Fingerprint(out.Key, step)
			snapshot.load = func() (nn.Arrays, error) { return t.session.Snapshot(out.Key, step) }
			earlier = append(earlier, snapshot)
		}
	}
	return append(earlier, from), nil
}
