//go:build cgo

package sciedbert

import (
	"context"
	"fmt"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/training"
)

// freshRate multiplies the learning rate of weights that don't come from the checkpoint.
const freshRate = 10

// pretrain runs a stage from a checkpoint and returns the next.
func (r *trainer) pretrain(ctx context.Context, from *checkpoint, p stagePlan) (*checkpoint, training.StageResult, error) {
	var fresh string
	switch {
	case schedule.HasGenerator(p.plan):
		fresh = "the generator is new"
	case from.weights.Head == nil && schedule.HasTiedHead(p.plan):
		fresh = "the checkpoint has no MLM head"
	}
	out, err := r.session.Pretrain(ctx, train.Pretraining{
		Stage: p.Stage, Schema: p.schema, Plan: p.plan, Corpus: p.corpus, Seed: r.Seed,
		Identity: schedule.Fingerprint(pretrainRecipe, from.key), TokensPerGiB: from.tokensPerGiB(),
		Build: func(root nn.Path) train.Model { return p.model(root, from) },
		Configure: func(job *train.Job) {
			if fresh != "" && job.Steps > 1 {
				job.Frozen = min((job.Steps+4)/5, 200)
				r.Log.Info(fmt.Sprintf("%s: %s, so the first %d steps train the new weights with the encoder frozen", p.Name, fresh, job.Frozen))
			}
			job.Optimizer = optimizer(p.LearningRate, job.Frozen, job.Steps)
		},
	})
	if err != nil {
		return nil, training.StageResult{}, err
	}
	next := *from
	next.key, next.weights.Encoder = out.Key, nn.Below(out.Weights, "bert.")
	if head := nn.Below(out.Weights, "cls."); head != nil {
		next.weights.Head = head
	}
	return &next, out.StageResult, nil
}

// optimizer is BERT's AdamW. The rate is at its peak while the encoder is frozen, then warms up and decays.
func optimizer(peak float64, frozen, steps int) train.Optimizer {
	rate := train.LinearWarmup(peak, (steps-frozen+9)/10, steps-frozen)
	return train.Optimizer{
		Adam: torch.Adam{Beta1: 0.9, Beta2: 0.999, Epsilon: 1e-8, Clip: 1}, Decay: 0.01,
		Rate: func(step int) float64 {
			if step <= frozen {
				return peak
			}
			return rate(step - frozen)
		},
	}
}

// model builds the checkpoint's encoder and, if the plan uses them, its MLM head and a generator.
func (p stagePlan) model(root nn.Path, from *checkpoint) train.Model {
	c, special := from.config, from.tokenizer.Special()
	bert := nn.NewBERT(root.Sub("bert").From(from.weights.Encoder), c, 1)
	newHead := func(at nn.Path, width int) train.Output {
		head, size := nn.NewMLMHead(at, bert.BERTEmbedding, c, width, p.corpus.Counts), from.tokenizer.Size()
		if size == c.Vocabulary {
			return head.Forward
		}
		return func(states ml.Tensor) ml.Tensor { return head.Forward(states).Narrow(1, 0, size) }
	}
	var mlm train.Output
	model := train.Model{
		HeadRate: freshRate,
		Framing: nn.Framing{Schema: p.schema, Inputs: p.plan.Inputs, Text: &nn.Specials{
			Unknown: int64(special.Unknown), Masked: int64(special.Mask), Cls: int64(special.CLS), Sep: int64(special.SEP),
		}},
		Main: train.Tower{
			Width: c.Hidden,
			Encode: func(pass *nn.Pass, in nn.Input, rows ml.Tensor, pool bool) (states, pooled ml.Tensor) {
				if !pool {
					return bert.Forward(pass, in.Features[0], nil, in.Seqs, rows), pooled
				}
				all := bert.Forward(pass, in.Features[0], nil, in.Seqs, nil)
				if rows != nil {
					states = all.Rows(rows)
				}
				return states, in.Seqs.Mean(all)
			},
			Tied: func(nn.Path, int) train.Output {
				if mlm == nil && from.weights.Head == nil {
					mlm = newHead(root.Sub("cls").ScaleRate(freshRate), c.Hidden)
				} else if mlm == nil {
					mlm = newHead(root.Sub("cls").From(from.weights.Head), c.Hidden)
				}
				return mlm
			},
		},
	}
	if schedule.HasGenerator(p.plan) {
		generator := nn.NewBERTGenerator(root.Sub("generator").ScaleRate(freshRate), bert.BERTEmbedding, c)
		model.Generator = train.Tower{
			Width: generator.Width,
			Encode: func(pass *nn.Pass, in nn.Input, rows ml.Tensor, _ bool) (states, pooled ml.Tensor) {
				return generator.Forward(pass, in.Features[0], in.Seqs, rows), pooled
			},
			Tied: func(at nn.Path, _ int) train.Output { return newHead(at, generator.Width) },
		}
	}
	return model
}
