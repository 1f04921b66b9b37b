//go:build cgo

package dpa

import (
	"context"

	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/internal/seed"
	"github.com/edscore-go/edscore/pretrain"
)

// paperAdam is Table 3's optimizer.
var paperAdam = torch.Adam{Beta1: 0.9, Beta2: 0.98, Epsilon: 1e-9}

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

// pretraining describes a stage to the trainer.
func (d *dataset) pretraining(s stage, c Config, from start) train.Pretraining {
	spec := c.Model.tower(s.plan.Tower, c.Model.Encoder, s.plan.Causal)
	return train.Pretraining{
		Stage: s.Stage, Schema: d.schema, Plan: s.plan, Corpus: d.corpus, TokensPerGiB: logs.TokensPerGiB,
		Identity: schedule.Revised(schedule.Fingerprint(from.key, c.Preset, c.Model, c.Finetune.Select), pretrainRecipe),
		Build: func(root nn.Path) train.Model {
			e := logs.NewEncoder(root.Sub("encoder").From(from.weights), spec, d.schema, s.plan.Inputs)
			model := train.Model{Framing: e.Framing, Main: forPretraining(e)}
			if schedule.HasGenerator(s.plan) {
				generator := e // it shares the embedding
				generator.Spec = c.Model.tower(pretrain.Small, nn.EncoderPerformer, false)
				generator.Tower = nn.NewTower(root.Sub("generator"), generator.Spec)
				model.Generator = forPretraining(generator)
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
	from := start{key: schedule.Fingerprint(c.Seed, c.Model, d.schema), spec: c.Model.tower(pretrain.Large, c.Model.Encoder, false), inputs: d.allInputs()}
	if o := t.previous; o != nil {
		from.key = schedule.Fingerprint(from.key, o.key())
		from.spec.Causal, from.inputs = o.spec.Causal, o.inputs
		from.weights = o.weightsUnder(o.prefix, t.codebook)
	}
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
		t.result.Stages = append(t.result.Stages, out.StageResult)
		t.result.pretrained = append(t.result.pretrained, pretrained{spec: from.spec, inputs: from.inputs, weights: from.weights})
		earlier = nil
		for step := c.Finetune.Select; step > 0 && step < out.Steps; step += c.Finetune.Select {
			snapshot := from
			snapshot.key = schedule.Fingerprint(out.Key, step)
			snapshot.load = func() (nn.Arrays, error) { return t.session.Snapshot(out.Key, step) }
			earlier = append(earlier, snapshot)
		}
	}
	return append(earlier, from), nil
}
