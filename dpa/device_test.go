package dpa_test

import (
	"math"
	"testing"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

// trainOn learns enough that a broken device or precision would show.
func trainOn(t *testing.T, options training.Options) *dpa.Result {
	t.Helper()
	config := tiny()
	config.Model.Dropout = new(0.0)
	config.Model.Recompute = true // devices draw different masks
	config.Pretrain = append(config.Pretrain, training.Stage{
		Objective:    pretrain.AE{},
		Steps:        60,
		Batch:        8,
		LearningRate: 0.02,
	})
	result, err := dpa.Train(t.Context(), students(120), config, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func convergesAlike(t *testing.T, got, want *dpa.Result) {
	t.Helper()
	g, w := got.Stages[1], want.Stages[1]
	if g.After == w.After || math.Abs(g.After-w.After) > 0.05*(w.Before-w.After) {
		t.Errorf("the held-out loss went from %g to %g, and on the CPU in fp32 from %g to %g",
			g.Before, g.After, w.Before, w.After)
	}
}

func TestBFloat16Converges(t *testing.T) {
	t.Parallel()
	want := trainOn(t, training.Options{Device: "cpu", Precision: "fp32"})
	convergesAlike(t, trainOn(t, training.Options{Precision: "bf16"}), want)
}
