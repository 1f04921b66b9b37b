package dpa_test

import (
	"math"
	"slices"
	"testing"

	"github.com/edscore-go/edscore/dpa"
	sdk "github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/simulate"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

// students simulates n students with at most 60 interactions, of whom the first two thirds have a score.
func students(n int) (data dpa.Data) {
	world := simulate.New(1, 30)
	for i := range n {
		h, score := world.Student(i)
		h.Interactions = h.Interactions[max(0, len(h.Interactions)-60):]
		data.Histories = append(data.Histories, h)
		if i < 2*n/3 {
			data.Scores = append(data.Scores, score)
		}
	}
	return data
}

// tiny is a configuration that trains in a fraction of a second.
func tiny() dpa.Config {
	size := dpa.Size{Layers: 1, Hidden: 8, Heads: 1, FeedForward: 16}
	return dpa.Config{
		Seed:     1,
		Model:    dpa.Model{Window: 48, Embedding: 8, Size: size, Generator: size, HeadWidth: 4, RandomFeatures: 8},
		Pretrain: []training.Stage{{Name: "dpa", Objective: pretrain.DPA{}, Steps: 6, Batch: 8}},
		Finetune: dpa.Finetune{Steps: 4, Every: 2, Batch: 8, LearningRate: 0.01, Cutoffs: new(0)},
	}
}

// train keeps to the CPU, since many tests demand the same bits from two runs.
func train(t testing.TB, data dpa.Data, config dpa.Config) *dpa.Result {
	t.Helper()
	result, err := dpa.Train(t.Context(), data, config, training.Options{Device: training.DeviceCPU})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// open saves a result and opens it again.
func open(t *testing.T, result *dpa.Result) (predictor *sdk.Predictor, dir string) {
	t.Helper()
	dir = t.TempDir()
	if err := result.Save(dir); err != nil {
		t.Fatal(err)
	}
	predictor, err := dpa.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = predictor.Close() })
	return predictor, dir
}

func predict(t *testing.T, p *sdk.Predictor, histories ...dpa.History) []sdk.Estimate {
	t.Helper()
	estimates, err := p.Predict(t.Context(), histories)
	if err != nil {
		t.Fatal(err)
	}
	return estimates
}

// same allows for rounding in float32, on scores of up to 990.
func same(a, b []sdk.Estimate) bool {
	return slices.EqualFunc(a, b, func(a, b sdk.Estimate) bool {
		distance := math.Abs(a.Value-b.Value) + math.Abs(a.Low-b.Low) + math.Abs(a.High-b.High)
		return distance < 1e-3 && a.Interactions == b.Interactions && a.Note == b.Note
	})
}
