package sciedbert

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/method/linear"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/train"
)

// network is an encoder that is being fine-tuned.
type network struct {
	answers.Network
	runner ml.Runner
}

// work cuts a rank's share of a batch into parts. Each part's loss is divided by the size of the whole batch,
// so every answer weighs the same.
func (n network) work(batch []example, rank train.Rank, partSize int) (work train.Work) {
	mine := shareOf(batch, rank)
	for _, e := range mine {
		work.Tokens += len(e.IDs)
	}
	for _, chunk := range ml.Chunks(len(mine), partSize, func(i int) int { return len(mine[i].IDs) }) {
		work.Parts = append(work.Parts, func(pass *nn.Pass) []train.Loss {
			return n.losses(pass, mine[chunk[0]:chunk[1]], 1/float64(len(batch)))
		})
	}
	return work
}

// shareOf returns the examples that fall to a rank.
func shareOf(examples []example, rank train.Rank) []example {
	return stats.Pick(examples, rank.Share(len(examples), func(i int) int { return len(examples[i].IDs) }))
}

// finetuneHeads names what [network.losses] returns.
var finetuneHeads = []train.Head{{Name: "level", Weight: 1}, {Name: "expected score", Weight: 1}}

// losses sums, over some examples of the given weight, the cross-entropy and the squared error of the expected score.
func (n network) losses(pass *nn.Pass, examples []example, weight float64) []train.Loss {
	t := newTargetTable(examples, n.Outputs)
	tables := pass.Floats(slices.Concat(t.padding, t.targets, t.values), 3*t.rows, t.width) // This takes one upload.
	padding := tables.Narrow(0, 0, t.rows)
	targets := tables.Narrow(0, t.rows, t.rows)
	values := tables.Narrow(0, 2*t.rows, t.rows)

	logits := n.Forward(pass, sequencesOf(examples)).Float().Take(pass.Ints(t.logits), t.rows, t.width).Add(padding)
	logProbabilities := logits.LogSoftmax()
	scoreErrors := logProbabilities.Exp().Sub(targets).Mul(values).RowSums()
	return []train.Loss{
		{
			Head:     0,
			Value:    logProbabilities.Mul(targets).Sum().Scale(-weight),
			Accuracy: train.ClassAccuracy(logits, t.likeliest),
		},
		{Head: 1, Value: scoreErrors.Mul(scoreErrors).Sum().Scale(weight)},
	}
}

// targetTable has a row for each example and criterion, and a column for each level. A row has only the levels of its
// own item, so that a step's cost hardly grows with the number of items.
type targetTable struct {
	rows, width int
	// logits has the index of each cell's logit among all that the network gives for the examples.
	logits []int64
	// padding rules out the cells beyond the last level of a row's item.
	padding, targets, values []float32
	// likeliest has, for each row, the level that most raters gave.
	likeliest []int64
}

// newTargetTable lays out some examples for a network that gives each the given number of outputs.
func newTargetTable(examples []example, outputs int) (t targetTable) {
	for _, e := range flatten(examples) {
		t.rows++
		t.width = max(t.width, len(e.target))
	}
	cells := t.rows * t.width
	t.logits = make([]int64, cells)
	t.padding = slices.Repeat([]float32{train.Impossible}, cells)
	t.targets = make([]float32, cells)
	t.values = make([]float32, cells)
	row := 0
	for i := range examples {
		for _, e := range flatten(examples[i : i+1]) {
			for level, share := range e.target {
				cell := row*t.width + level
				t.logits[cell] = int64(i*outputs + e.Item.Offset + level)
				t.padding[cell] = 0
				t.targets[cell] = float32(share)
				if e.values != nil {
					t.values[cell] = float32(e.values[level])
				}
			}
			t.likeliest = append(t.likeliest, int64(floats.MaxIdx(e.target)))
			row++
		}
	}
	return t
}

// validate returns a rank's part of the mean squared error of the expected score, or for labels of the
// Brier score. Cross-entropy would not do: it worsens with confidence while agreement still grows.
func (n network) validate(ctx context.Context, examples []example, rank train.Rank) (float64, error) {
	mine := flatten(shareOf(examples, rank))
	logits, err := n.Logits(ctx, n.runner, n.runner.PartSize(answers.TokensPerGiB), sequencesOf(mine))
	if err != nil {
		return 0, err
	}
	total := 0.0
	for i, e := range mine {
		residuals := linear.Softmax(logits[i])
		floats.Sub(residuals, e.target)
		if e.values == nil {
			total += floats.Dot(residuals, residuals)
		} else {
			scoreError := floats.Dot(residuals, e.values)
			total += scoreError * scoreError
		}
	}
	return total / float64(len(examples)), nil
}
