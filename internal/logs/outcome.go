package logs

import (
	"encoding/json"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/drift"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/ml/nn"
)

// Outcome is the part of a model that predicts one thing about a student. Its prediction is the mean of those of
// its members.
type Outcome struct {
	// Name may be empty if there is only one outcome.
	Name string `json:"outcome,omitempty"`
	// Kind is that of its [Outcome.Target].
	Kind string `json:"kind"`
	// Encoding is that of its networks, if it has any. Its Inputs are those of the fine-tuned ones.
	Encoding
	// FrozenInputs names the features that the frozen encoder reads, if it has one.
	FrozenInputs []string `json:"frozen_inputs,omitempty"`
	// Members has one, which learned from every score. An older model has one for each fold of cross-validation.
	Members []Member `json:"members,omitempty"`
	// Calibration is for histories that run up to the test. Early, if set, is for those that were cut short.
	Calibration method.Calibration  `json:"calibration,omitzero"`
	Early       *method.Calibration `json:"early,omitempty"`
	// Bands, if there are any, take the place of Early. They are in order of their From.
	Bands []Band `json:"early_bands,omitempty"`
	// Counter is set if a member needs counts.
	Counter *Counter `json:"counter,omitempty"`
	// Extras and Typical may be nil.
	Extras  *Extras         `json:"extras,omitempty"`
	Typical *TypicalStudent `json:"usual,omitempty"`
	// Earlier has the typical student at some points on the way to the test, in order. It is empty for untimed logs.
	Earlier []TypicalStudent `json:"usual_earlier,omitempty"`
	// CourseTime is set if training's times counted from the start of a course, and were not dates.
	CourseTime bool `json:"course_time,omitempty"`
	// Tested describes the students that it was tested on.
	Tested *drift.Summary `json:"tested,omitempty"`
	Provenance
}

// Encoding describes an encoder.
type Encoding struct {
	Tower nn.TowerSpec `json:"tower,omitzero"`
	// Inputs names the features that it reads.
	Inputs []string `json:"inputs,omitempty"`
	// Span is set if it reads times. It is that of the schema that it was pre-trained with.
	Span float64 `json:"span,omitempty"`
	// Forecasts names the heads that pre-training left on it.
	Forecasts []string `json:"forecasts,omitempty"`
}

// Target returns what it predicts. It is nil only if the manifest is damaged.
func (o *Outcome) Target() method.Scalar {
	target, _ := method.NewScalar(o.Kind, method.Interval{Level: o.Calibration.Level, Range: o.Calibration.Range})
	return target
}

// Needs reports whether one of its methods needs an input.
func (o *Outcome) Needs(input method.Needs) bool {
	return slices.ContainsFunc(o.Members, func(m Member) bool { return m.needs()&input != 0 })
}

// Frozen describes the pre-trained encoder that it keeps.
func (o *Outcome) Frozen() Encoding {
	frozen := o.Encoding
	frozen.Inputs = o.FrozenInputs
	return frozen
}

// Finetuned describes the encoder of each of its networks.
func (o *Outcome) Finetuned() Encoding {
	finetuned := o.Encoding
	finetuned.Forecasts = nil
	return finetuned
}

// networks counts the fine-tuned networks of all its members.
func (o *Outcome) networks() (count int) {
	for _, m := range o.Members {
		count += len(m.Networks)
	}
	return count
}

// Band is the calibration for cut histories of at least From interactions. What a prediction says of its own error can
// differ altogether between the start of a course and its end.
type Band struct {
	From int `json:"from"`
	method.Calibration
}

// Provenance is what an outcome, or the next answer, keeps of the training that made it.
type Provenance struct {
	// Copies has the ways in which rows that are one interaction are told.
	Copies Copies `json:"copies,omitempty"`
	// Input is set if it was kept from an earlier model. It has the settings by which that one read files.
	Input json.RawMessage `json:"input,omitempty"`
	// Figures says how it did in its test. It may be empty.
	Figures metrics.Figures `json:"figures,omitempty"`
}

// Estimate calibrates a value that was predicted from n interactions. It weighs the outcome's two calibrations
// by whole, which is the probability that the history runs up to the test.
func (o *Outcome) Estimate(value, whole float64, n int) method.Estimate {
	target := o.Target()
	e := target.Estimate(o.Calibration, value, n)
	if o.Early == nil {
		return e
	}
	calibration := *o.Early
	for _, band := range o.Bands {
		if n >= band.From {
			calibration = band.Calibration
		}
	}
	early := target.Estimate(calibration, value, n)
	e.Value += (1 - whole) * (early.Value - e.Value)
	e.Low += (1 - whole) * (early.Low - e.Low)
	e.High += (1 - whole) * (early.High - e.High)
	return e
}
