package linear

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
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
		gram.Set(j, j, gram.At(j, j)+0.7*variance)
	}
	var moments, want mat.VecDense
	moments.MulVec(centred.T(), mat.NewVecDense(n, targets))
	if err := want.SolveVec(&gram, &moments); err != nil {
		t.Fatal(err)
	}
	// Copies of the rows, with as many times the penalty, have the same solution. They are too many for the dual.
	for _, copies := range []int{1, 20} {
		problem := lines{
			rows:    slices.Repeat(rows, copies),
			inputs:  features,
			targets: [][]float64{slices.Repeat(targets, copies)},
			penalty: 0.7 * float64(copies),
		}
		got, err := problem.fitOnce(t.Context())
		if err != nil || !floats.EqualApprox(got[0].Weights(), want.RawVector().Data, 2e-3) {
			t.Errorf("%d copies: got %v (%v), want %v", copies, got, err, want.RawVector().Data)
		}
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
		data := RidgeData{Rows: rows, Inputs: c.features, Shares: shares, Values: c.values, Parts: parts, Penalty: 0.7}
		data.Units = lists.Map(stats.Indexes(len(rows)), strconv.Itoa)
		m, _, err := data.Fit(t.Context())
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

func TestLeavingOutInClosedFormIsFittingAgain(t *testing.T) {
	const n, features, penalty = 12, 5, 2
	rng := rand.New(rand.NewPCG(1, 2))
	rows := draw(rng, n, features)
	y := lists.Map(rows, func(row Row) float64 { return 5 + float64(row[0].Value) + rng.NormFloat64() })
	x := lists.Map(
		rows,
		func(row Row) []float64 { return lists.Map(row, func(e Entry) float64 { return float64(e.Value) }) },
	)
	groups := [][]int{{0, 3, 7}, {1}, {2, 4, 5, 6}, {8, 9, 10, 11}}

	all := NewNormal(x, y)
	byNormal := all.leaveOut(func(int) float64 { return penalty }, x, y, groups)
	for k, group := range groups {
		others := stats.AllBut(groups, k)
		again := newDual(stats.Pick(rows, others), features, penalty).solve(stats.Pick(y, others))
		if got, want := newDual(
			rows,
			features,
			penalty,
		).without(
			group,
			y,
		), lists.Map(
			stats.Pick(rows, group),
			again.At,
		); !floats.EqualApprox(
			got,
			want,
			1e-8,
		) {
			t.Errorf("the dual gives %v, want %v", got, want)
		}

		// Fewer rows are standardised by other scales, which these penalties undo.
		fewer := NewNormal(stats.Pick(x, others), stats.Pick(y, others))
		line := fewer.Solve(func(j int) float64 {
			ratio := fewer.scales[j] / all.scales[j]
			return penalty * ratio * ratio
		})
		if got, want := stats.Pick(
			byNormal,
			group,
		), lists.Map(
			stats.Pick(x, group),
			line.Predict,
		); !floats.EqualApprox(
			got,
			want,
			1e-8,
		) {
			t.Errorf("the normal equations give %v, want %v", got, want)
		}
	}
}

// Inputs 0 and 1 say the same in the pool, but no labelled row has input 1.
func TestAPoolTeachesAnInputThatNoLabelledRowHas(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	rowOf := func(good, both float64) Row { return DenseRow([]float64{good, good * both, rng.NormFloat64()}) }
	data := RidgeData{Inputs: 3, Values: []float64{0, 1}, Penalty: 1}
	var unlabelled []Row
	for i := range 200 {
		good := float64(i % 2)
		unlabelled = append(unlabelled, rowOf(good, 1))
		if i < 20 {
			data.Rows = append(data.Rows, rowOf(good, 0))
			data.Shares = append(data.Shares, []float64{1 - good, good})
		}
	}
	for pool, want := range map[*Pool]float64{nil: 0, NewPool(unlabelled, 3): 0.9} {
		data.Pool = pool
		m, _, err := data.Fit(t.Context())
		if weights := m.Lines[0].Weights(); err != nil || math.Abs(weights[1]/weights[0]-want) > 0.1 {
			t.Errorf("the weights are %.2f (%v), and the second should be %v of the first", weights, err, want)
		}
	}
}

func TestAFewUnluckyLabelsKeepTheOrderOfALink(t *testing.T) {
	x := []float64{-1, -1, -1, 1, 1, 1}
	y := []float64{1, 1, 0, 0, 0, 1}
	few := FitLink(x, y, Link{Slope: 1}, 1)
	many := FitLink(slices.Repeat(x, 500), slices.Repeat(y, 500), Link{Slope: 1}, 1)
	if few.Slope < 0.3 || many.Slope <= 0 || many.Slope > 0.03 {
		t.Errorf("the slope is %.3f from six labels, and %.3f from 3,000", few.Slope, many.Slope)
	}
}
