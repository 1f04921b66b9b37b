package sciedbert

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/training"
)

// Result is a trained model, and how it did on answers that it never saw.
type Result struct {
	Overview Overview
	Stages   []training.StageResult
	// Predictions has one for each test answer. It is empty if the fit is untested.
	Predictions []Prediction
	// Agreements has one for each method, on each item of each fold.
	Agreements []Agreement
	// Totals has the agreements on the total of each rubric, as the item ITEM/total. [Result.Mean] leaves them out.
	Totals []Agreement
	// Validation is the mean over items of the QWK, or for labels the accuracy, on
	// validation data. Choose between settings by this, never by the test figures.
	Validation float64
	// NewItemValidation is that figure for all the answers to held-out questions. It is set if Overview has a NewItem.
	NewItemValidation float64

	model      *answers.Model
	encoders   []nn.Arrays
	pretrained []*checkpoint
}

// The methods that score the test answers.
const (
	// MethodModel is the model that is saved.
	MethodModel = "model"
	// MethodNetwork is the model without its n-grams.
	MethodNetwork = "network"
	// MethodTFIDF is the baseline of logistic regression on word and character n-grams.
	MethodTFIDF = "tfidf"
	// MethodMajority is the baseline that always gives an item's commonest score.
	MethodMajority = "majority"
	// MethodPrevious is the model in [Config.From], on the items that it can score.
	MethodPrevious = "previous"
)

// Prediction is a test answer, and the score that each method gave it.
type Prediction struct {
	Answer Scored
	// Fold is empty unless the run was cross-validated.
	Fold  string
	Model Score
	// Methods has the level from each method, under names such as [MethodModel].
	// It is nil if the model can't score the answer's item.
	Methods map[string]string
}

// Mean is [Result.LookupMean], with NaN in place of an error.
func (r *Result) Mean(method, metric string) float64 {
	mean, err := r.LookupMean(method, metric)
	if err != nil {
		return math.NaN()
	}
	return mean
}

// LookupMean returns the mean of a method's metric, over the items and folds where that is defined. If the result
// has no such method, or the metric is defined nowhere, the error names those that there are.
func (r *Result) LookupMean(method, metric string) (float64, error) {
	if len(r.Agreements) == 0 {
		return 0, errors.New("the result has no test answers")
	}
	methods := map[string]bool{}
	defined := map[string]bool{}
	var total, count float64
	for _, a := range r.Agreements {
		methods[a.Method] = true
		if a.Method != method {
			continue
		}
		for name := range a.Metrics {
			defined[name] = true
		}
		if value, ok := a.Metrics[metric]; ok {
			total += value
			count++
		}
	}
	if !methods[method] {
		return 0, fmt.Errorf("the result has no method %q; it has %s", method, listOf(methods))
	}
	if count == 0 {
		return 0, fmt.Errorf("the method %s has no metric %q; it has %s", method, metric, listOf(defined))
	}
	return total / count, nil
}

func listOf(names map[string]bool) string { return strings.Join(slices.Sorted(maps.Keys(names)), ", ") }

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
