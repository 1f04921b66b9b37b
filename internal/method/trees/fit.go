package trees

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/method/linear"
	"github.com/edscore-go/edscore/internal/seed"
)

// The usual settings for small tables.
const (
	depth        = 3
	learningRate = 0.04
	minLeaf      = 10
	// Each tree sees a random share of the rows and of the inputs.
	rowShare   = 0.7
	inputShare = 0.4
	// An input is cut at no more than maxCuts of its quantiles.
	maxCuts = 63
	// Trees are added until patience of them bring no gain in cross-validation.
	maxTrees = 800
	patience = 40
)

// Fit learns a number, by a smooth absolute error. It chooses the number of trees by cross-validation over the given
// parts of the rows, and then fits all rows. It also returns that cross-validation's prediction of each row.
func Fit(x [][]float64, y []float64, parts [][]int, baseSeed uint64) (*Model, []float64) {
	return fit(newBinned(x, y), parts, baseSeed)
}

// FitClassifier is [Fit] for the probability of an outcome that is 0 or 1. Its error is the Brier score.
func FitClassifier(x [][]float64, y []float64, parts [][]int, baseSeed uint64) (*Model, []float64) {
	data := newBinned(x, y)
	data.binary = true
	return fit(data, parts, baseSeed)
}

// minBrierGain ends the adding of trees where the outcomes can be told apart perfectly.
const minBrierGain = 1e-5

func fit(data *binned, parts [][]int, baseSeed uint64) (*Model, []float64) {
	count, heldOut := chooseTreeCount(data, parts, baseSeed)
	final := newBooster(data, slices.Concat(parts...), seed.Rand(baseSeed))
	for range count {
		final.addTree()
	}
	return &final.Model, heldOut
}

// chooseTreeCount returns the number of trees with the lowest error in cross-validation, and what those predict.
func chooseTreeCount(data *binned, parts [][]int, baseSeed uint64) (count int, heldOut []float64) {
	minGain := 0.0
	if data.binary {
		minGain = minBrierGain * float64(len(data.y))
	}
	var boosters []*booster
	for k := range parts {
		boosters = append(boosters, newBooster(data, stats.AllBut(parts, k), seed.Rand(baseSeed, k)))
	}
	lowest := math.Inf(1)
	for n := 0; n <= min(maxTrees, count+patience); n++ {
		total := 0.0
		predicted := make([]float64, len(data.y))
		for k, b := range boosters {
			for _, i := range parts[k] {
				predicted[i] = b.output(b.predicted[i])
				total += data.errorOn(i, predicted[i])
			}
			b.addTree()
		}
		if total < lowest-minGain {
			count, lowest, heldOut = n, total, predicted
		}
	}
	return count, heldOut
}

// errorOn returns the absolute error of a row's prediction, or for a probability the squared error.
func (d *binned) errorOn(row int, predicted float64) float64 {
	residual := d.y[row] - predicted
	if d.binary {
		return residual * residual
	}
	return math.Abs(residual)
}

// binned is rows whose inputs have been cut into bins.
type binned struct {
	x [][]float64
	y []float64
	// binary is set if y is 0 or 1.
	binary bool
	// cuts has each input's thresholds, rising. bins[input][row] counts those that the row's value is above.
	cuts [][]float64
	bins [][]uint8
}

func newBinned(x [][]float64, y []float64) *binned {
	d := &binned{x: x, y: y}
	for input := range x[0] {
		var known []float64
		for _, row := range x {
			if !math.IsNaN(row[input]) {
				known = append(known, row[input])
			}
		}
		slices.Sort(known)
		cuts := []float64{-math.MaxFloat64} // This cut parts the unknown from the known.
		for q := 1; q < maxCuts && len(known) > 0; q++ {
			cuts = append(cuts, known[q*len(known)/maxCuts])
		}
		cuts = slices.Compact(cuts)
		bins := make([]uint8, len(x))
		for i, row := range x {
			if !math.IsNaN(row[input]) {
				bin, _ := slices.BinarySearch(cuts, row[input])
				bins[i] = uint8(bin)
			}
		}
		d.cuts = append(d.cuts, cuts)
		d.bins = append(d.bins, bins)
	}
	return d
}

// booster grows a model on some of the rows, and keeps its predictions for all of them.
type booster struct {
	Model
	*binned
	rows      []int
	predicted []float64
	// residuals are clipped to ±limit, which makes the loss Huber's.
	residuals []float64
	limit     float64
	rng       *rand.Rand
}

func newBooster(data *binned, rows []int, rng *rand.Rand) *booster {
	b := &booster{binned: data, rows: rows, rng: rng, residuals: make([]float64, len(data.y))}
	if len(rows) > 0 {
		var y []float64
		for _, i := range rows {
			y = append(y, data.y[i])
		}
		b.Base, b.limit = stat.PopMeanStdDev(y, nil)
	}
	if data.binary {
		b.Base = linear.SmoothedLogit(b.Base, len(rows))
		b.limit = 1
		b.Logistic = true
	}
	b.predicted = slices.Repeat([]float64{b.Base}, len(data.y))
	return b
}

// curvature is the loss's second derivative, summed over the rows of a leaf.
func (b *booster) curvature(rows []int) float64 {
	if !b.binary {
		return float64(max(1, len(rows)))
	}
	sum := 1.0 // Starting at 1 keeps a leaf finite.
	for _, i := range rows {
		p := b.y[i] - b.residuals[i]
		sum += p * (1 - p)
	}
	return sum
}

// addTree fits a tree to the residuals of a random share of the rows, on a random share of the inputs.
func (b *booster) addTree() {
	var rows []int
	for _, i := range b.rows {
		if b.rng.Float64() < rowShare {
			rows = append(rows, i)
			residual := b.y[i] - b.output(b.predicted[i])
			b.residuals[i] = min(max(residual, -b.limit), b.limit)
		}
	}
	inputCount := int(math.Ceil(inputShare * float64(len(b.cuts))))
	inputs := b.rng.Perm(len(b.cuts))[:inputCount]
	const splits = 1<<depth - 1
	t := Tree{Inputs: make([]int, splits), Thresholds: make([]float64, splits), Leaves: make([]float64, splits+1)}
	b.grow(&t, 0, rows, inputs)
	b.Trees = append(b.Trees, t)
	for i, x := range b.x {
		b.predicted[i] += t.Leaves[t.leaf(x)]
	}
}

// grow fills in a node and all below it. If no split gains anything, every row goes left.
func (b *booster) grow(t *Tree, node int, rows, inputs []int) {
	total := 0.0
	for _, i := range rows {
		total += b.residuals[i]
	}
	if node >= len(t.Inputs) {
		t.Leaves[node-len(t.Inputs)] = learningRate * total / b.curvature(rows)
		return
	}
	t.Inputs[node], t.Thresholds[node] = b.bestSplit(rows, inputs, total)
	var left, right []int
	for _, i := range rows {
		if b.x[i][t.Inputs[node]] > t.Thresholds[node] {
			right = append(right, i)
		} else {
			left = append(left, i)
		}
	}
	b.grow(t, 2*node+1, left, inputs)
	b.grow(t, 2*node+2, right, inputs)
}

// bestSplit returns the cut that most lowers the squared residuals of some rows, whose residuals sum to total.
func (b *booster) bestSplit(rows, inputs []int, total float64) (input int, threshold float64) {
	threshold = math.MaxFloat64
	if len(rows) < 2*minLeaf {
		return input, threshold
	}
	n := float64(len(rows))
	best := total * total / n
	for _, candidate := range inputs {
		var sums, counts [maxCuts + 1]float64
		bins := b.bins[candidate]
		for _, i := range rows {
			sums[bins[i]] += b.residuals[i]
			counts[bins[i]]++
		}
		var sum, count float64
		for bin, cut := range b.cuts[candidate] {
			if counts[bin] == 0 { // its cut parts the rows as the one before does
				continue
			}
			sum += sums[bin]
			count += counts[bin]
			if n-count < minLeaf {
				break
			}
			if count < minLeaf {
				continue
			}
			gain := sum*sum/count + (total-sum)*(total-sum)/(n-count)
			if gain > best {
				best, input, threshold = gain, candidate, cut
			}
		}
	}
	return input, threshold
}
