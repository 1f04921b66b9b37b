package logs

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/method"
)

// Methods lists the ways to predict an outcome. Each file method_*.go adds its own.
var Methods method.Catalogue[method.Scalar, Evidence, float64]

type (
	entry      = method.Entry[method.Scalar, Evidence, float64]
	fitter     = method.Method[Evidence, float64]
	fitted     = method.Fitted[Evidence, float64]
	selfTested = method.SelfTested[Evidence, float64]
	// Set is what a method learns an outcome from.
	Set = method.Set[Evidence]
)

// Evidence is what methods read of one history. A costly field is empty unless one of them needs it.
type Evidence struct {
	// Summaries is from [Codebook.Summarise], followed by what [Extras.Describe] returns.
	Summaries []float64
	// Moment is from [Extras.Moment].
	Moment []float64
	// Pooled is the frozen encoder's state, and Forecasts what its heads say of the student's future.
	Pooled, Forecasts []float64
	// Counts is a [Counter]'s description.
	Counts []float64
	// Network is the mean prediction of the member's fine-tuned networks.
	Network float64
}

// SetFrozen takes what [Encoder.Describe] gives for an encoder that has so many forecasts.
func (e *Evidence) SetFrozen(described []float64, forecasts int) {
	e.Pooled = described[:len(described)-forecasts]
	e.Forecasts = described[len(e.Pooled):]
}

// WithoutMoment returns the evidence as it is when the time of asking is not given.
func (e Evidence) WithoutMoment() Evidence {
	e.Summaries = slices.Clone(e.Summaries)
	e.Summaries[SummaryGap] = math.NaN()
	e.Moment = slices.Repeat([]float64{math.NaN()}, len(e.Moment))
	return e
}

// Member is a model of an outcome, without its networks' weights.
type Member struct {
	// Networks has the scaling of each of its fine-tuned networks.
	Networks []method.Scaling `json:"networks,omitempty"`
	// Whole is for a history that runs up to the test. Early, if set, is for one that was cut short.
	Whole Blend  `json:"whole"`
	Early *Blend `json:"early,omitempty"`
	// Gate gives the probability that a history runs up to the test. It is set if Early is.
	Gate *Boosted `json:"gate,omitempty"`
}

// Predict returns the member's prediction. It also returns the gate's probability that the history is whole, by which
// the two blends were weighed.
func (m Member) Predict(e Evidence) (value, whole float64) {
	value = m.Whole.Predict(e)
	if m.Early == nil {
		return value, 1
	}
	whole = m.Gate.Predict(e)
	return whole*value + (1-whole)*m.Early.Predict(e), whole
}

// needs returns what its methods and its gate need.
func (m Member) needs() method.Needs {
	if m.Early == nil {
		return m.Whole.Members.Needs()
	}
	return m.Whole.Members.Needs() | m.Early.Members.Needs() | method.Counts
}

// Blend is a fitted stack, as a model stores it.
type Blend struct {
	// Limits holds each method inside the score's range, and near the scores that it was trained on.
	Limits  method.Limits                     `json:"limits"`
	Members method.Members[Evidence, float64] `json:"methods"`
}

// Predict returns the weighted mean of the methods' predictions.
func (b *Blend) Predict(e Evidence) float64 { return b.Members.Predict(b.Limits, e) }

// UnmarshalJSON reads each method into its own type.
func (b *Blend) UnmarshalJSON(data []byte) (err error) {
	var stored struct {
		Limits  method.Limits
		Methods json.RawMessage
	}
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	b.Limits = stored.Limits
	b.Members, err = Methods.Decode(stored.Methods)
	return err
}
