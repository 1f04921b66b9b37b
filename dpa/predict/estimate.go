package predict

import (
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/logs"
)

// Estimate is a predicted score, or the probability of a yes.
type Estimate struct {
	Value float64
	// Low to High holds the true score as often as the model's interval level says, 90% by default.
	// Both are the Value of a probability.
	Low, High float64
	// Interactions is the number that were read.
	Interactions int
	// Note says in English what is unusual about the history, if anything is. Reasons says the same to a program.
	Note    string
	Reasons Reasons
}

// Explanation is an estimate, with the things that moved it most.
type Explanation struct {
	Estimate
	// Factors has up to five, with the largest effect first.
	Factors []Factor
}

// Factor is one way in which a student differs from a typical one. Effects need not add up.
type Factor struct {
	Name string `json:"name"`
	// Value is the student's, and Usual that of a typical student in training, at the same point.
	Value string `json:"value"`
	Usual string `json:"usual"`
	// Effect is how much higher the prediction is than it would be with the usual value.
	Effect float64 `json:"effect"`
}

func estimateFrom(e logs.Estimate) Estimate {
	return Estimate{
		Value:        e.Value,
		Low:          e.Low,
		High:         e.High,
		Interactions: e.Interactions,
		Note:         e.Note,
		Reasons:      Reasons(e.Reasons),
	}
}

func explanationFrom(e logs.Explanation) Explanation {
	factors := lists.Map(e.Factors, func(f logs.Factor) Factor { return Factor(f) })
	return Explanation{Estimate: estimateFrom(e.Estimate), Factors: factors}
}
