package logs

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/data/history"
)

// maxFactors is the most factors that an explanation gives.
const maxFactors = 5

// Explanation is an estimate, with the things that moved it most.
type Explanation struct {
	Estimate
	// Factors has the largest effect first.
	Factors []Factor
}

// Factor is one way in which a student differs from a typical one.
type Factor struct {
	Name string `json:"name"`
	// Value is the student's, and Usual that of a typical student in training.
	Value string `json:"value"`
	Usual string `json:"usual"`
	// Effect is how much higher the prediction is than it would be with the usual value.
	Effect float64 `json:"effect"`
}

// Explain predicts each history as it is, and again with one thing at a time made typical.
func (s *Service) Explain(ctx context.Context, histories []history.History) ([]Explanation, error) {
	estimates, err := s.Predict(ctx, histories)
	if err != nil {
		return nil, err
	}
	explanations := make([]Explanation, len(histories))
	for i, h := range histories {
		factors, changed := s.model.counterfactuals(h)
		otherwise, err := s.Predict(ctx, changed)
		if err != nil {
			return nil, err
		}
		for j := range factors {
			factors[j].Effect = estimates[i].Value - otherwise[j].Value
		}
		explanations[i] = Explanation{Estimate: estimates[i], Factors: largest(factors)}
	}
	return explanations, nil
}

// largest returns the factors that have the largest effects, without those that have none.
func largest(factors []Factor) []Factor {
	factors = slices.DeleteFunc(factors, func(f Factor) bool { return f.Effect == 0 || f.Value == f.Usual })
	slices.SortStableFunc(factors, func(a, b Factor) int { return cmp.Compare(math.Abs(b.Effect), math.Abs(a.Effect)) })
	return factors[:min(len(factors), maxFactors)]
}
