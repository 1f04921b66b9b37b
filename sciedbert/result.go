package sciedbert

import (
	"errors"
	"path/filepath"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/training"
)

// Result is a trained model, and how it did on answers that it never saw.
type Result struct {
	Overview Overview
	Stages   []training.StageResult
	// Predictions has every test answer, which is none if the fit is untested, and Agreements every method on every item of every fold.
	Predictions []Prediction
	Agreements  []Agreement
	// Totals has the agreements on the total of each rubric, as the item ITEM/total. [Result.Mean] leaves them out.
	Totals []Agreement
	// Validation is the mean over items of the QWK, or for labels the accuracy, on
	// validation data. Choose between settings by this, never by the test figures.
	Validation float64
	// NewItemValidation is that figure for the answers to held-out questions, all together, if Overview has a NewItem.
	NewItemValidation float64

	model      *model
	encoders   []nn.Arrays
	pretrained []*checkpoint
}

// Prediction is a test answer, and the score that each method gave it.
type Prediction struct {
	Answer Scored
	// Fold is empty unless the run was cross-validated.
	Fold  string
	Model Score
	// Methods has the level from "model"; from "network", which is the model without its
	// n-grams; and from the baselines "tfidf" and "majority". With Config.From, "previous" has the earlier model's, if it can score the item.
	Methods map[string]string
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
