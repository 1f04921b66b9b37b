package sciedbert

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/internal/seed"
)

const (
	usualEpochs = 4
	// leastValidation is the number of answers below which early stopping would follow noise.
	leastValidation = 20
)

// example is an answer with what the network should say of it.
type example struct {
	sequence
	// target is each level's share of the raters.
	target []float64
	// steps holds the levels' values in standard deviations of the item's scores. It is nil if no order is learned.
	steps []float64
}

// examples encodes those of the answers that belong to an encoder.
func (r *run) examples(m *model, encoder int, answers []Scored, deviations map[*item]float64) []example {
	var examples []example
	for _, a := range answers {
		it := m.byName[a.Item]
		if it.Encoder != encoder {
			continue
		}
		e := example{sequence: m.encode(it, a.Answer), target: make([]float64, len(it.Levels))}
		first, second := it.level(a.Score), it.level(a.SecondScore)
		if second < 0 || r.paper() {
			second = first
		}
		e.target[first] += 0.5
		e.target[second] += 0.5
		if deviation := deviations[it]; deviation > 0 && !r.paper() {
			for _, value := range it.Values {
				e.steps = append(e.steps, (value-it.Values[0])/deviation)
			}
		}
		examples = append(examples, e)
	}
	return examples
}

// scoreDeviations returns the standard deviation of the scores of each item that has an order.
func scoreDeviations(m *model, answers []Scored) map[*item]float64 {
	deviations := map[*item]float64{}
	for name, answers := range byItem(answers) {
		if it := m.byName[name]; it.ordered() {
			deviations[it] = stat.PopStdDev(it.values(answers), nil)
		}
	}
	return deviations
}

// values returns the value of each answer's level.
func (s scale) values(answers []Scored) []float64 {
	values := make([]float64, len(answers))
	for i, a := range answers {
		values[i] = s.value(s.level(a.Score))
	}
	return values
}

// finetune trains one encoder of a model, and returns it with its weights. The network lasts until params is freed.
func (r *run) finetune(ctx context.Context, params *nn.Params, from *checkpoint, m *model, encoder int, f fold) (network, nn.Arrays, error) {
	deviations := scoreDeviations(m, f.labelled())
	examples, validation := r.examples(m, encoder, f.train, deviations), r.examples(m, encoder, f.validation, deviations)
	name := "finetune"
	if item := examples[0].item.Name; r.Finetune.Encoder == perItem && item != "" {
		name += "-" + item
	}
	start := startAt(params.Root())
	start.bert, start.wordRate = start.bert.From(from.weights.Encoder), 1
	if m.Pooling == poolCLS {
		start.pooler = start.pooler.From(from.weights.Pooler)
	}
	if !r.paper() {
		// Few words occur in the scored answers. Moving only those would part them from their neighbours.
		start.wordRate, start.heads, start.bias = 0, start.heads.Faster(freshRate), logPriors(examples)
	}
	n := m.newNetwork(params.Device, encoder, start)
	if err := params.Err(); err != nil {
		return n, nil, err
	}

	stream := seed.For(r.Seed, name)
	order := train.NewOrder(len(examples), r.Finetune.Batch, stream)
	job := train.Job{
		Name: f.label(name), Params: params, Seed: stream, Steps: r.Finetune.steps(order), TokensPerGiB: from.tokensPerGiB(),
		Prepare: func(_ context.Context, step, partSize int) (train.Work, error) {
			var batch []example
			for _, i := range order.Batch(step) {
				batch = append(batch, examples[i])
			}
			return n.work(batch, r.Rank, partSize), nil
		},
	}
	job.Optimizer = optimizer(r.Finetune.LearningRate, 0, job.Steps)
	if len(validation) >= leastValidation {
		job.Stopping = &train.Stopping{
			Every: order.Steps(1), Patience: r.Finetune.Patience,
			// A step is saved only when it is whole, so its validation is not cut short.
			Error: func() (float64, error) { return n.validate(context.WithoutCancel(ctx), validation, r.Rank) },
		}
	}
	job.Key = train.Fingerprint(recipe, from.key, job.Name, r.Seed, r.paper(), m.Pooling, job.Steps,
		r.Finetune.Batch, r.Finetune.LearningRate, r.Finetune.Patience, identify(examples), identify(validation))
	arrays, err := r.Run(ctx, job)
	return n, arrays, err
}

// identify returns all that training reads of some examples, in a form that can be fingerprinted.
func identify(examples []example) (rows [][]any) {
	for _, e := range examples {
		rows = append(rows, []any{e.ids, e.second, e.item.Offset, e.target, e.steps})
	}
	return rows
}

func (f Finetune) steps(order *train.Order) int {
	switch {
	case f.Steps > 0 && f.Epochs > 0:
		return min(f.Steps, order.Steps(f.Epochs))
	case f.Steps > 0:
		return f.Steps
	case f.Epochs > 0:
		return order.Steps(f.Epochs)
	}
	return order.Steps(defaultEpochs(usualEpochs, order))
}

// logPriors starts each head at the frequencies of its levels.
func logPriors(examples []example) nn.Init {
	return func(_ *rand.Rand, bias []float32) {
		for _, e := range examples {
			for level, share := range e.target {
				bias[e.item.Offset+level] += float32(share)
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
		work.Tokens += len(e.ids)
	}
	for _, run := range train.Chunks(len(mine), tokens, func(i int) int { return len(mine[i].ids) }) {
		work.Parts = append(work.Parts, func(pass *nn.Pass) torch.Tensor {
			return n.loss(pass, mine[run[0]:run[1]]).Scale(1 / float64(len(batch)))
		})
	}
	return work
}

// shareOf returns the examples that fall to a rank.
func shareOf(examples []example, rank train.Rank) (mine []example) {
	for _, i := range rank.Share(len(examples), func(i int) int { return len(examples[i].ids) }) {
		mine = append(mine, examples[i])
	}
	return mine
}

// loss sums, over some examples, the cross-entropy and the squared error of the expected score.
func (n network) loss(pass *nn.Pass, examples []example) torch.Tensor {
	rows, d := len(examples), n.device
	targets, steps, otherHeads := make([]float32, rows*n.outputs), make([]float32, rows*n.outputs), make([]bool, rows*n.outputs)
	for i, e := range examples {
		for output := range n.outputs {
			at, level := i*n.outputs+output, output-e.item.Offset
			if otherHeads[at] = level < 0 || level >= len(e.target); otherHeads[at] {
				continue
			}
			if targets[at] = float32(e.target[level]); e.steps != nil {
				steps[at] = float32(e.steps[level])
			}
		}
	}
	logits := n.forward(pass, sequences(examples)).Fill(d.Bools(otherHeads, rows, n.outputs), -1e9)
	target := d.Floats(targets, rows, n.outputs)
	miss := logits.Softmax().Sub(target).Mul(d.Floats(steps, rows, n.outputs)).SumOver(1)
	return logits.CrossEntropy(target).Add(miss.Square()).Sum()
}

// validate returns a rank's part of the mean squared error of the expected score, or for labels of the
// Brier score. Cross-entropy would not do: it worsens with confidence while agreement still grows.
func (n network) validate(ctx context.Context, examples []example, rank train.Rank) (float64, error) {
	mine := shareOf(examples, rank)
	logits, err := n.logits(ctx, onThisThread, sequences(mine))
	if err != nil {
		return 0, err
	}
	total := 0.0
	for i, e := range mine {
		miss := softmax(logits[i])
		if floats.Sub(miss, e.target); e.steps != nil {
			miss = []float64{floats.Dot(miss, e.steps)}
		}
		total += floats.Dot(miss, miss)
	}
	return total / float64(len(examples)), nil
}

func sequences(examples []example) []sequence {
	sequences := make([]sequence, len(examples))
	for i, e := range examples {
		sequences[i] = e.sequence
	}
	return sequences
}
