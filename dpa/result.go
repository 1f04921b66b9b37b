package dpa

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/training"
)

// Result is a trained model, with the evidence on how far to trust it.
type Result struct {
	Overview Overview
	Stages   []training.StageResult
	// Folds and Predictions repeat those of the first outcome that has scores.
	Folds       []Fold
	Predictions []Prediction
	// Outcomes has the evidence on each outcome of the scores, and then on the next answer if that was learned.
	Outcomes []Outcome

	manifest   logs.Model
	weights    nn.Arrays
	pretrained []pretrained
}

// The kinds of outcome.
const (
	// KindScore is a number, such as the result of a test.
	KindScore = "score"
	// KindYesNo is 1 for a yes and 0 for a no. The model predicts the probability of a yes.
	KindYesNo = "yes-no"
	// KindNextAnswer is whether each of a student's answers is right.
	KindNextAnswer = "next-answer"
)

// The methods that a [Prediction] has a value from.
const (
	// MethodModel is the model that is saved. By default it is a blend of the next three and the best baseline.
	MethodModel = "model"
	// MethodNetwork is the fine-tuned network.
	MethodNetwork = "network"
	// MethodRidge is ridge regression on summaries of a history. For the next answer, it is the logistic
	// regression that the network corrects.
	MethodRidge = "ridge"
	// MethodProbe is ridge regression on the summaries and on the frozen encoder's state.
	MethodProbe = "probe"

	// MethodMean is the baseline that predicts the mean of the training scores.
	MethodMean = "mean"
	// MethodPercentCorrect is the baseline that regresses on the share of right answers and on their number.
	MethodPercentCorrect = "percent-correct"
	// MethodRasch is the baseline that regresses on the student's ability in a Rasch model.
	MethodRasch = "rasch"
	// MethodLinear is the baseline that regresses on all the summaries.
	MethodLinear = "linear"
	// MethodBoosted is the baseline of boosted trees, on the summaries and on statistics of every feature.
	MethodBoosted = "boosted"
	// MethodLogistic is the baseline for the next answer: the "Best-LR" of Gervet et al. (2020).
	MethodLogistic = "logistic"
)

// TestFold is the Fold of a prediction's Score if its student is in the test cohort, or tests the next answer.
const TestFold = "test"

// Outcome is the evidence on one thing that the model predicts.
type Outcome struct {
	// Name is the Outcome of its scores. For the next answer it is the same as the Kind.
	Name string
	// Kind is [KindScore], [KindYesNo] or [KindNextAnswer].
	Kind  string
	Folds []Fold
	// Predictions has one for each score, by a model that never saw the student. With a test cohort it has only the
	// cohort's. For the next answer it has one for each answer of the test students, with the credit as the score.
	Predictions []Prediction
	// Earlier has predictions of the same scores from a quarter, half and three quarters of the way to the test.
	Earlier []Prediction
	// Forward is set if the scores span several terms. It is the evidence on a model that learned without the latest
	// term, and was tested on it. That is the better guide to the next term. Its Term says which it was.
	Forward *Outcome
	Term    string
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
	// Validation has each method's error on the validation fold, before it was fitted to that too. The error is the
	// mean absolute one, or for a probability the Brier score.
	// Choose among settings by this, never by the test predictions.
	Validation map[string]float64
	// Mix has the weight in the model of [MethodRidge], [MethodProbe], [MethodNetwork] and the best baseline.
	Mix map[string]float64
}

// Prediction is a held-out estimate beside the true score.
type Prediction struct {
	Score Score
	// Estimate is the model's. Its interval comes from the other folds' errors.
	Estimate
	// Methods has the value from each method, under names such as [MethodModel]. A model that is no blend
	// lacks [MethodRidge] and [MethodProbe]. The next answer's only baselines are [MethodMean] and [MethodLogistic].
	Methods map[string]float64
	// Progress is the share of the way to the test at which it was made. It is 1 except in [Outcome.Earlier].
	Progress float64
	// At is the moment of an earlier prediction, unless that was made after a number of interactions. Elapsed is then
	// the time since the start of the course, or if times are dates since the student's first interaction.
	At      time.Time
	Elapsed time.Duration
}

// MAE is [Result.LookupMAE], with NaN in place of an error.
func (r *Result) MAE(method string) float64 {
	mae, err := r.LookupMAE(method)
	if err != nil {
		return math.NaN()
	}
	return mae
}

// LookupMAE returns a method's mean absolute error over all the Predictions.
// If the result has no such method, the error names those that it has.
func (r *Result) LookupMAE(method string) (float64, error) {
	if len(r.Predictions) == 0 {
		return 0, errors.New("the result has no predictions of scores")
	}
	var total, count float64
	for _, p := range r.Predictions {
		if value, ok := p.Methods[method]; ok {
			total += math.Abs(value - p.Score.Value)
			count++
		}
	}
	if count == 0 {
		methods := slices.Sorted(maps.Keys(r.Predictions[0].Methods))
		return 0, fmt.Errorf("the result has no method %q; it has %s", method, strings.Join(methods, ", "))
	}
	return total / count, nil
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
// Either that folder or dir can be the Base of another run.
func (r *Result) SavePretrained(dir string) error {
	for i, stage := range r.pretrained {
		m := logs.Model{
			Window:   r.manifest.Window,
			Outcome:  logs.Outcome{Tower: stage.spec, Inputs: stage.inputs},
			Codebook: r.manifest.Codebook,
		}
		path := filepath.Join(dir, folder.SafeName(r.Stages[i].Name))
		if err := m.SaveEncoder(path, stage.weights); err != nil {
			return err
		}
	}
	return nil
}
