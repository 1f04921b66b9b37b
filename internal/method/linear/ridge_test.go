package linear

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/edscore-go/edscore/internal/eval/stats"
)

func draw(rng *rand.Rand, n, features int) (rows []Row) {
	for range n {
		var row Row
		for j := range features {
			row = append(row, Entry{Input: int32(j), Value: float32(1 + rng.NormFloat64())})
		}
		rows = append(rows, row)
	}
	return rows
}

func TestLineIsTheClosedForm(t *testing.T) {
	const n, features = 30, 8
	rng := rand.New(rand.NewPCG(1, 2))
	rows := draw(rng, n, features)
	targets := make([]float64, n)
	mean := make([]float64, features)
	for _, e := range slices.Concat(rows...) {
		mean[e.Input] += float64(e.Value) / n
	}
	centred := mat.NewDense(n, features, nil)
	for i, row := range rows {
		targets[i] = 5 + float64(row[0].Value-2*row[1].Value) + rng.NormFloat64()
		for j, e := range row {
			centred.Set(i, j, float64(e.Value)-mean[j])
		}
	}
	var gram mat.Dense
	gram.Mul(centred.T(), centred)
	variance := mat.Trace(&gram) / n
	for j := range features {
		gram.Set(j, j, gram.At(j, j)+ridgePenalty*variance)
	}
	var moments, want mat.VecDense
	moments.MulVec(centred.T(), mat.NewVecDense(n, targets))
	if err := want.SolveVec(&gram, &moments); err != nil {
		t.Fatal(err)
	}
	got, err := fitLine(t.Context(), rows, features, targets)
	if err != nil || !floats.EqualApprox(got.Weights(), want.RawVector().Data, 1e-3) {
		t.Errorf("got %v (%v), want %v", got.Weights(), err, want.RawVector().Data)
	}
}

// With more features than rows a line fits any labels, so its logits are honest only if
// they were scaled on held-out rows.
func TestLogitsAreSureOnlyOfWhatHolds(t *testing.T) {
	for _, c := range []struct {
		name        string
		values      []float64
		features    int
		signal      float64
		least, most float64
	}{
		{"noise on a scale", []float64{0, 1}, 300, 0, 0.5, 0.62},
		{"noise as labels", nil, 300, 0, 0.5, 0.62},
		{"a signal on a scale", []float64{0, 1}, 5, 20, 0.85, 1},
		{"a signal as labels", nil, 5, 20, 0.85, 1},
	} {
		rng := rand.New(rand.NewPCG(3, 4))
		rows := draw(rng, 200, c.features)
		shares := make([][]float64, 200)
		for i, row := range rows {
			shares[i] = []float64{1, 0}
			if c.signal*float64(row[0].Value-1)+rng.NormFloat64() > 0 {
				shares[i] = []float64{0, 1}
			}
		}
		parts := slices.Collect(slices.Chunk(stats.Indexes(len(rows)), 40))
		m, err := RidgeData{
			Rows:   rows,
			Inputs: c.features,
			Shares: shares,
			Values: c.values,
			Parts:  parts,
		}.Fit(
			t.Context(),
		)
		if err != nil {
			t.Fatal(err)
		}
		confidence := 0.0
		for _, row := range draw(rng, 500, c.features) {
			logits := m.Logits(row)
			confidence += math.Exp(floats.Max(logits)-floats.LogSumExp(logits)) / 500
			if got := m.Line(1).At(row); math.Abs(got-logits[1]) > 1e-9 {
				t.Fatalf("%s: a level's line gives %g, and its logit is %g", c.name, got, logits[1])
			}
		}
		if confidence < c.least || confidence > c.most {
			t.Errorf("%s: mean confidence is %.3f", c.name, confidence)
		}
	}
}
