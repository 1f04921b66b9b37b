//go:build cgo

package sciedbert

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/eval/stats"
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

// start says where the weights of a task's network come from.
func (r *trainer) start(root nn.Path, from *checkpoint, t task) answers.Sources {
	start := answers.SourcesUnder(root)
	start.BERT = start.BERT.From(from.weights.Encoder)
	switch heads := r.previous.headsFor(t); {
	case heads != nil:
		start.Heads = start.Heads.From(heads)
		if t.model.Pooling == poolCLS {
			start.Pooler = start.Pooler.From(from.weights.Pooler)
		}
		return start
	case r.entails:
		start.Pooler = start.Pooler.From(from.weights.Classifier.Pooler)
		start.Heads = start.Heads.From(from.matchHeads(t.items, t.model.Outputs[t.encoder]))
		return start
	case t.model.Pooling == poolCLS:
		start.Pooler = start.Pooler.From(from.weights.Pooler)
	}
	// Few words occur in the scored answers, and moving only those would part them from their neighbours. The paper moves them.
	if r.paper() {
		start.WordRate = 1
	} else {
		start.Heads, start.Bias = start.Heads.ScaleRate(freshRate), logPriors(flatten(t.train))
	}
	return start
}

// finetune trains one encoder of a model, and returns its weights.
func (r *trainer) finetune(ctx context.Context, from *checkpoint, f fold, t task) (arrays nn.Arrays, err error) {
	params := train.NewParams(r.session.Device, r.Seed)
	defer params.Free()
	err = torch.Do(func() error {
		n := network{Network: t.model.NewNetwork(t.encoder, r.start(params.Root(), from, t)), device: params.Device}
		if err := params.Err(); err != nil {
			return err
		}
		job := r.job(ctx, n, from, t)
		job.Name, job.Params = f.label(t.name), params
		job.Key = schedule.Fingerprint(finetuneRecipe, from.key, job.Name, r.Seed, r.paper(), t.model.Pooling, job.Steps,
			r.Finetune.Batch, r.Finetune.LearningRate, r.Finetune.Patience, t.stopsEarly, identify(t.train), identify(t.watched))
		arrays, err = r.session.Run(ctx, job)
		return err
	})
	if err != nil {
		return nil, err
	}
	// Weights that weren't trained are held once, however many encoders have them.
	for name, array := range from.weights.Encoder {
		if slices.Equal(arrays["bert."+name].Data, array.Data) {
			arrays["bert."+name] = array
		}
	}
	return arrays, nil
}

func (r *trainer) job(ctx context.Context, n network, from *checkpoint, t task) train.Job {
	stream := seed.For(r.Seed, t.name)
	order := schedule.NewOrder(len(t.train), r.Finetune.Batch, stream)
	job := train.Job{
		Seed: stream, Steps: r.steps(order), TokensPerGiB: from.tokensPerGiB(),
		Heads: finetuneHeads,
		Prepare: func(_ context.Context, step, partSize int) (train.Work, error) {
			return n.work(stats.Pick(t.train, order.Batch(step)), r.session.Rank, partSize), nil
		},
	}
	job.Optimizer = optimizer(r.Finetune.LearningRate, 0, job.Steps)
	if len(t.watched) >= minValidation {
		job.Stopping = &train.Stopping{
			Every: order.Steps(1), Patience: r.Finetune.Patience, WatchOnly: !t.stopsEarly,
			// A step is saved only when it is whole, so its validation is not cut short.
			Error: func() (float64, error) { return n.validate(context.WithoutCancel(ctx), t.watched, r.session.Rank) },
		}
	}
	return job
}

// identify returns all that training reads of some examples, in a form that can be fingerprinted.
func identify(examples []example) (rows [][]any) {
	for _, e := range flatten(examples) {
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
		work.Parts = append(work.Parts, func(pass *nn.Pass) []train.Loss {
			return n.losses(pass, mine[run[0]:run[1]], 1/float64(len(batch)))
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

// finetuneHeads names what [network.losses] returns.
var finetuneHeads = []train.Head{{Name: "level", Weight: 1}, {Name: "expected score", Weight: 1}}

// losses sums, over some examples of the given weight, the cross-entropy and the squared error of the expected score.
func (n network) losses(pass *nn.Pass, examples []example, weight float64) []train.Loss {
	var passOf []int
	for i, e := range examples {
		passOf = append(passOf, slices.Repeat([]int{i}, 1+len(e.criteria))...)
	}
	rows, d, widest := len(passOf), n.device, 0
	for _, e := range flatten(examples) {
		widest = max(widest, len(e.target))
	}
	// Each row keeps only the logits of its own item, so that a step's cost hardly grows with the number of items.
	own, padding := make([]int64, rows*widest), make([]bool, rows*widest)
	targets, steps := make([]float32, rows*widest), make([]float32, rows*widest)
	likeliest := make([]int64, rows)
	for i, e := range flatten(examples) {
		likeliest[i] = int64(floats.MaxIdx(e.target))
		for level := range widest {
			at := i*widest + level
			padding[at] = level >= len(e.target)
			if padding[at] {
				continue
			}
			own[at] = int64(passOf[i]*n.Outputs + e.Item.Offset + level)
			targets[at] = float32(e.target[level])
			if e.steps != nil {
				steps[at] = float32(e.steps[level])
			}
		}
	}
	all := torch.Of(n.Forward(pass, sequences(examples))).Reshape(len(examples)*n.Outputs, 1)
	logits := all.Rows(torch.Of(pass.Ints(own))).Reshape(rows, widest).Fill(d.Bools(padding, rows, widest), -1e9)
	both := d.Floats(slices.Concat(targets, steps), 2*rows, widest) // which is one upload
	target := both.Narrow(0, 0, rows)
	miss := logits.Softmax().Sub(target).Mul(both.Narrow(0, rows, rows)).SumOver(1)
	return []train.Loss{
		{Head: 0, Value: logits.CrossEntropy(target).Sum().Scale(weight), Accuracy: train.ClassAccuracy(logits, likeliest)},
		{Head: 1, Value: miss.Square().Sum().Scale(weight)},
	}
}

// validate returns a rank's part of the mean squared error of the expected score, or for labels of the
// Brier score. Cross-entropy would not do: it worsens with confidence while agreement still grows.
func (n network) validate(ctx context.Context, examples []example, rank train.Rank) (float64, error) {
	mine := flatten(shareOf(examples, rank))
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
