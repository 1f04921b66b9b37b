//go:build cgo

package sciedbert

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/internal/seed"
)

// network is an encoder that is being fine-tuned.
type network struct {
	answers.Network
	device torch.Device
}

// finetune trains one encoder of a model, and returns its weights.
func (r *run) finetune(ctx context.Context, params train.Params, from *checkpoint, p foldPlan, encoder int) (nn.Arrays, error) {
	m, f, stopsEarly := p.model, p.fold, r.stopsEarly(p, encoder)
	watched := f.validation
	if stopsEarly {
		watched = f.stopping()
	}
	deviations := scoreDeviations(m, f.labelled())
	examples, validation := r.examples(m, encoder, f.train, deviations), r.examples(m, encoder, watched, deviations)
	name := "finetune"
	if item := examples[0].Item.Name; r.Finetune.Encoder == perItem && item != "" {
		name += "-" + item
	}
	start := answers.StartAt(params.Root())
	start.BERT, start.WordRate = start.BERT.From(from.weights.Encoder), 1
	if m.Pooling == poolCLS {
		start.Pooler = start.Pooler.From(from.weights.Pooler)
	}
	if !r.paper() {
		// Few words occur in the scored answers. Moving only those would part them from their neighbours.
		start.WordRate, start.Heads, start.Bias = 0, start.Heads.Faster(freshRate), logPriors(examples)
	}
	n := network{Network: m.NewNetwork(encoder, start), device: params.Device}
	if err := params.Err(); err != nil {
		return nil, err
	}

	stream := seed.For(r.Seed, name)
	order := schedule.NewOrder(len(examples), r.Finetune.Batch, stream)
	job := train.Job{
		Name: f.label(name), Params: params, Seed: stream, Steps: r.Finetune.steps(order), TokensPerGiB: from.tokensPerGiB(),
		Prepare: func(_ context.Context, step, partSize int) (train.Work, error) {
			var batch []example
			for _, i := range order.Batch(step) {
				batch = append(batch, examples[i])
			}
			return n.work(batch, r.session.Rank, partSize), nil
		},
	}
	job.Optimizer = optimizer(r.Finetune.LearningRate, 0, job.Steps)
	if len(validation) >= leastValidation {
		job.Stopping = &train.Stopping{
			Every: order.Steps(1), Patience: r.Finetune.Patience, WatchOnly: !stopsEarly,
			// A step is saved only when it is whole, so its validation is not cut short.
			Error: func() (float64, error) { return n.validate(context.WithoutCancel(ctx), validation, r.session.Rank) },
		}
	}
	job.Key = schedule.Fingerprint(finetuneRecipe, from.key, job.Name, r.Seed, r.paper(), m.Pooling, job.Steps,
		r.Finetune.Batch, r.Finetune.LearningRate, r.Finetune.Patience, stopsEarly, identify(examples), identify(validation))
	return r.session.Run(ctx, job)
}

// identify returns all that training reads of some examples, in a form that can be fingerprinted.
func identify(examples []example) (rows [][]any) {
	for _, e := range examples {
		rows = append(rows, []any{e.IDs, e.Second, e.Item.Offset, e.target, e.steps})
	}
	return rows
}

// logPriors starts each head at the frequencies of its levels.
func logPriors(examples []example) nn.Init {
	return func(_ *rand.Rand, bias []float32) {
		for _, e := range examples {
			for level, share := range e.target {
				bias[e.Item.Offset+level] += float32(share)
			}
		}
		for i, count := range bias {
			bias[i] = float32(math.Log(float64(count+1) / float64(len(examples))))
		}
	}
}

// work cuts a rank's share of a batch into parts. Each is divided by the size of the whole, so every answer weighs the same.
func (n network) work(batch []example, rank train.Rank, tokens int) (work train.Work) {
	mine := shareOf(batch, rank)
	for _, e := range mine {
		work.Tokens += len(e.IDs)
	}
	for _, run := range ml.Chunks(len(mine), tokens, func(i int) int { return len(mine[i].IDs) }) {
		work.Parts = append(work.Parts, func(pass *nn.Pass) torch.Tensor {
			return n.loss(pass, mine[run[0]:run[1]]).Scale(1 / float64(len(batch)))
		})
	}
	return work
}

// shareOf returns the examples that fall to a rank.
func shareOf(examples []example, rank train.Rank) (mine []example) {
	for _, i := range rank.Share(len(examples), func(i int) int { return len(examples[i].IDs) }) {
		mine = append(mine, examples[i])
	}
	return mine
}

// loss sums, over some examples, the cross-entropy and the squared error of the expected score.
func (n network) loss(pass *nn.Pass, examples []example) torch.Tensor {
	rows, d := len(examples), n.device
	targets, steps, otherHeads := make([]float32, rows*n.Outputs), make([]float32, rows*n.Outputs), make([]bool, rows*n.Outputs)
	for i, e := range examples {
		for output := range n.Outputs {
			at, level := i*n.Outputs+output, output-e.Item.Offset
			if otherHeads[at] = level < 0 || level >= len(e.target); otherHeads[at] {
				continue
			}
			if targets[at] = float32(e.target[level]); e.steps != nil {
				steps[at] = float32(e.steps[level])
			}
		}
	}
	logits := torch.Of(n.Forward(pass, sequences(examples))).Fill(d.Bools(otherHeads, rows, n.Outputs), -1e9)
	target := d.Floats(targets, rows, n.Outputs)
	miss := logits.Softmax().Sub(target).Mul(d.Floats(steps, rows, n.Outputs)).SumOver(1)
	return logits.CrossEntropy(target).Add(miss.Square()).Sum()
}

// validate returns a rank's part of the mean squared error of the expected score, or for labels of the
// Brier score. Cross-entropy would not do: it worsens with confidence while agreement still grows.
func (n network) validate(ctx context.Context, examples []example, rank train.Rank) (float64, error) {
	mine := shareOf(examples, rank)
	logits, err := n.Logits(ctx, torch.Inline{Device: n.device}, n.device.PartSize(answers.TokensPerGiB), sequences(mine))
	if err != nil {
		return 0, err
	}
	total := 0.0
	for i, e := range mine {
		miss := answers.Softmax(logits[i])
		if floats.Sub(miss, e.target); e.steps != nil {
			miss = []float64{floats.Dot(miss, e.steps)}
		}
		total += floats.Dot(miss, miss)
	}
	return total / float64(len(examples)), nil
}

func sequences(examples []example) []answers.Sequence {
	sequences := make([]answers.Sequence, len(examples))
	for i, e := range examples {
		sequences[i] = e.Sequence
	}
	return sequences
}
