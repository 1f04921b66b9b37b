package sciedbert

import (
	"context"
	"fmt"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/training"
)

// freshRate multiplies the learning rate of weights that don't come from the checkpoint.
const freshRate = 10

// pretrain runs a stage from a checkpoint, and returns the next checkpoint.
func (t *trainer) pretrain(
	ctx context.Context, from *checkpoint, s stagePlan,
) (*checkpoint, training.StageResult, error) {
	out, err := t.session.Pretrain(ctx, train.Pretraining{
		Stage:        s.Stage,
		Schema:       s.schema,
		Plan:         s.plan,
		Corpus:       s.corpus,
		Seed:         t.Seed,
		Identity:     schedule.Fingerprint(pretrainRecipe, from.key),
		TokensPerGiB: from.tokensPerGiB(),
		Build:        func(root nn.Path) train.Model { return s.model(root, from) },
		Configure: func(job *train.Job) {
			if reason := s.whyFreeze(from); reason != "" && job.Steps > 1 {
				job.Frozen = min((job.Steps+4)/5, 200) // That is a fifth of the steps, rounded up.
				t.Log.Info(fmt.Sprintf("%s: %s, so the first %d steps train the new weights with the encoder frozen",
					s.Name, reason, job.Frozen))
			}
			job.Optimizer = optimizer(s.LearningRate, job.Frozen, job.Steps)
		},
	})
	if err != nil {
		return nil, training.StageResult{}, err
	}
	next := *from
	next.key = out.Key
	next.Weights.Encoder = nn.Below(out.Weights, "bert.")
	if head := nn.Below(out.Weights, "cls."); head != nil {
		next.Weights.Head = head
	}
	return &next, out.StageResult, nil
}

// whyFreeze says which large part of the stage's model starts from random weights. It is empty if none does.
func (s stagePlan) whyFreeze(from *checkpoint) string {
	switch {
	case schedule.HasGenerator(s.plan):
		return "the generator is new"
	case from.Weights.Head == nil && schedule.HasTiedHead(s.plan):
		return "the checkpoint has no MLM head"
	}
	return ""
}

// optimizer is BERT's AdamW. The rate is at its peak for the first steps, while the encoder is frozen.
// It then warms up over a tenth of the remaining steps, and decays.
func optimizer(peak float64, frozen, steps int) train.Optimizer {
	remaining := steps - frozen
	rate := train.LinearWarmup(peak, (remaining+9)/10, remaining)
	return train.Optimizer{
		Adam:  ml.Adam{Beta1: 0.9, Beta2: 0.999, Epsilon: 1e-8, Clip: 1},
		Decay: 0.01,
		Rate: func(step int) float64 {
			if step <= frozen {
				return peak
			}
			return rate(step - frozen)
		},
	}
}

// model builds the checkpoint's encoder and, if the plan uses them, its MLM head and a generator.
func (s stagePlan) model(root nn.Path, from *checkpoint) train.Model {
	special := from.Tokenizer.Special()
	b := &modelBuilder{root: root, from: from, counts: s.corpus.Counts}
	b.bert = nn.NewBERT(root.Sub("bert").From(from.Weights.Encoder), from.Config, 1)
	model := train.Model{
		HeadRate: freshRate,
		Framing: nn.Framing{
			Schema: s.schema,
			Inputs: s.plan.Inputs,
			Text: &nn.Specials{
				Unknown: int64(special.Unknown),
				Masked:  int64(special.Mask),
				Cls:     int64(special.CLS),
				Sep:     int64(special.SEP),
			},
		},
		Main: train.Tower{Width: from.Config.Hidden, Encode: b.encode, Tied: b.sharedHead},
	}
	if schedule.HasGenerator(s.plan) {
		model.Generator = b.generator()
	}
	return model
}

// modelBuilder makes the parts of a model for pre-training.
type modelBuilder struct {
	root nn.Path
	from *checkpoint
	// counts has the frequency of each word piece, from which a new MLM head takes its biases.
	counts []int
	bert   nn.BERT
	// head is the encoder's MLM head, once a plan has asked for it.
	head train.Output
}

// encode returns the encoder's states at some rows. If pool is set, it also returns the mean state of each sequence.
func (b *modelBuilder) encode(pass *nn.Pass, in nn.Input, rows ml.Tensor, pool bool) (states, pooled ml.Tensor) {
	if !pool {
		return b.bert.Forward(pass, in.Features[0], nil, in.Seqs, rows), nil
	}
	all := b.bert.Forward(pass, in.Features[0], nil, in.Seqs, nil)
	if rows != nil {
		states = all.Rows(rows)
	}
	return states, in.Seqs.Mean(all)
}

// sharedHead returns the encoder's one MLM head, which is the checkpoint's if that has one.
func (b *modelBuilder) sharedHead(nn.Path, int) train.Output {
	if b.head != nil {
		return b.head
	}
	at := b.root.Sub("cls")
	if b.from.Weights.Head == nil {
		at = at.ScaleRate(freshRate)
	} else {
		at = at.From(b.from.Weights.Head)
	}
	b.head = b.newHead(at, b.from.Config.Hidden)
	return b.head
}

// newHead makes an MLM head that is tied to the word embeddings. It gives logits only for the ids that the
// tokenizer has, which may be fewer than the embeddings.
func (b *modelBuilder) newHead(at nn.Path, width int) train.Output {
	head := nn.NewMLMHead(at, b.bert.BERTEmbedding, b.from.Config, width, b.counts)
	size := b.from.Tokenizer.Size()
	if size == b.from.Config.Vocabulary {
		return head.Forward
	}
	return func(states ml.Tensor) ml.Tensor { return head.Forward(states).Narrow(1, 0, size) }
}

// generator makes a small encoder that shares the word embeddings.
func (b *modelBuilder) generator() train.Tower {
	small := nn.NewBERTGenerator(b.root.Sub("generator").ScaleRate(freshRate), b.bert.BERTEmbedding, b.from.Config)
	return train.Tower{
		Width: small.Width,
		Encode: func(pass *nn.Pass, in nn.Input, rows ml.Tensor, _ bool) (states, pooled ml.Tensor) {
			return small.Forward(pass, in.Features[0], in.Seqs, rows), nil
		},
		Tied: func(at nn.Path, _ int) train.Output { return b.newHead(at, small.Width) },
	}
}
