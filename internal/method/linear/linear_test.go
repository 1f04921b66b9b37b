package linear

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestLogisticRecoversWeightsAndKeepsThePriorOfAnUnusedInput(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	want := Model{Outputs: 1, Parameters: []float64{-0.5, 2, 7}}
	var rows []Row
	var targets []float64
	for range 20_000 {
		row := Row{{Input: 0, Value: float32(rng.NormFloat64())}}
		rows = append(rows, row)
		targets = append(targets, Sigmoid(want.At(row)))
	}
	got, err := Problem{
		Rows:    rows,
		Inputs:  2,
		Loss:    Logistic(targets),
		Penalty: 1,
		Prior:   []float64{0, 7},
	}.Solve(
		t.Context(),
	)
	if err != nil || !floats.EqualApprox(got.Parameters, want.Parameters, 0.01) {
		t.Errorf("got %v (%v), want %v", got, err, want)
	}
}

func TestACancelledFitIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Problem{
		Rows:    []Row{{{Input: 0, Value: 1}}},
		Inputs:  1,
		Loss:    Logistic([]float64{1}),
		Penalty: 1,
	}.Solve(
		ctx,
	)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestLeastSquaresRecoversALine(t *testing.T) {
	x := [][]float64{{0, 5, 1}, {1, 5, 0}, {2, 5, 4}, {5, 5, 3}}
	l := NewNormal(x, []float64{9, 12, 10, 17}).Solve(func(int) float64 { return 1e-6 }) // 10 + 2a − c
	if got := l.Predict([]float64{10, 99, math.NaN()}); math.Abs(got-28) > 1e-3 {
		t.Errorf("got %g, want 28: a constant input counts for nothing, and an unknown one as its mean", got)
	}
}
