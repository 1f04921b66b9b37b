package trees

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/eval/stats"
)

// draw makes rows of four inputs, of which the last is often unknown.
func draw(n int, from uint64, truth func(x []float64) float64) (x [][]float64, y []float64, parts [][]int) {
	rng := rand.New(rand.NewPCG(from, 0))
	parts = make([][]int, 5)
	for i := range n {
		row := []float64{rng.Float64(), rng.Float64(), rng.Float64(), rng.Float64()}
		if rng.IntN(3) == 0 {
			row[3] = math.NaN()
		}
		x = append(x, row)
		y = append(y, truth(row)+rng.NormFloat64())
		parts[i%5] = append(parts[i%5], i)
	}
	return x, y, parts
}

// noiseMAE is the mean absolute value of a standard normal variable, which no model can beat.
var noiseMAE = math.Sqrt(2 / math.Pi)

func TestTreesReachTheNoiseAndKnowTheirError(t *testing.T) {
	for name, truth := range map[string]func([]float64) float64{
		"noise":       func([]float64) float64 { return 3 },
		"interaction": func(x []float64) float64 { return 8 * x[0] * math.Round(x[1]) },
		"unknowns":    func(x []float64) float64 { return 5 * stats.Indicator(math.IsNaN(x[3])) },
	} {
		x, y, parts := draw(3000, 1, truth)
		m, heldOut := Fit(x, y, parts, 1)
		expected := floats.Distance(heldOut, y, 1) / float64(len(y))
		if err := m.Check(4); err != nil {
			t.Fatal(err)
		}
		x, y, _ = draw(10000, 2, truth)
		got := 0.0
		for i := range x {
			got += math.Abs(m.Predict(x[i])-y[i]) / float64(len(x))
		}
		if got > 1.08*noiseMAE || math.Abs(got-expected) > 0.04 {
			t.Errorf("%s: %d trees miss by %.3f and expected %.3f; the noise alone is %.3f",
				name, len(m.Trees), got, expected, noiseMAE)
		}
	}
}

func TestCheckRefusesAnInputOutOfRange(t *testing.T) {
	m := Model{Trees: []Tree{{Inputs: []int{2}, Thresholds: []float64{0}, Leaves: []float64{1, 2}}}}
	if m.Check(3) != nil || m.Check(2) == nil {
		t.Error("input 2 needs a row of three")
	}
}
