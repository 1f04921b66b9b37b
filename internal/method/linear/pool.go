package linear

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/lists"
)

// Pool is some hundreds of rows that have no label. It is safe for concurrent use.
type Pool struct{ dual func() *dual }

// NewPool returns nil if the rows are too few to learn from.
func NewPool(rows []Row, inputs int) *Pool {
	const leastRows = 100
	if len(rows) < leastRows {
		return nil
	}
	return &Pool{sync.OnceValue(func() *dual {
		return newDual(rows, inputs, lines{rows: rows, inputs: inputs}.variance())
	})}
}

// refine moves a line by self-training. The line scores the pool, as widely as the targets spread but within their
// limits, and a second line learns those scores. That one also knows the inputs which go with the first one's in the
// pool, though no labelled row has them.
func (p *Pool) refine(line Model, labelled []Row, targets []float64, limits [2]float64) {
	const (
		// With so many labelled rows, the two lines count the same.
		balance = 400
		// trust is the share of the labelled rows' lead over the pool that is taken to be real.
		trust = 0.75
	)
	d := p.dual()
	scores := lists.Map(d.rows, line.At)
	mean, deviation := stat.PopMeanStdDev(scores, nil)
	if deviation < 1e-9 {
		return
	}
	lead := stat.Mean(lists.Map(labelled, line.At), nil) - mean
	stretch := Deviation(targets, limits[1]-limits[0]) / deviation
	middle := stat.Mean(targets, nil)
	for i, score := range scores {
		scores[i] = min(max(middle+stretch*(score-mean-trust*lead), limits[0]), limits[1])
	}

	second := d.solve(scores)
	secondMean, secondDeviation := stat.PopMeanStdDev(lists.Map(d.rows, second.At), nil)
	if secondDeviation < 1e-9 {
		return
	}
	// It is given the first line's mean and spread over the pool.
	floats.Scale(deviation/secondDeviation, second.Parameters)
	second.Parameters[0] += mean - secondMean*deviation/secondDeviation
	share := balance / float64(balance+len(labelled))
	floats.Scale(1-share, line.Parameters)
	floats.AddScaled(line.Parameters, share, second.Parameters)
}

// Deviation estimates the standard deviation of some scores on a scale of the given width. A few scores often miss the
// rare levels, so it is drawn towards a third of the width, as a few more would draw it.
func Deviation(scores []float64, width float64) float64 {
	const priorScores = 3
	count := float64(len(scores))
	return math.Sqrt((count*stat.PopVariance(scores, nil) + priorScores*width*width/9) / (count + priorScores))
}
