package logs

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/panics"
)

// maxFactors is the most factors that an explanation gives.
const maxFactors = 5

// Explanation and Factor are what package predict gives as its own, and describes.
type Explanation struct {
	Estimate
	Factors []Factor
}

type Factor struct {
	Name, Value, Usual string
	Effect             float64
}

// Explain predicts each history as it is, and again with one thing at a time made typical.
func (s *Service) Explain(ctx context.Context, histories []history.History) (_ []Explanation, err error) {
	defer panics.Recover(&err)
	if err := s.check(ctx, histories); err != nil {
		return nil, err
	}
	explanations := make([]Explanation, len(histories))
	for i, h := range histories {
		if explanations[i], err = s.explain(ctx, s.model.read(h)); err != nil {
			return nil, err
		}
	}
	return explanations, nil
}

func (s *Service) explain(ctx context.Context, r reading) (Explanation, error) {
	decisions, err := s.decideAll(ctx, []reading{r})
	if err != nil {
		return Explanation{}, err
	}
	actual := decisions[0]
	factors, changed := s.model.counterfactuals(r, actual.whole)
	otherwise, err := s.decideAll(ctx, changed)
	if err != nil {
		return Explanation{}, err
	}
	for j := range factors {
		factors[j].Effect = actual.Value - otherwise[j].Value
	}
	return Explanation{Estimate: actual.Estimate, Factors: largest(factors)}, nil
}

// largest returns the factors that have the largest effects, without those that have none.
func largest(factors []Factor) []Factor {
	factors = slices.DeleteFunc(factors, func(f Factor) bool { return f.Effect == 0 || f.Value == f.Usual })
	slices.SortStableFunc(factors, func(a, b Factor) int { return cmp.Compare(math.Abs(b.Effect), math.Abs(a.Effect)) })
	return factors[:min(len(factors), maxFactors)]
}
