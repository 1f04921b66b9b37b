package sciedbert

import (
	"errors"
	"math"
	"path/filepath"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/study/evidence"
	"github.com/edscore-go/edscore/training"
)

// Result is a trained model, and how it did on answers that it never saw.
type Result struct {
	Overview Overview
	Stages   []training.StageResult
	// HeldOut has a case for each test answer, or for each of its criteria. Package evaluate judges it.
	// Choose between settings by its Validation, never by the test.
	HeldOut heldout.Table

	model      *answers.Model
	encoders   []nn.Arrays
	pretrained []*checkpoint
}

// Some of the methods that [Result.HeldOut] lists.
const (
	// MethodModel is the model that is saved.
	MethodModel = heldout.Model
	// MethodMajority is the baseline that always gives an item's commonest score.
	MethodMajority = "majority"
	// methodPrevious is the model in [Config.From], on the items that it can score.
	methodPrevious = "previous"
)

// Two of the metrics of results.csv.
const (
	// MetricAccuracy is the share of answers that get the first rater's score.
	MetricAccuracy = "accuracy"
	// MetricQWK is quadratic weighted kappa, which needs a scale that has an order.
	MetricQWK = "qwk"
)

// Mean returns the mean of a method's metric, over the items and folds where that is defined. It is NaN if there are
// none.
func (r *Result) Mean(method, metric string) float64 {
	tested, err := evidence.NewAnswers(r.HeldOut, "")
	if err != nil {
		return math.NaN()
	}
	return tested.Mean(method, evidence.Metric(metric))
}

var errNotTrained = errors.New("this result has no model: it did not come from Train, or there were no scored answers")

// Save writes the model that was tested, or with cross-validation the first fold's, as
// a folder for [Open]. The folder must be new, empty or a model, which is then replaced.
func (r *Result) Save(dir string) error {
	if r.model == nil {
		return errNotTrained
	}
	return r.model.Save(dir, r.encoders)
}

// SavePretrained writes the encoder after each stage, with cross-validation the first fold's, to a folder
// in dir that is named for the stage. Hugging Face transformers loads one, and it can be the Base of another run.
func (r *Result) SavePretrained(dir string) error {
	for i, stage := range r.pretrained {
		if err := stage.save(filepath.Join(dir, folder.SafeName(r.Stages[i].Name))); err != nil {
			return err
		}
	}
	return nil
}
