package main

import (
	"testing"

	"github.com/edscore-go/edscore/pretrain/pretraintest"
)

func TestConformance(t *testing.T) { pretraintest.Test(t, future{}) }

func TestItLearns(t *testing.T) {
	result, err := train(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if stage := result.Stages[0]; !(stage.After < stage.Before/2) {
		t.Errorf("the held-out loss went from %g to %g", stage.Before, stage.After)
	}
	if model, mean := result.MAE("model"), result.MAE("mean"); !(model < mean/2) {
		t.Errorf("the model misses by %g, and the mean by %g", model, mean)
	}
}
