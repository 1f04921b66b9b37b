package logs

import "github.com/edscore-go/edscore/internal/ml/nn"

// Outcome is the part of a model that predicts one thing about a student. It is an ensemble, whose
// prediction is the mean of those of its members.
type Outcome struct {
	// Name may be empty if there is only one outcome.
	Name string `json:"outcome,omitempty"`
	// YesNo is set if what it predicts is the probability of yes.
	YesNo bool         `json:"yes_no,omitempty"`
	Tower nn.TowerSpec `json:"tower"`
	// Inputs names the features that the fine-tuned networks read.
	Inputs []string `json:"inputs"`
	// FrozenInputs names the features that the frozen encoder reads. It is nil unless the model is a blend.
	FrozenInputs []string `json:"frozen_inputs"`
	// Members has one for each fold of cross-validation.
	Members []Member `json:"members,omitempty"`
	// Calibration is for histories that run up to the test. Early, if set, is for those that were cut short.
	Calibration Calibration  `json:"calibration,omitzero"`
	Early       *Calibration `json:"early,omitempty"`
	// Counter is set if a member has trees.
	Counter *Counter `json:"counter,omitempty"`
	// Extras and Typical are nil in a model of format 1.
	Extras  *Extras         `json:"extras,omitempty"`
	Typical *TypicalStudent `json:"usual,omitempty"`
}

// Estimate calibrates a value that was predicted from n interactions. It weighs the outcome's two calibrations
// by whole, which is the probability that the history runs up to the test.
func (o *Outcome) Estimate(value, whole float64, n int) Estimate {
	e := o.Calibration.Estimate(value, n)
	if o.Early == nil {
		return e
	}
	early := o.Early.Estimate(value, n)
	e.Value += (1 - whole) * (early.Value - e.Value)
	e.Low += (1 - whole) * (early.Low - e.Low)
	e.High += (1 - whole) * (early.High - e.High)
	return e
}
