package dpa

import (
	"errors"
	"math"
	"path/filepath"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/training"
)

// Result is a trained model, with the evidence on how far to trust it.
type Result struct {
	Overview Overview
	Stages   []training.StageResult
	// HeldOut has a case for each score, by a model that never saw the student. With a test cohort it has only the
	// cohort's. For the next answer it has one for each answer of the test students. Package evaluate judges it.
	HeldOut heldout.Table

	manifest   logs.Model
	weights    nn.Arrays
	pretrained []stageEncoder
	copies     logs.Copies
}

// Two of the methods that [Result.HeldOut] lists.
const (
	// MethodModel is the model that is saved.
	MethodModel = heldout.Model
	// MethodMean is the baseline that predicts the mean of the training scores.
	MethodMean = "mean"
)

// stageEncoder is the encoder after a stage.
type stageEncoder struct {
	logs.Encoding
	weights nn.Arrays
}

// MAE returns a method's mean absolute error on the first outcome. It is NaN if there is no such method.
func (r *Result) MAE(method string) float64 {
	var total, count float64
	for _, c := range r.HeldOut.Cases {
		if p, ok := c.By[method]; ok && c.Target == r.HeldOut.Cases[0].Target {
			total += math.Abs(p.Value - c.Truth.Value)
			count++
		}
	}
	return total / count
}

var errNotTrained = errors.New("this result did not come from Train")

// Save writes the model, which learned from all the scores, to a folder for [Open].
// The folder must be new, empty or an earlier model.
func (r *Result) Save(dir string) error {
	if r.weights == nil {
		return errNotTrained
	}
	if len(r.manifest.Outcomes) == 0 && r.manifest.Next == nil {
		return errors.New("the run only pre-trained, so it has no model; use SavePretrained")
	}
	return r.manifest.Save(dir, r.weights)
}

// SavePretrained writes the encoder after each stage to a folder in dir that is named for the stage.
// Either that folder or dir can be the Base of another run.
func (r *Result) SavePretrained(dir string) error {
	for i, stage := range r.pretrained {
		m := logs.Model{
			Window:     r.manifest.Window,
			Pretrained: &stage.Encoding,
			Copies:     r.copies,
			Codebook:   r.manifest.Codebook,
		}
		path := filepath.Join(dir, folder.SafeName(r.Stages[i].Name))
		if err := m.SaveEncoder(path, stage.weights); err != nil {
			return err
		}
	}
	return nil
}
