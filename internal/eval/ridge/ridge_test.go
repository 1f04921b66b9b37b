package ridge

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func draw(rng *rand.Rand, n, features int) (rows [][]Entry) {
	for range n {
		var row []Entry
		for j := range features {
			row = append(row, Entry{Feature: j, Value: 1 + rng.NormFloat64()})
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
	mean, variance := meanAndVariance(rows, features)
	centred := mat.NewDense(n, features, nil)
	for i, row := range rows {
		targets[i] = 5 + row[0].Value - 2*row[1].Value + rng.NormFloat64()
		for _, e := range row {
			centred.Set(i, e.Feature, e.Value-mean[e.Feature])
		}
	}
	var gram mat.Dense
	gram.Mul(centred.T(), centred)
	if got := mat.Trace(&gram) / n; math.Abs(got-variance) > 1e-9 {
		t.Errorf("the spread is %g, want %g", variance, got)
	}
	for j := range features {
		gram.Set(j, j, gram.At(j, j)+penalty*variance)
	}
	var moments, want mat.VecDense
	moments.MulVec(centred.T(), mat.NewVecDense(n, targets))
	if err := want.SolveVec(&gram, &moments); err != nil {
		t.Fatal(err)
	}
	if got := fitLine(rows, features, targets).Weights; !floats.EqualApprox(got, want.RawVector().Data, 1e-3) {
		t.Errorf("got %v, want %v", got, want.RawVector().Data)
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
			if c.signal*(row[0].Value-1)+rng.NormFloat64() > 0 {
				shares[i] = []float64{0, 1}
			}
		}
		m := Fit(rows, c.features, shares, c.values)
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
