package dpa_test

import (
	"math"
	"testing"

	"github.com/edscore-go/edscore/dpa"
)

func TestAnUnknownMethodIsAnError(t *testing.T) {
	result := &dpa.Result{Predictions: []dpa.Prediction{
		{Score: dpa.Score{Value: 10}, Methods: map[string]float64{dpa.MethodModel: 11, dpa.MethodMean: 15}},
		{Score: dpa.Score{Value: 20}, Methods: map[string]float64{dpa.MethodModel: 17, dpa.MethodMean: 15}},
	}}
	if mae, err := result.LookupMAE(dpa.MethodModel); mae != 2 || err != nil {
		t.Errorf("got %v, %v; want 2", mae, err)
	}
	const want = `the result has no method "unknown"; it has mean, model`
	if _, err := result.LookupMAE("unknown"); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
	if mae := result.MAE("unknown"); !math.IsNaN(mae) {
		t.Errorf("MAE gave %v, want NaN", mae)
	}
	if _, err := new(dpa.Result).LookupMAE(dpa.MethodModel); err == nil {
		t.Error("a result with no predictions gave no error")
	}
}
