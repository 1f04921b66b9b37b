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
	// Folds and Predictions are those of the first outcome that has scores.
	Folds       []Fold
	Predictions []Prediction
	// Outcomes has each outcome of the scores, and then the next answer if that was learned.
	Outcomes []Outcome

	manifest   logs.Model
	weights    nn.Arrays
	pretrained []pretrained
}

// The kinds of outcome.
const (
	KindScore      = "score"
	KindYesNo      = "yes-no"
	KindNextAnswer = "next-answer"
)

// Outcome is the evidence on one thing that the model predicts.
type Outcome struct {
	// Name is that of its scores, or for the next answer the same as the Kind.
	Name, Kind string
	Folds      []Fold
	// Predictions has one for each score that was used, or for each of the test cohort's, by a model that never saw the
	// student. For the next answer it has one for each answer of the test students, with the credit as the score.
	Predictions []Prediction
	// Earlier has predictions of the same scores from a quarter, half and three quarters of the way to the test.
	Earlier []Prediction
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
	// Validation has each method's error on the validation fold, before it was fitted to that too: the mean absolute error,
	// or for a probability the Brier score. Choose among settings by this, and never by the predictions for the test fold.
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
	// For the next answer the part is "ridge", and the baselines are "mean" and "logistic".
	Methods map[string]float64
	// Progress is the share of the way to the test at which it was made. It is 1 but in [Outcome.Earlier].
	Progress float64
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
	if len(r.weights) == 0 {
		return errors.New("the run only pre-trained, so it has no model; use SavePretrained")
	}
	return r.manifest.Save(dir, r.weights)
}

// SavePretrained writes the encoder after each stage to a folder in dir that is named for the stage.
func (r *Result) SavePretrained(dir string) error {
	for i, s := range r.pretrained {
		m := logs.Model{Window: r.manifest.Window, Codebook: r.manifest.Codebook}
		m.Tower, m.Inputs = s.spec, s.inputs
		path := filepath.Join(dir, folder.SafeName(r.Stages[i].Name))
		if err := m.SaveEncoder(path, s.weights); err != nil {
			return err
		}
	}
	return nil
}
