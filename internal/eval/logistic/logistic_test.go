package logistic

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"
)

func TestFitRecoversWeightsAndKeepsThePriorOfAnUnusedInput(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	want := []float64{-0.5, 2, 7}
	var rows [][]Entry
	var targets []float64
	for range 20_000 {
		row := []Entry{{Input: 0, Value: 1}, {Input: 1, Value: float32(rng.NormFloat64())}}
		rows = append(rows, row)
		targets = append(targets, Sigmoid(Dot(row, want)))
	}
	for j, got := range Fit(rows, targets, []float64{0, 0, 7}) {
		if math.Abs(got-want[j]) > 0.01 {
			t.Errorf("weight %d is %v, want %v", j, got, want[j])
		}
	}
}

func TestACancelledFitGivesNoWeights(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	weights, err := FitContext(ctx, [][]Entry{{{Input: 0, Value: 1}}}, []float64{1}, []float64{0})
	if weights != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", weights, err)
	}
}
