package dpa

import (
	"context"

	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/internal/seed"
	"github.com/edscore-go/edscore/pretrain"
)

// paperAdam is Table 3's optimizer.
var paperAdam = ml.Adam{Beta1: 0.9, Beta2: 0.98, Epsilon: 1e-9}

// start is an encoder's weights, from which training goes on.
type start struct {
	// key identifies the weights.
	key string
	// Encoding's Inputs are the features that it has been trained to read.
	logs.Encoding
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

// refit returns weights for an encoder that may have parts which the given ones lack, or lack some that they have.
// A new part starts afresh. Nil stays nil.
func (t *trainer) refit(weights nn.Arrays, to logs.Encoding) nn.Arrays {
	if weights == nil {
		return nil
	}
	// With no source of weights, an outline can't fail.
	fitted, _ := nn.Outline(t.config.Seed, func(root nn.Path) { logs.NewEncoder(root, t.schema, to) })
	for name := range fitted {
		if array, ok := weights[name]; ok {
			fitted[name] = array
		}
	}
	return fitted
}

// pretraining describes a stage to the trainer.
func (t *trainer) pretraining(s stage, from start) train.Pretraining {
	c := t.config
	identity := schedule.Fingerprint(from.key, c.Preset, c.Model, c.Finetune.Select)
	return train.Pretraining{
		Stage:        s.Stage,
		Schema:       t.schema,
		Plan:         s.plan,
		Corpus:       s.corpus,
		TokensPerGiB: logs.TokensPerGiB,
		Identity:     schedule.Revised(identity, pretrainRecipe),
		Build:        func(root nn.Path) train.Model { return t.pretrainingModel(root, s, from) },
		Configure: func(job *train.Job) {
			job.Redraw = c.Model.Redraw
			job.Snapshots = c.Finetune.Select
			job.Optimizer = pretrainingOptimizer(c, s.LearningRate, job.Steps)
		},
	}
}

// encodingOf describes the encoder that a stage trains.
func (t *trainer) encodingOf(s stage) logs.Encoding {
	model := t.config.Model
	e := logs.Encoding{Tower: model.tower(s.plan.Tower, model.Encoder, s.plan.Causal), Inputs: s.plan.Inputs}
	if s.plan.Timed {
		e.Span = t.schema.Span
	}
	return e
}

func (t *trainer) pretrainingModel(root nn.Path, s stage, from start) train.Model {
	encoding := t.encodingOf(s)
	encoder := logs.NewEncoder(root.Sub("encoder").From(t.refit(from.weights, encoding)), t.schema, encoding)
	model := train.Model{Framing: encoder.Framing, Main: forPretraining(encoder)}
	if schedule.HasGenerator(s.plan) {
		generator := encoder // it shares the embedding
		generator.Spec = t.config.Model.tower(pretrain.Small, nn.EncoderPerformer, false)
		generator.Tower = nn.NewTower(root.Sub("generator"), generator.Spec)
		model.Generator = forPretraining(generator)
	}
	return model
}

func pretrainingOptimizer(c Config, peakRate float64, steps int) train.Optimizer {
	warmup := paperWarmup
	if share := c.preset().warmupShare; share > 0 {
		warmup = min(max(1, int(share*float64(steps))), warmup)
	}
	return c.preset().pretraining.optimizer(train.Noam(peakRate, warmup))
}

func (r regularisation) optimizer(rate func(step int) float64) train.Optimizer {
	optimizer := train.Optimizer{Adam: paperAdam, Rate: rate, Decay: r.decay, Average: r.average}
	optimizer.Clip = r.clip
	return optimizer
}

// firstStart returns what the first stage starts from: a saved encoder, or else random weights.
func (t *trainer) firstStart() start {
	c := t.config
	from := start{
		key:      schedule.Fingerprint(c.Seed, c.Model, t.schema),
		Encoding: logs.Encoding{Tower: c.Model.tower(pretrain.Large, c.Model.Encoder, false), Inputs: t.allInputs()},
	}
	if saved := t.previous; saved.hasEncoder() {
		from.key = schedule.Fingerprint(from.key, saved.key())
		tower := from.Tower
		tower.Causal = saved.encoding.Tower.Causal
		from.Encoding = saved.encoding
		from.Tower = tower
		from.weights = saved.weightsUnder(saved.prefix, t.codebook)
	}
	return from
}

// pretrain runs the stages. It returns the encoders for fine-tuning to choose among, the final one last.
func (t *trainer) pretrain(ctx context.Context) ([]start, error) {
	from := t.firstStart()
	lastSteps := 0
	for i, s := range t.stages {
		p := t.pretraining(s, from)
		p.Name = t.prefix + p.Name
		p.Seed = seed.For(t.config.Seed, "pretrain", i)
		out, err := t.session.Pretrain(ctx, p)
		if err != nil {
			return nil, err
		}
		from = start{key: out.Key, Encoding: t.encodingOf(s), weights: nn.Below(out.Weights, "encoder.")}
		from.Forecasts = out.Forecasts
		nn.Put(from.weights, logs.ForecasterName+".", out.Forecaster)
		lastSteps = out.Steps
		encoder := stageEncoder{Encoding: from.Encoding, weights: from.weights}
		t.result.pretrained = append(t.result.pretrained, encoder)
		t.result.Stages = append(t.result.Stages, out.StageResult)
	}
	return append(t.snapshots(from, lastSteps), from), nil
}

// snapshots returns the encoders that a stage of so many steps kept on its way to the final one.
func (t *trainer) snapshots(final start, steps int) (earlier []start) {
	every := t.config.Finetune.Select
	if every <= 0 {
		return nil
	}
	for step := every; step < steps; step += every {
		snapshot := final
		snapshot.key = schedule.Fingerprint(final.key, step)
		snapshot.load = func() (nn.Arrays, error) { return t.session.Snapshot(final.key, step) }
		earlier = append(earlier, snapshot)
	}
	return earlier
}
