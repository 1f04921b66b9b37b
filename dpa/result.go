package dpa

import (
	"errors"
	"math"
	"path/filepath"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/training"
)

// Result is a trained model, with the evidence on how far to trust it.
type Result struct {
	Overview Overview
	Stages   []training.StageResult
	Folds    []Fold
	// Predictions has one for each score that was used, by a model that never saw it.
	Predictions []Prediction

	manifest   logs.Model
	weights    nn.Arrays
	pretrained []pretrained
}

// pretrained is the encoder after a stage, which reads the named features.
type pretrained struct {
	spec    nn.TowerSpec
	inputs  []string
	weights nn.Arrays
}

// Fold describes one round of cross-validation.
type Fold struct {
	Name string
	// Labels is the number of scores in its training folds.
	Labels int
	// Validation has each method's mean absolute error on the validation fold, before it was fitted to that too. Choose
	// among settings by this, and never by the predictions for the test fold.
	Validation map[string]float64
	// Mix has the weights of "ridge", "probe" and "network" in the model, and under its own name that of the baseline in it.
	Mix map[string]float64
}

// Prediction is a held-out estimate beside the true score.
type Prediction struct {
	Score Score
	// Estimate is the model's. Its interval comes from the other folds' errors.
	Estimate
	// Methods has the value from "model"; from its parts "network", and in a blend "probe"
	// and "ridge"; and from the baselines "mean", "percent-correct", "rasch", "linear" and "boosted".
	Methods map[string]float64
}

// MAE returns a method's mean absolute error over all the held-out predictions, or NaN if there is no such method.
func (r *Result) MAE(method string) float64 {
	total, n := 0.0, 0.0
	for _, p := range r.Predictions {
		if value, ok := p.Methods[method]; ok {
			total, n = total+math.Abs(value-p.Score.Value), n+1
		}
	}
	return total / n
}

var errNotTrained = errors.New("this result did not come from Train")

// Save writes the model, the mean of the folds' models, to a folder for [Open].
// The folder must be new, empty or an earlier model.
func (r *Result) Save(dir string) error {
	if r.weights == nil {
		return errNotTrained
	}
	return r.manifest.Save(dir, r.weights)
}

// SavePretrained writes the encoder after each stage to a folder in dir that is named for the stage.
func (r *Result) SavePretrained(dir string) error {
	for i, s := range r.pretrained {
		m := logs.Model{Window: r.manifest.Window, Tower: s.spec, Inputs: s.inputs, Codebook: r.manifest.Codebook}
		path := filepath.Join(dir, folder.SafeName(r.Stages[i].Name))
		if err := m.SaveEncoder(path, s.weights); err != nil {
			return err
		}
	}
	return nil
}
